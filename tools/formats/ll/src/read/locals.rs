//! The names inside a function, which may be used before they are defined.

use pliron::{basic_block::BasicBlock, operation::Operation, r#type::TypeHandle, value::Value};
use wavefold_dialects::{BlockPtr, OpExt, Opcode, Text, ValueExt};

use super::{
    parser::Parser,
    state::{Key, Local, Meaning, Operand},
};
use crate::{
    error::{Parsed, Position},
    syntax::{Kind, Token},
};

/// The text of a name that is more than a number.
pub fn given_name(token: Option<Token>) -> Option<Text> {
    token
        .filter(|token| token.number::<u32>().is_none() && token.text != b"\"\"")
        .map(Token::to_text)
}

impl<'a> Parser<'a> {
    pub(super) fn check_type(
        &self,
        token: Token,
        actual: TypeHandle,
        wanted: TypeHandle,
    ) -> Parsed<()> {
        let (has, used) = (|| self.spell(actual), || self.spell(wanted));
        ensure!(
            actual == wanted,
            token.position,
            "{token} has the type {}, but is used as {}",
            has(),
            used()
        );
        Ok(())
    }

    /// A value whose type is known.
    pub(super) fn value(&mut self, ty: TypeHandle) -> Parsed<Value> {
        if self.next.kind != Kind::Local || self.pool.in_expression || !self.pool.in_function {
            return self.constant_value(ty);
        }
        let token = self.take();
        let local = self.locals.table.slot(Key::of(&token)).get_or_insert_with(|| {
            self.locals.early.push(token);
            let value = Opcode::Undef.create(self.ctx, vec![ty], Vec::new()).result(self.ctx);
            Local { meaning: Meaning::Value(Operand { value, ty }), is_defined: false }
        });
        let Meaning::Value(found) = local.meaning else {
            fail!(token.position, "{token} is a block, not a value")
        };
        self.check_type(token, found.ty, ty)?;
        Ok(found.value)
    }

    /// A type and a value.
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let ty = self.value_type()?;
        Ok(Operand { value: self.value(ty)?, ty })
    }

    /// The name of a block, with its token.
    pub(super) fn block_name(&mut self) -> Parsed<(Token<'a>, BlockPtr)> {
        let token = self.expect_kind(Kind::Local, "the name of a block")?;
        let local = self.locals.table.slot(Key::of(&token)).get_or_insert_with(|| {
            self.locals.early.push(token);
            Local {
                meaning: Meaning::Block(BasicBlock::new(self.ctx, None, Vec::new())),
                is_defined: false,
            }
        });
        let Meaning::Block(block) = local.meaning else {
            fail!(token.position, "{token} is a value, not a block")
        };
        Ok((token, block))
    }

    /// What has no name takes the next number. A stated number may skip some.
    fn key_to_define(&mut self, token: Option<Token<'a>>, position: Position) -> Parsed<Key<'a>> {
        let next = self.locals.next_number;
        let key = token
            .filter(|token| token.text != b"\"\"")
            .map_or(Key::Number(next), |token| Key::of(&token));
        if let Key::Number(number) = key {
            ensure!(
                number >= next,
                position,
                "`%{number}` is repeated or out of order: the next free number is {next}"
            );
            self.locals.next_number =
                number.checked_add(1).ok_or_else(|| position.error("this number is too large"))?;
        }
        Ok(key)
    }

    /// Records a definition, and returns what earlier uses took the name for.
    fn define(&mut self, key: Key<'a>, meaning: Meaning, token: Token) -> Parsed<Option<Meaning>> {
        let earlier = self.locals.table.slot(key).replace(Local { meaning, is_defined: true });
        ensure!(
            earlier.is_none_or(|earlier| !earlier.is_defined),
            token.position,
            "{token} is defined twice"
        );
        Ok(earlier.map(|earlier| earlier.meaning))
    }

    /// `first` is the token that the definition starts with, which is its name if it has one.
    pub(super) fn define_value(&mut self, first: Token<'a>, operand: Operand) -> Parsed<()> {
        let key = self
            .key_to_define(Some(first).filter(|first| first.kind == Kind::Local), first.position)?;
        match self.define(key, Meaning::Value(operand), first)? {
            None => {}
            Some(Meaning::Block(_)) => {
                fail!(first.position, "{first} is a value, but was used as a block")
            }
            Some(Meaning::Value(stand_in)) => {
                self.check_type(first, operand.ty, stand_in.ty)?;
                stand_in.value.replace_uses(self.ctx, operand.value);
                self.locals.stand_ins.insert(stand_in.value, operand.value);
            }
        }
        Ok(())
    }

    /// The entry block exists already, since it holds the parameters.
    pub(super) fn define_block(
        &mut self,
        label: Option<Token<'a>>,
        entry: Option<BlockPtr>,
    ) -> Parsed<BlockPtr> {
        let first = label.unwrap_or(self.next);
        let key = self.key_to_define(label, first.position)?;
        let block = match self.locals.table.slot(key.clone()) {
            None => entry.unwrap_or_else(|| BasicBlock::new(self.ctx, None, Vec::new())),
            Some(Local { meaning: Meaning::Block(block), .. }) => *block,
            Some(_) => fail!(first.position, "this block's name is also that of a value"),
        };
        self.define(key, Meaning::Block(block), first)?;
        Ok(block)
    }

    pub(super) fn check_all_defined(&mut self) -> Parsed<()> {
        for token in &self.locals.early {
            ensure!(
                self.locals.table.slot(Key::of(token)).is_some_and(|local| local.is_defined),
                token.position,
                "{token} is not defined"
            );
        }
        Ok(())
    }

    pub(super) fn erase_stand_ins(&mut self) {
        for op in self.locals.stand_ins.keys().filter_map(Value::defining_op) {
            Operation::erase(op, self.ctx);
        }
    }
}
