//! Loads and stores, in the terms in which the target is asked about them.

use std::any::TypeId;

use wavefold_analysis::{Integers, Pointers, Uniformity};
use wavefold_dialects::{Attachments, Cfg, DataLayout, ModuleInfo, OpcodeSet, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::{Builder, Root};
use wavefold_target::{AddressSpace, Target, alignment_after};

use crate::spaces::space;

pub(super) const OPCODES: OpcodeSet = OpcodeSet::of(&[Opcode::Load, Opcode::Store]);

/// The size up to which an access is split. A loop serves a larger one better.
pub(super) const MOST_BYTES: u64 = 4096;
pub(super) const TOO_LARGE: &str = "it is larger than 4,096 bytes";
pub(super) const VOLATILE: &str = "a volatile access must happen as written";

/// What decides, in one function, how an access is carried out.
pub(super) struct Surroundings<'a> {
    pub target: Target,
    pub pointers: Pointers<'a>,
    pub integers: Integers<'a>,
    pub layout: &'a DataLayout,
    uniformity: Uniformity,
    flat_may_be_private: bool,
}

impl<'a> Surroundings<'a> {
    pub fn of(ctx: &Context, function: Function, module: &'a ModuleInfo, facts: &Facts) -> Self {
        let lacks_flat_scratch = facts.convention.is_entry()
            && !facts.is_called
            && function.attribute(ctx, "amdgpu-no-flat-scratch-init").is_some();
        Self {
            target: facts.target,
            pointers: Pointers::new(function, module, facts),
            integers: Integers::new(function, module, facts),
            layout: &module.layout,
            uniformity: Uniformity::new(ctx, function, &Cfg::new(ctx, function), facts),
            flat_may_be_private: !lacks_flat_scratch,
        }
    }

    /// The access in the target's terms; `None` for an aggregate or a type with no size.
    pub fn question(&self, ctx: &Context, access: Plain) -> Option<wavefold_target::Access> {
        let pointer = access.pointer(ctx);
        let bytes = self.layout.bits(ctx, access.value_type(ctx))?.div_ceil(8);
        let mut question = wavefold_target::Access::new(
            space(ctx, pointer),
            bytes,
            access.alignment(ctx, self.layout).into(),
        );
        question.is_uniform_load = !access.is_store
            && !access.is_volatile(ctx)
            && self.uniformity.is_uniform_at(ctx, pointer, access.op);
        question.is_invariant |= question.space == AddressSpace::Global
            && access.op.metadata(ctx, "invariant.load").is_some();
        question.may_be_private = self.flat_may_be_private;
        Some(question)
    }
}

/// A load or store that is not atomic.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub op: OpPtr,
    pub is_store: bool,
}

impl Root for Plain {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        let opcode = op.opcode(ctx);
        OPCODES.contains(opcode).then_some(Self { op, is_store: opcode == Opcode::Store })
    }

    fn op_types() -> Vec<TypeId> {
        OPCODES.op_types()
    }
}

impl Plain {
    pub fn pointer(self, ctx: &Context) -> Value {
        self.op.operand(ctx, self.is_store.into())
    }

    pub fn value_type(self, ctx: &Context) -> TypeHandle {
        if self.is_store { self.op.operand(ctx, 0).get_type(ctx) } else { self.op.result_type(ctx) }
    }

    fn alignment(self, ctx: &Context, layout: &DataLayout) -> u32 {
        let natural = || layout.of(ctx, self.value_type(ctx)).map_or(1, |room| room.align as u32);
        self.op.alignment(ctx).unwrap_or_else(natural)
    }

    pub fn is_volatile(self, ctx: &Context) -> bool {
        self.op.flags(ctx).contains(Flags::VOLATILE)
    }

    /// Its metadata, without what describes the value or its type and so holds for no part of it.
    pub fn attachments_of_part(self, ctx: &Context) -> Attachments {
        const OF_VALUE: [&str; 9] = [
            "tbaa",
            "tbaa.struct",
            "range",
            "nonnull",
            "align",
            "dereferenceable",
            "dereferenceable_or_null",
            "nofpclass",
            "noundef",
        ];
        let mut attachments = self.op.attachments(ctx);
        attachments.retain(|kind| !OF_VALUE.contains(&kind));
        attachments
    }

    /// The address and the alignment of the part at `offset`.
    fn part(self, b: &mut Builder, layout: &DataLayout, offset: u64) -> (Value, u32) {
        let address = b.byte_offset(self.pointer(b.ctx), offset as u32, Flags::INBOUNDS);
        (address, alignment_after(self.alignment(b.ctx, layout).into(), offset) as u32)
    }

    pub fn load_part(
        self,
        b: &mut Builder,
        layout: &DataLayout,
        offset: u64,
        ty: TypeHandle,
    ) -> Value {
        let (address, align) = self.part(b, layout, offset);
        let part = b.load(ty, address, align);
        part.defining_op().expect("a load").set_attachments(b.ctx, self.attachments_of_part(b.ctx));
        part
    }

    pub fn store_part(self, b: &mut Builder, layout: &DataLayout, offset: u64, part: Value) {
        let (address, align) = self.part(b, layout, offset);
        b.store(part, address, align).set_attachments(b.ctx, self.attachments_of_part(b.ctx));
    }
}
