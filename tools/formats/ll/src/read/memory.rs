//! Stack slots, accesses and atomics.

use pliron::{op::Op, r#type::TypeHandle, value::Value};
use pliron_llvm::ops::AllocaOp;
use wavefold_dialects::{
    Access, Atomic, AtomicForm, Constant, Flags, OpExt, OpPtr, Opcode, Ordering,
};
use wavefold_target::{AddressSpace, RmwKind};

use super::{constants::Folded, parser::Parser, state::Simple};
use crate::error::Parsed;

impl Parser<'_> {
    pub(super) fn alloca(&mut self) -> Parsed<OpPtr> {
        let (position, element) = (self.position(), self.value_type()?);
        let (mut count, mut align, mut space) = (None, None, None);
        while space.is_none() && self.more_operands() {
            if align.is_none() && self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if count.is_none() && align.is_none() && !self.at_word("addrspace") {
                count = Some(self.operand()?.value);
            } else {
                space = Some(
                    self.tokens
                        .address_space(&self.info.layout)?
                        .ok_or_else(|| self.expected("`addrspace`"))?,
                );
            }
        }
        let (space, private) = (space.unwrap_or(0), AddressSpace::Private.number());
        let header = &self.info.header;
        let is_amdgpu = !header.triple.is_empty() && header.amdgpu().is_some();
        ensure!(
            space == 0 || space == private || !is_amdgpu,
            position,
            "on AMDGPU, an `alloca` must be in `addrspace(5)`"
        );
        let count = count.unwrap_or_else(|| {
            let i32 = self.simple(Simple::Int(32));
            self.materialize(Folded::Literal(Constant::int(32, 1)), i32, position)
        });
        let op = AllocaOp::new(self.ctx, element, count, space).get_operation();
        // With no triple we assume AMDGPU's layout, but the module may be for any target.
        let shows_target = header.data_layout.is_some() || self.source.index.names_amdgpu;
        if space == 0 && (is_amdgpu || shows_target && self.info.layout.alloca_space() == private) {
            self.outdated.push(op);
        }
        align.into_iter().for_each(|align| op.set_alignment(self.ctx, align));
        Ok(op)
    }

    fn trailing_alignment(&mut self) -> Parsed<Option<u32>> {
        if !self.more_operands() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.promised_alignment().map(Some)
    }

    /// An ordering, other than those that make no sense here.
    fn ordering(&mut self, opcode: Opcode, excluded: &[Ordering]) -> Parsed<Ordering> {
        let token = self.next;
        let ordering = self.eat_with(|word| Ordering::from_keyword(str::from_utf8(word).ok()?));
        let ordering = ordering.ok_or_else(|| self.expected("an ordering such as `monotonic`"))?;
        ensure!(
            !excluded.contains(&ordering),
            token.position,
            "`{}` cannot be {token} here",
            opcode.keyword()
        );
        Ok(ordering)
    }

    /// `syncscope("agent") seq_cst`.
    fn access(&mut self, opcode: Opcode, excluded: &[Ordering]) -> Parsed<Access> {
        let mut scope = Default::default();
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            scope = self.string()?;
            self.expect(b')')?;
        }
        Ok(Access::new(self.ordering(opcode, excluded)?, &scope))
    }

    fn atomic(
        &mut self,
        opcode: Opcode,
        access: Access,
        ty: TypeHandle,
        operands: Vec<Value>,
    ) -> OpPtr {
        Atomic::create(self.ctx, AtomicForm::Llvm, opcode, access, ty, operands).op
    }

    pub(super) fn fence(&mut self) -> Parsed<OpPtr> {
        Ok(self
            .access(Opcode::Fence, &[Ordering::Unordered, Ordering::Monotonic])?
            .to_fence(self.ctx))
    }

    pub(super) fn load_or_store(&mut self, opcode: Opcode, flags: Flags) -> Parsed<OpPtr> {
        let is_atomic = flags.is_empty() && self.eat_word("atomic");
        let volatile = is_atomic && self.eat_word("volatile");
        let ty = self.value_type()?;
        let (results, operands) = match opcode {
            Opcode::Load => (vec![ty], vec![self.next_operand()?.value]),
            _ => (Vec::new(), vec![self.value(ty)?, self.next_operand()?.value]),
        };
        if !is_atomic {
            let op = opcode.create(self.ctx, results, operands);
            self.trailing_alignment()?
                .into_iter()
                .for_each(|align| op.set_alignment(self.ctx, align));
            return Ok(op);
        }
        let (opcode, senseless) = match opcode {
            Opcode::Load => (Opcode::AtomicLoad, Ordering::Release),
            _ => (Opcode::AtomicStore, Ordering::Acquire),
        };
        let mut access = self.access(opcode, &[senseless, Ordering::AcqRel])?;
        (access.volatile, access.align) = (volatile, self.trailing_alignment()?);
        ensure!(
            access.align.is_some(),
            self.position(),
            "`{}` needs an `align` before this",
            opcode.keyword()
        );
        Ok(self.atomic(opcode, access, ty, operands))
    }

    pub(super) fn read_modify_write(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let compares = opcode == Opcode::AtomicCmpxchg;
        let (weak, volatile) = (compares && self.eat_word("weak"), self.eat_word("volatile"));
        let mut kind = None;
        if !compares {
            kind = self.eat_with(|word| RmwKind::from_keyword(str::from_utf8(word).ok()?));
            kind.ok_or_else(|| self.unknown("an operation such as `add`"))?;
        }
        let (pointer, value) = (self.operand()?, self.next_operand()?);
        let mut operands = vec![pointer.value, value.value];
        if compares {
            operands.push(self.next_operand()?.value);
        }
        let mut access = self.access(opcode, &[Ordering::Unordered])?;
        if compares {
            access.failure = Some(
                self.ordering(opcode, &[Ordering::Unordered, Ordering::Release, Ordering::AcqRel])?,
            );
        }
        let size = self.info.layout.bits(self.ctx, value.ty).map(|bits| bits.div_ceil(8));
        access.align = self.trailing_alignment()?.filter(|align| Some(u64::from(*align)) != size);
        (access.kind, access.weak, access.volatile) = (kind, weak, volatile);
        Ok(self.atomic(opcode, access, value.ty, operands))
    }
}
