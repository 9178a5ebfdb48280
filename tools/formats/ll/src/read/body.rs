//! The blocks of a function, and what all instructions share.

use pliron::{basic_block::BasicBlock, operation::Operation};
use wavefold_dialects::{BlockExt, BlockPtr, Flags, OpExt, OpPtr, Opcode, Phi};

use super::{locals::given_name, parser::Parser, state::Operand, symbols::Parameter};
use crate::{
    error::Parsed,
    syntax::{Kind, Token, keywords},
};

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, function: OpPtr, params: &[Parameter<'a>]) -> Parsed<()> {
        self.expect(b'{')?;
        self.pool.in_function = true;
        let region = Operation::add_region(function, self.ctx);
        let entry = BasicBlock::new(self.ctx, None, params.iter().map(|param| param.ty).collect());
        for (index, param) in params.iter().enumerate() {
            let value = entry.deref(self.ctx).get_argument(index);
            self.define_value(param.token, Operand { value, ty: param.ty })?;
            if let Some(name) =
                given_name(Some(param.token).filter(|token| token.kind == Kind::Local))
            {
                entry.set_phi(self.ctx, index, Phi { name, ..Phi::default() });
            }
        }
        let mut fresh = Some(entry);
        while fresh.is_some() || !self.at_end_of_blocks()? {
            let position = self.position();
            let label = (self.next.kind == Kind::Label).then(|| self.take());
            let block = self.define_block(label, fresh.take())?;
            block.insert_at_back(region, self.ctx);
            block.deref_mut(self.ctx).set_loc(position.location(self.file));
            if let Some(label) = given_name(label) {
                block.set_label(self.ctx, label);
            }
            self.block(block, block != entry)?;
        }
        self.check_all_defined()?;
        self.connect_blocks(entry)?;
        self.erase_stand_ins();
        self.hoist_constants(entry);
        self.upgrade()
    }

    fn at_end_of_blocks(&mut self) -> Parsed<bool> {
        while self.at_word("uselistorder") {
            self.skip_use_list_order()?;
        }
        Ok(self.eat(b'}'))
    }

    fn block(&mut self, block: BlockPtr, mut takes_phis: bool) -> Parsed<()> {
        loop {
            let first = self.next;
            if first.kind == Kind::Hash {
                self.debug_record()?.insert_at_back(block, self.ctx);
                continue;
            }
            if first.kind == Kind::Local {
                self.advance();
                self.expect(b'=')?;
            }
            if self.eat_word("phi") {
                ensure!(
                    takes_phis,
                    first.position,
                    "a phi must be at the start of a block, and not of the first"
                );
                self.phi(block, first)?;
                continue;
            }
            takes_phis = false;
            let (opcode, flags) = self.opcode()?;
            if opcode.is_terminator() {
                ensure!(
                    first.kind != Kind::Local,
                    first.position,
                    "`{}` has no value to name",
                    opcode.keyword()
                );
                return self.terminator(block, opcode, first.position);
            }
            self.instruction(block, opcode, flags, first)?;
        }
    }

    fn opcode(&mut self) -> Parsed<(Opcode, Flags)> {
        if let Some(opcode) = self.eat_with(keywords::opcode) {
            return Ok((opcode, self.flags(keywords::flags_after(opcode))));
        }
        if let Some(tail) = self.flag(keywords::TAIL_FLAGS) {
            self.expect_word("call")?;
            return Ok((Opcode::Call, tail | self.flags(Flags::FAST)));
        }
        let ends_block = self.at(b'}') || self.next.kind == Kind::Label;
        Err(self.unknown(if ends_block {
            "a terminator such as `br` or `ret`"
        } else {
            "an instruction"
        }))
    }

    fn flag(&mut self, allowed: Flags) -> Option<Flags> {
        self.eat_with(|word| keywords::flag(word).filter(|flag| allowed.contains(*flag)))
    }

    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        while !allowed.is_empty()
            && let Some(flag) = self.flag(allowed)
        {
            flags |= flag;
        }
        flags
    }

    fn instruction(
        &mut self,
        block: BlockPtr,
        opcode: Opcode,
        mut flags: Flags,
        first: Token<'a>,
    ) -> Parsed<()> {
        let op = match opcode {
            Opcode::Call => self.call(block, &mut flags)?,
            Opcode::Alloca => self.alloca()?,
            Opcode::Load | Opcode::Store => self.load_or_store(opcode, flags)?,
            Opcode::Fence => self.fence()?,
            Opcode::AtomicRmw | Opcode::AtomicCmpxchg => self.read_modify_write(opcode)?,
            _ => self.computation(opcode)?,
        };
        // A new op has no flags to clear, but some need an attribute that says so.
        if !flags.is_empty() || opcode.is_pure() {
            flags.store(self.ctx, op, opcode);
        }
        self.locate(op, first.position);
        op.insert_at_back(block, self.ctx);
        let attachments = self.trailing_attachments()?;
        self.attach(op, attachments);
        let name = Some(first).filter(|first| first.kind == Kind::Local);
        let Some(value) = op.value(self.ctx) else {
            ensure!(
                name.is_none(),
                first.position,
                "this `{}` has no value to name",
                opcode.keyword()
            );
            return Ok(());
        };
        if let Some(name) = given_name(name) {
            op.set_name(self.ctx, name);
        }
        self.define_value(first, Operand { value, ty: op.result_type(self.ctx) })
    }
}
