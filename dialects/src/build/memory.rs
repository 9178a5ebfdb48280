//! Addresses, accesses and atomics.

use crate::Builder;
use pliron::{
    identifier::Identifier,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{attributes::ICmpPredicateAttr as ICmp, ops::GepIndex};
use wavefold_target::RmwKind;

use super::BuildValues;
use crate::{
    Access, Atomic, AtomicForm, Constant, Flags, Gep, OpExt, OpPtr, Opcode, Ordering,
    gpu::Combiner, ty,
};

/// Builds addresses, accesses and atomics.
pub trait BuildMemory<'a>: BuildValues<'a> {
    /// The address of a global or a function.
    fn address_of(&mut self, symbol: Identifier, address_space: u32) -> Value {
        let pointer = ty::pointer(self.builder().ctx, address_space);
        self.constant(pointer, Constant::Symbol(symbol))
    }

    /// `getelementptr`.
    fn gep(
        &mut self,
        source_type: TypeHandle,
        base: Value,
        indices: &[GepIndex],
        flags: Flags,
    ) -> Value {
        let b = self.builder();
        let Gep(op) = Gep::create(b.ctx, source_type, base, indices);
        flags.store(b.ctx, op, Opcode::Gep);
        b.append_value(op)
    }

    /// A pointer plus a constant number of bytes, below 2³¹; nothing if that is 0.
    fn byte_offset(&mut self, base: Value, bytes: u32, flags: Flags) -> Value {
        let byte = self.int_type(8);
        if bytes == 0 { base } else { self.gep(byte, base, &[GepIndex::Constant(bytes)], flags) }
    }

    /// A plain load. Its op takes flags and metadata.
    fn load(&mut self, ty: TypeHandle, pointer: Value, align: u32) -> Value {
        let b = self.builder();
        let op = Opcode::Load.create(b.ctx, vec![ty], vec![pointer]);
        op.set_alignment(b.ctx, align);
        b.append_value(op)
    }

    /// A plain store.
    fn store(&mut self, value: Value, pointer: Value, align: u32) -> OpPtr {
        let b = self.builder();
        let op = Opcode::Store.create(b.ctx, Vec::new(), vec![value, pointer]);
        op.set_alignment(b.ctx, align);
        b.append(op)
    }

    /// `fence`.
    fn fence(&mut self, ordering: Ordering, scope: &str) -> OpPtr {
        let b = self.builder();
        let op = Access::new(ordering, scope).to_fence(b.ctx);
        b.append(op)
    }

    /// Any `gpu` atomic. `ty` is the type in memory; the operands are in LLVM's order.
    fn atomic(
        &mut self,
        opcode: Opcode,
        access: Access,
        ty: TypeHandle,
        operands: Vec<Value>,
    ) -> Atomic {
        let b = self.builder();
        let atomic = Atomic::create(b.ctx, AtomicForm::Gpu, opcode, access, ty, operands);
        b.append(atomic.op);
        atomic
    }

    /// `gpu.atomic_rmw`. Returns the old value.
    fn atomic_rmw(&mut self, access: Access, pointer: Value, value: Value) -> Value {
        let ty = self.type_of(value);
        self.atomic(Opcode::AtomicRmw, access, ty, vec![pointer, value])
            .op
            .result(self.builder().ctx)
    }

    /// `gpu.atomic_cmpxchg`. Returns the pair of the old value and whether it was replaced.
    fn atomic_cmpxchg(
        &mut self,
        access: Access,
        pointer: Value,
        expected: Value,
        new: Value,
    ) -> Value {
        let ty = self.type_of(new);
        self.atomic(Opcode::AtomicCmpxchg, access, ty, vec![pointer, expected, new])
            .op
            .result(self.builder().ctx)
    }

    /// A `gpu.atomic_rmw` with the properties and metadata of `model`, on other operands.
    fn atomic_like(&mut self, model: Atomic, pointer: Value, value: Value) -> Value {
        let ctx = &*self.builder().ctx;
        let (access, attachments, ty) =
            (model.access(ctx), model.other_attachments(ctx), value.get_type(ctx));
        let op = self.atomic(Opcode::AtomicRmw, access, ty, vec![pointer, value]).op;
        op.set_attachments(self.builder().ctx, attachments);
        op.result(self.builder().ctx)
    }

    /// What a read-modify-write of this kind leaves in memory.
    fn apply(&mut self, kind: RmwKind, old: Value, operand: Value) -> Value {
        let ty = self.type_of(old);
        match kind {
            RmwKind::Xchg => operand,
            RmwKind::Sub => self.sub(old, operand),
            RmwKind::FSub => self.binary(Opcode::FSub, old, operand),
            RmwKind::USubSat => self.overloaded("llvm.usub.sat", ty, &[old, operand]),
            RmwKind::Nand => {
                let both = self.and(old, operand);
                self.not(both)
            }
            RmwKind::UIncWrap => {
                let (wraps, zero) = (self.icmp(ICmp::UGE, old, operand), self.int(ty, 0));
                let next = self.binary_const(Opcode::Add, old, 1);
                self.select(wraps, zero, next)
            }
            RmwKind::UDecWrap => {
                let (at_zero, above) =
                    (self.icmp_const(ICmp::EQ, old, 0), self.icmp(ICmp::UGT, old, operand));
                let (wraps, previous) =
                    (self.or(at_zero, above), self.binary_const(Opcode::Sub, old, 1));
                self.select(wraps, operand, previous)
            }
            RmwKind::USubCond => {
                let (fits, difference) =
                    (self.icmp(ICmp::UGE, old, operand), self.sub(old, operand));
                self.select(fits, difference, old)
            }
            _ => self.combine(
                Combiner::for_atomic(kind).expect("every other kind combines"),
                old,
                operand,
            ),
        }
    }
}

impl<'a> BuildMemory<'a> for Builder<'a> {}
