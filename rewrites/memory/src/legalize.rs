//! `legalize-memory`: each load and store becomes pieces that are one instruction each.

mod aggregates;
mod split;
mod widen;

use std::{any::TypeId, rc::Rc};

use pliron::result::Result;
use wavefold_analysis::Uniformity;
use wavefold_dialects::{Attachments, Cfg, DataLayout, ModuleInfo, OpcodeSet, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{Builder, PatternSet, Root, apply_greedily, apply_once};
use wavefold_target::{AddressSpace, Target};

pub(crate) use self::widen::narrow_word;
use self::{aggregates::SplitAggregate, split::SplitAccess, widen::WidenLoad};
use crate::pointers::space;

pub(crate) const PASS: PassInfo = PassInfo::new(
    "legalize-memory",
    "Splits loads and stores into what the chip does in one instruction, and widens narrow uniform loads of constant memory.",
    &[],
    |_| Box::new(LegalizeMemory),
);

const OPCODES: OpcodeSet = OpcodeSet::of(&[Opcode::Load, Opcode::Store]);

/// The size up to which an access is split. A loop serves a larger one better.
const MOST_BYTES: u64 = 4096;
const TOO_LARGE: &str = "it is larger than 4,096 bytes";
const VOLATILE: &str = "a volatile access must happen as written";

struct LegalizeMemory;

impl Pass for LegalizeMemory {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let function = scope.function;
        let unpacking =
            apply_greedily(scope.ctx, function.0, &unpacking_patterns(scope.module), scope.remarks);
        let patterns = legalization_patterns(scope.ctx, function, scope.module, scope.facts);
        Ok(apply_once(scope.ctx, function.0, &patterns, scope.remarks) || unpacking.rewrites > 0)
    }
}

/// The first step of `legalize-memory`, for [`apply_greedily`]: an access of a struct or an array
/// becomes one for each member.
pub fn unpacking_patterns(module: &ModuleInfo) -> PatternSet<'_> {
    PatternSet::new().with(SplitAggregate(&module.layout))
}

/// The second step of `legalize-memory`, for [`apply_once`]: it splits and widens the other
/// accesses. The set holds an analysis of the function as it is now.
pub fn legalization_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    let lacks_flat_scratch = facts.convention.is_entry()
        && function.attribute(ctx, "amdgpu-no-flat-scratch-init").is_some();
    let memory = Rc::new(Memory {
        target: facts.target,
        function,
        layout: &module.layout,
        uniformity: Uniformity::new(ctx, function, &Cfg::new(ctx, function), facts),
        flat_may_be_private: !lacks_flat_scratch,
    });
    let patterns = PatternSet::new().with(SplitAccess(memory.clone()));
    if facts.optnone { patterns } else { patterns.with(WidenLoad(memory)) }
}

/// What decides, in one function, how an access is carried out.
struct Memory<'a> {
    target: Target,
    function: Function,
    layout: &'a DataLayout,
    uniformity: Uniformity,
    flat_may_be_private: bool,
}

impl Memory<'_> {
    /// The access in the target's terms; `None` for an aggregate or a type with no size.
    fn question(&self, ctx: &Context, access: Plain) -> Option<wavefold_target::Access> {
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
struct Plain {
    op: OpPtr,
    is_store: bool,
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
    fn pointer(self, ctx: &Context) -> Value {
        self.op.operand(ctx, self.is_store.into())
    }

    fn value_type(self, ctx: &Context) -> TypeHandle {
        if self.is_store { self.op.operand(ctx, 0).get_type(ctx) } else { self.op.result_type(ctx) }
    }

    fn alignment(self, ctx: &Context, layout: &DataLayout) -> u32 {
        let natural = || layout.of(ctx, self.value_type(ctx)).map_or(1, |room| room.align as u32);
        self.op.alignment(ctx).unwrap_or_else(natural)
    }

    fn is_volatile(self, ctx: &Context) -> bool {
        self.op.flags(ctx).contains(Flags::VOLATILE)
    }

    /// Its metadata, without what describes the value or its type and so holds for no part of it.
    fn attachments_of_part(self, ctx: &Context) -> Attachments {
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
        (address, 1 << (self.alignment(b.ctx, layout) | offset as u32).trailing_zeros())
    }

    fn load_part(self, b: &mut Builder, layout: &DataLayout, offset: u64, ty: TypeHandle) -> Value {
        let (address, align) = self.part(b, layout, offset);
        let part = b.load(ty, address, align);
        part.defining_op().expect("a load").set_attachments(b.ctx, self.attachments_of_part(b.ctx));
        part
    }

    fn store_part(self, b: &mut Builder, layout: &DataLayout, offset: u64, part: Value) {
        let (address, align) = self.part(b, layout, offset);
        b.store(part, address, align).set_attachments(b.ctx, self.attachments_of_part(b.ctx));
    }
}
