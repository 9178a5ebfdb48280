//! A view of atomics that is the same for stock, `llx` and `gpu` ops.

mod access;

use std::any::TypeId;

use crate::{Root, op_type};
pub use access::{Access, Ordering};
use pliron::{
    context::Context,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::ops as llvm;
use wavefold_target::MemoryHints;

use self::access::hint_kinds;
use crate::{Attachments, Md, OpExt, OpPtr, Opcode, OpcodeSet, llx, ty};

/// Which ops hold an atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicForm {
    /// A stock op if the access fits one, else an `llx` op. Hints are metadata.
    Llvm,
    /// A `gpu` op. Hints are part of its [`Access`].
    Gpu,
}

/// An atomic read-modify-write, compare-and-swap, load or store. It can be a pattern's root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atomic {
    /// The op.
    pub op: OpPtr,
    /// Which of the four it is.
    pub opcode: Opcode,
}

impl Root for Atomic {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        Self::of(ctx, op)
    }

    fn op_types() -> Vec<TypeId> {
        Self::OPCODES.op_types()
    }
}

impl Atomic {
    /// The opcodes of atomics.
    pub const OPCODES: OpcodeSet = OpcodeSet::ATOMICS;

    /// The view of `op`, if it is an atomic.
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        Self::of_opcode(op, op.opcode(ctx))
    }

    pub(crate) fn of_opcode(op: OpPtr, opcode: Opcode) -> Option<Self> {
        opcode.is_atomic().then_some(Self { op, opcode })
    }

    /// Makes an atomic in no block. `ty` is the type in memory; the operands are in LLVM's order.
    pub fn create(
        ctx: &mut Context,
        form: AtomicForm,
        opcode: Opcode,
        mut access: Access,
        ty: TypeHandle,
        operands: Vec<Value>,
    ) -> Self {
        let mut attachments = Attachments::default();
        if form == AtomicForm::Llvm {
            for (kind, on) in hint_kinds(&mut access.hints) {
                if std::mem::take(on) {
                    attachments.set(kind, Md::Tuple(Vec::new()));
                }
            }
        }
        let is_stock = form == AtomicForm::Llvm && access.fits_stock(opcode);
        let info = match (form, opcode, is_stock) {
            (AtomicForm::Gpu, ..) => opcode.op_info(),
            (_, Opcode::AtomicRmw, true) => llvm::AtomicRmwOp::get_concrete_op_info(),
            (_, Opcode::AtomicRmw, false) => llx::AtomicRmwOp::get_concrete_op_info(),
            (_, Opcode::AtomicCmpxchg, true) => llvm::AtomicCmpxchgOp::get_concrete_op_info(),
            (_, Opcode::AtomicCmpxchg, false) => llx::AtomicCmpxchgOp::get_concrete_op_info(),
            (_, Opcode::AtomicLoad, true) => llvm::AtomicLoadOp::get_concrete_op_info(),
            (_, Opcode::AtomicLoad, false) => llx::AtomicLoadOp::get_concrete_op_info(),
            (.., true) => llvm::AtomicStoreOp::get_concrete_op_info(),
            (.., false) => llx::AtomicStoreOp::get_concrete_op_info(),
        };
        let results = match opcode {
            Opcode::AtomicStore => Vec::new(),
            Opcode::AtomicCmpxchg => vec![ty::structure(ctx, vec![ty, ty::int(ctx, 1)], false)],
            _ => vec![ty],
        };
        let op = Operation::new(ctx, info, results, operands, Vec::new(), 0);
        match is_stock {
            true => access.store_stock(ctx, op, opcode),
            false => op.set_props(ctx, access),
        }
        op.set_attachments(ctx, attachments);
        Self { op, opcode }
    }

    /// Which ops hold it.
    pub fn form(self, ctx: &Context) -> AtomicForm {
        if op_type(ctx, self.op) == self.opcode.op_info().1 {
            AtomicForm::Gpu
        } else {
            AtomicForm::Llvm
        }
    }

    pub(crate) fn try_access(self, ctx: &Context) -> Option<Access> {
        self.op.try_props(ctx).or_else(|| Access::of_stock(ctx, self.op, self.opcode))
    }

    /// Its kind, ordering, scope and the rest, with the hints from either form.
    pub fn access(self, ctx: &Context) -> Access {
        let mut access = self.try_access(ctx).expect("a verified atomic");
        let attachments = self.op.attachments(ctx);
        for (kind, on) in hint_kinds(&mut access.hints) {
            *on |= attachments.get(kind).is_some();
        }
        access
    }

    /// Its metadata, without the hints.
    pub fn other_attachments(self, ctx: &Context) -> Attachments {
        let mut attachments = self.op.attachments(ctx);
        attachments.retain(|kind| {
            hint_kinds(&mut MemoryHints::default()).iter().all(|hint| hint.0 != kind)
        });
        attachments
    }

    /// The place of the pointer among the operands.
    pub fn pointer_index(self) -> usize {
        usize::from(self.opcode == Opcode::AtomicStore)
    }

    /// The address.
    pub fn pointer(self, ctx: &Context) -> Value {
        self.op.operand(ctx, self.pointer_index())
    }

    /// The operand of a read-modify-write, or what a store or a compare-and-swap writes.
    /// A load has none, and panics.
    pub fn value(self, ctx: &Context) -> Value {
        let index = match self.opcode {
            Opcode::AtomicStore => 0,
            Opcode::AtomicCmpxchg => 2,
            _ => 1,
        };
        self.op.operand(ctx, index)
    }

    /// What a compare-and-swap expects.
    pub fn expected(self, ctx: &Context) -> Value {
        self.op.operand(ctx, 1)
    }

    /// The type in memory.
    pub fn value_type(self, ctx: &Context) -> TypeHandle {
        match self.opcode {
            Opcode::AtomicLoad => self.op.result_type(ctx),
            _ => self.value(ctx).get_type(ctx),
        }
    }
}
