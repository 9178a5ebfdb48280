//! Constants and constant expressions. Each becomes one op for each function that uses it.

use std::num::NonZero;

use pliron::{
    builtin::attributes::IdentifierAttr,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    utils::apint::APInt,
    value::Value,
};
use pliron_llvm::ops::address_of_op_attr_names::ATTR_KEY_LLVM_GLOBAL_NAME;
use wavefold_dialects::{
    BlockPtr, Constant, Flags, OpExt, OpPtr, Opcode, SymbolId, SymbolKind, TypeExt, TypeKind, llx,
};

use super::{parser::Parser, state::Simple};
use crate::{
    error::{Parsed, Position},
    limits,
    syntax::{Kind, Token, keywords},
};

pub enum Folded {
    Literal(Constant),
    Computed(Value),
}

/// `-5`, `u0xFF` or `s0xFF`, cut off or extended to a width as LLVM does.
fn integer(text: &str, bits: u32) -> Option<Constant> {
    if let Ok(value) = text.parse() {
        return (!text.starts_with('+')).then(|| Constant::int(bits, value));
    }
    let hex = text.strip_prefix("u0x").or(text.strip_prefix("s0x"));
    let (digits, radix) =
        hex.map_or((text.strip_prefix('-').unwrap_or(text), 10), |digits| (digits, 16));
    if digits.len() > limits::INTEGER_BITS as usize / 3
        || !digits.chars().all(|c| c.is_digit(radix))
    {
        return None;
    }
    let (wide, bits) = ((4 * digits.len() + 1).max(bits as usize), NonZero::new(bits as usize)?);
    let mut value = APInt::from_str(digits, wide, radix as u8).ok()?;
    if text.starts_with('-') {
        value = APInt::zero(NonZero::new(wide)?).sub(&value);
    } else if text.starts_with('s') && !value.is_zero() {
        // The highest bit that is set is the sign.
        value =
            value.trunc(NonZero::new(value.to_string(2, false).len())?).sext(NonZero::new(wide)?);
    }
    Some(Constant::Int(value.trunc(bits)))
}

impl<'a> Parser<'a> {
    fn pooled(&mut self, op: OpPtr, position: Position) -> Value {
        self.locate(op, position);
        self.pool.ops.push(op);
        op.result(self.ctx)
    }

    /// Puts the constants at the start of a block.
    pub(super) fn hoist_constants(&mut self, block: BlockPtr) {
        self.pool.ops.drain(..).rev().for_each(|op| op.insert_at_front(block, self.ctx));
    }

    /// Erases the constants that no block took, users first.
    pub(super) fn discard_constants(&mut self) {
        self.pool.ops.drain(..).rev().for_each(|op| Operation::erase(op, self.ctx));
    }

    pub(super) fn materialize(
        &mut self,
        folded: Folded,
        ty: TypeHandle,
        position: Position,
    ) -> Value {
        let key = match folded {
            Folded::Computed(value) => return value,
            Folded::Literal(constant) => (ty, constant),
        };
        self.pool.by_value.get(&key).copied().unwrap_or_else(|| {
            let op = key.1.clone().into_op(self.ctx, ty);
            let value = self.pooled(op, position);
            self.pool.by_value.insert(key, value);
            value
        })
    }

    /// A constant of a known type, as a value.
    pub(super) fn constant_value(&mut self, ty: TypeHandle) -> Parsed<Value> {
        let token = self.next;
        let is_number = token.kind == Kind::Number;
        if is_number && let Some(&value) = self.pool.by_token.get(&(ty, token.text)) {
            self.advance();
            return Ok(value);
        }
        if !self.pool.in_expression && keywords::opcode(self.word()).is_some() {
            return self.shared_expression(ty);
        }
        let folded = self.constant(ty)?;
        let value = self.materialize(folded, ty, token.position);
        // `+nan(0x1)` is more than one token.
        if is_number && !token.text.ends_with(b"nan") {
            self.pool.by_token.insert((ty, token.text), value);
        }
        Ok(value)
    }

    /// Expressions that are spelled alike are one value, as they are in LLVM.
    fn shared_expression(&mut self, ty: TypeHandle) -> Parsed<Value> {
        let (mut ahead, mut text) = (self.tokens.clone(), String::new());
        while ahead.next.kind == Kind::Word {
            ahead.copy(&mut text);
        }
        for _ in 0..=usize::from(text.ends_with("inrange")) {
            ahead.copy_parentheses(&mut text)?;
        }
        let key = (ty, text);
        if let Some(&value) = self.pool.by_text.get(&key) {
            self.tokens = ahead;
            return Ok(value);
        }
        let (position, folded) = (self.position(), self.constant(ty)?);
        let value = self.materialize(folded, ty, position);
        self.pool.by_text.insert(key, value);
        Ok(value)
    }

    /// A constant with no expression in it.
    pub(super) fn literal(&mut self, ty: TypeHandle) -> Parsed<Constant> {
        let position = self.position();
        match self.constant(ty)? {
            Folded::Literal(constant) => Ok(constant),
            Folded::Computed(_) => {
                fail!(position, "expected a plain constant, with no expression in it")
            }
        }
    }

    pub(super) fn constant(&mut self, ty: TypeHandle) -> Parsed<Folded> {
        match (self.next.kind, self.word()) {
            (Kind::Global, _) => self.address(ty),
            (Kind::Symbol(b'[' | b'{' | b'<'), _) => self.nested(|this| this.aggregate(ty)),
            (_, b"splat") => self.nested(|this| this.splat(ty)),
            (_, word) if keywords::opcode(word).is_some() => {
                self.nested(|this| this.expression(ty))
            }
            _ => self.scalar(ty).map(Folded::Literal),
        }
    }

    fn misfit<T>(&self, ty: TypeHandle) -> Parsed<T> {
        let what = if self.next.kind == Kind::Local { "constant" } else { "value" };
        Err(self.unknown(&format!("a {what} of type {}", self.spell(ty))))
    }

    fn scalar(&mut self, ty: TypeHandle) -> Parsed<Constant> {
        let (token, kind) = (self.next, ty.kind(self.ctx));
        let is_sized = || !matches!(kind, TypeKind::Token | TypeKind::Metadata);
        let constant = match (token.kind, self.word(), kind) {
            (_, b"undef", _) => Some(Constant::Undef),
            (_, b"poison", _) => Some(Constant::Poison),
            (_, b"true", TypeKind::Int(1)) => Some(Constant::int(1, 1)),
            (_, b"false", TypeKind::Int(1)) => Some(Constant::int(1, 0)),
            (_, b"zeroinitializer", TypeKind::Int(bits)) => Some(Constant::int(bits, 0)),
            (_, b"zeroinitializer", TypeKind::Float(_)) => Some(Constant::Float(0)),
            (_, b"zeroinitializer", _) if is_sized() => Some(Constant::Zero),
            (_, b"null", TypeKind::Pointer(_)) | (_, b"none", TypeKind::Token) => {
                Some(Constant::Zero)
            }
            (Kind::Number | Kind::Word, _, TypeKind::Int(bits)) => integer(token.as_str(), bits),
            (.., TypeKind::Float(kind)) if self.at_float() => {
                return self.float(kind).map(Constant::Float);
            }
            (Kind::Bytes, _, TypeKind::Array(element, length))
                if element.kind(self.ctx) == TypeKind::Int(8) =>
            {
                let bytes = token.bytes().into_owned();
                let found = bytes.len();
                ensure!(
                    found as u64 == length,
                    token.position,
                    "this string has {found} bytes, and its type {length}"
                );
                Some(Constant::Bytes(bytes))
            }
            _ => None,
        };
        constant.map_or_else(|| self.misfit(ty), Ok).inspect(|_| self.advance())
    }

    pub(super) fn symbol_named(&self, token: Token) -> Parsed<SymbolId> {
        self.info
            .find(&token.name())
            .ok_or_else(|| token.position.error(format!("{token} is not defined")))
    }

    fn address(&mut self, ty: TypeHandle) -> Parsed<Folded> {
        let token = self.take();
        let symbol = &self.info[self.symbol_named(token)?];
        let actual = self.simple(Simple::Pointer(symbol.address_space));
        self.check_type(token, actual, ty)?;
        if symbol.kind != SymbolKind::Alias {
            return Ok(Folded::Literal(Constant::Symbol(symbol.identifier.clone())));
        }
        let key = (ty, Constant::Symbol(symbol.identifier.clone()));
        if !self.pool.by_value.contains_key(&key) {
            let op = Operation::new(
                self.ctx,
                llx::AddressOfOp::get_concrete_op_info(),
                vec![ty],
                Vec::new(),
                Vec::new(),
                0,
            );
            op.set_attr(
                self.ctx,
                &ATTR_KEY_LLVM_GLOBAL_NAME,
                IdentifierAttr::new(symbol.identifier.clone()),
            );
            let value = self.pooled(op, token.position);
            self.pool.by_value.insert(key.clone(), value);
        }
        Ok(Folded::Computed(self.pool.by_value[&key]))
    }

    /// A type that must be `wanted`.
    pub(super) fn expect_type(&mut self, wanted: TypeHandle) -> Parsed<()> {
        let (position, found) = (self.position(), self.any_type()?);
        ensure!(
            found == wanted,
            position,
            "expected the type {}, found {}",
            self.spell(wanted),
            self.spell(found)
        );
        Ok(())
    }

    fn aggregate_op(&mut self, ty: TypeHandle, members: Vec<Value>, position: Position) -> Folded {
        let op = Opcode::Aggregate.create(self.ctx, vec![ty], members);
        Folded::Computed(self.pooled(op, position))
    }

    fn splat(&mut self, ty: TypeHandle) -> Parsed<Folded> {
        let TypeKind::Vector(element, length) = ty.kind(self.ctx) else { return self.misfit(ty) };
        let position = self.take().position;
        self.expect(b'(')?;
        self.expect_type(element)?;
        let member = self.constant(element)?;
        self.expect(b')')?;
        Ok(match member {
            Folded::Literal(constant) => Folded::Literal(Constant::Splat(Box::new(constant))),
            Folded::Computed(value) => {
                self.aggregate_op(ty, vec![value; length as usize], position)
            }
        })
    }

    fn aggregate(&mut self, ty: TypeHandle) -> Parsed<Folded> {
        let position = self.position();
        let (open, packed): (u8, bool) = match (ty.kind(self.ctx), ty.fields(self.ctx)) {
            (TypeKind::Array(..), _) => (b'[', false),
            (TypeKind::Vector(..), _) => (b'<', false),
            (_, Some((_, packed))) => (b'{', packed),
            _ => return self.misfit(ty),
        };
        if (packed && !self.eat(b'<')) || !self.eat(open) {
            return self.misfit(ty);
        }
        let mut members = Vec::new();
        while self.more(open + 2, members.is_empty())? {
            let Some(member) = ty.member(self.ctx, members.len() as u64) else {
                fail!(self.position(), "{} has only {} members", self.spell(ty), members.len());
            };
            self.expect_type(member)?;
            members.push(self.constant(member)?);
        }
        let count = members.len() as u64;
        ensure!(
            ty.member(self.ctx, count).is_none(),
            position,
            "{} has more than {count} members",
            self.spell(ty)
        );
        if packed {
            self.expect(b'>')?;
        }
        Ok(self.fold_members(ty, members, position))
    }

    fn fold_members(&mut self, ty: TypeHandle, members: Vec<Folded>, position: Position) -> Folded {
        if members.iter().all(|member| matches!(member, Folded::Literal(_))) {
            let literal =
                |member| if let Folded::Literal(constant) = member { Some(constant) } else { None };
            return Folded::Literal(Constant::Aggregate(
                members.into_iter().filter_map(literal).collect(),
            ));
        }
        let value = |(index, member)| {
            self.materialize(member, ty.member(self.ctx, index).expect("it was read"), position)
        };
        let values = (0..).zip(members).map(value).collect();
        self.aggregate_op(ty, values, position)
    }

    fn expression(&mut self, ty: TypeHandle) -> Parsed<Folded> {
        let token = self.next;
        let can_fold = |opcode: &Opcode| opcode.is_pure() && *opcode != Opcode::Freeze;
        let Some(opcode) = self.eat_with(|word| keywords::opcode(word).filter(can_fold)) else {
            return self.misfit(ty);
        };
        let mut flags = self.flags(keywords::flags_after(opcode));
        // One that LLVM has since dropped is written as an instruction, where it can be.
        flags.set(
            Flags::CONSTANT_EXPR,
            keywords::is_constant_expression(opcode) || !self.pool.in_function,
        );
        let outer = std::mem::replace(&mut self.pool.in_expression, true);
        let op = self.computation(opcode)?;
        self.pool.in_expression = outer;
        self.expect(b')')?;
        flags.store(self.ctx, op, opcode);
        self.check_type(token, op.result_type(self.ctx), ty)?;
        // Typed pointers leave casts that change nothing.
        if opcode == Opcode::Bitcast && op.operand(self.ctx, 0).get_type(self.ctx) == ty {
            let value = op.operand(self.ctx, 0);
            Operation::erase(op, self.ctx);
            let is_alias =
                value.defining_op().is_some_and(|op| op.is::<llx::AddressOfOp>(self.ctx));
            return Ok(Constant::of(self.ctx, value)
                .filter(|_| !is_alias)
                .map_or(Folded::Computed(value), Folded::Literal));
        }
        Ok(Folded::Computed(self.pooled(op, token.position)))
    }
}
