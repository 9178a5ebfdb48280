//! What one op does: its row of a table, what its operands and attributes add, or its interfaces.

use pliron::{
    builtin::{attributes::IdentifierAttr, op_interfaces::IsTerminatorInterface},
    context::Context,
    op::{op_cast, op_impls},
    operation::Operation,
    opts::dce::SideEffects,
};
use wavefold_target::AddressSpace;

use crate::{
    Atomic, Call, Callee, Conduct, Flags, Form, Intrinsic, Lanes, Meaning, MemoryEffect, OpExt,
    OpPtr, Opcode, Ordering, TypeExt, TypeKind, ValueExt,
    amdgpu::BufferAtomic,
    interfaces::{AtomicInterface, LdsInterface, MeaningInterface, UniformityInterface},
};

/// Questions that every op answers, whichever dialect it is of.
pub trait MeaningExt: Copy + Into<OpPtr> {
    /// What the op does. An op with regions answers for the ops in them too.
    fn meaning(self, ctx: &Context) -> Meaning {
        self.meaning_as(ctx, self.into().opcode(ctx))
    }

    /// The same, for a caller that has the opcode at hand.
    fn meaning_as(self, ctx: &Context, opcode: Opcode) -> Meaning {
        use Opcode::*;
        let (op, row) = (self.into(), opcode.meaning());
        match opcode {
            UDiv | SDiv | URem | SRem if op.operand(ctx, 1).as_int(ctx) > Some(0) => Meaning::PURE,
            Load | Store => Meaning { volatile: op.flags(ctx).contains(Flags::VOLATILE), ..row },
            BufferAtomic => {
                Meaning { volatile: is_volatile(ctx, op, self::BufferAtomic::VOLATILE), ..row }
            }
            Id => Form::of(ctx, op, opcode).meaning(),
            Call => of_call(ctx, self::Call { op }),
            Other => of_foreign(ctx, op),
            _ => Atomic::of_opcode(op, opcode)
                .map_or(row, |atomic| with_access(row, &atomic.access(ctx))),
        }
    }

    /// The form of an op, or of the op that a call of an intrinsic raises to.
    fn form(self, ctx: &Context) -> Form {
        let (op, opcode) = (self.into(), self.into().opcode(ctx));
        let name = (opcode == Opcode::Call).then(|| Call { op }.intrinsic(ctx)).flatten();
        let raised = name.and_then(|name| Intrinsic::named(&name).form());
        raised.unwrap_or_else(|| Form::of(ctx, op, opcode))
    }

    /// Whether it only carries debug information or other metadata.
    fn is_debug(self, ctx: &Context) -> bool {
        let op = self.into();
        match op.opcode(ctx) {
            Opcode::Call => {
                Call { op }.intrinsic(ctx).is_some_and(|name| Intrinsic::named(&name).is_debug())
            }
            opcode => opcode.is_annotation(),
        }
    }
}

impl MeaningExt for OpPtr {}

fn with_access(row: Meaning, access: &crate::Access) -> Meaning {
    let orders =
        access.ordering.max(access.failure.unwrap_or(access.ordering)) > Ordering::Monotonic;
    let conduct = if orders { Conduct::Synchronizes } else { row.conduct };
    Meaning { conduct, volatile: access.volatile, ..row }
}

/// Whether the last operand may have one of these bits.
fn is_volatile(ctx: &Context, op: OpPtr, bits: u128) -> bool {
    let last = || op.deref(ctx).operands().last()?.as_uint(ctx);
    bits != 0 && last().is_none_or(|last| last & bits != 0)
}

fn of_call(ctx: &Context, call: Call) -> Meaning {
    let meaning = match call.intrinsic(ctx) {
        Some(name) => of_intrinsic(ctx, call, Intrinsic::named(&name)),
        None => of_attributes(ctx, call),
    };
    // A bundle ties the call to something that its row does not know of.
    match meaning.only_computes() && !call.bundles(ctx).is_empty() {
        true => Meaning { conduct: Conduct::Advises, ..meaning },
        false => meaning,
    }
}

fn of_intrinsic(ctx: &Context, call: Call, intrinsic: Intrinsic) -> Meaning {
    const SECOND: &[MemoryEffect] = &[MemoryEffect::writes(AddressSpace::Flat).through(1)];
    let row = intrinsic.meaning();
    // Up to LLVM 21, a size stands before the pointer.
    let is_sized = intrinsic.stem().starts_with("lifetime.") && call.argument_range(ctx).len() == 2;
    Meaning {
        memory: if is_sized { SECOND } else { row.memory },
        volatile: is_volatile(ctx, call.op, intrinsic.volatile_bits()),
        ..row
    }
}

/// OpenCL's built-ins say this much of themselves, and a barrier's call would not.
fn of_attributes(ctx: &Context, call: Call) -> Meaning {
    let stated = call.signature(ctx).attributes;
    let returns = match call.callee(ctx) {
        Callee::Asm { side_effects, .. } => !side_effects,
        _ => stated.get("willreturn").is_some(),
    };
    if returns && stated.get("memory") == Some("none") {
        Meaning::CROSS_LANE
    } else {
        Meaning::UNKNOWN
    }
}

fn of_foreign(ctx: &Context, op: OpPtr) -> Meaning {
    const READS: &[MemoryEffect] = &[MemoryEffect::reads(AddressSpace::Flat)];
    const UPDATES: &[MemoryEffect] = &[MemoryEffect::updates(AddressSpace::Flat)];
    let this = &*Operation::get_op_dyn(op, ctx);
    if let Some(op) = op_cast::<dyn MeaningInterface>(this) {
        return op.meaning(ctx);
    }
    let meaning = if let Some(atomic) = op_cast::<dyn AtomicInterface>(this) {
        with_access(Meaning::accesses(UPDATES).atomic(), &atomic.access(ctx))
    } else if op_impls::<dyn IsTerminatorInterface>(this) {
        Meaning::of(Conduct::Branches)
    } else if op_cast::<dyn SideEffects>(this).is_none_or(|op| op.has_side_effects(ctx)) {
        Meaning::UNKNOWN
    } else if op_impls::<dyn LdsInterface>(this) || may_name_memory(ctx, op) {
        Meaning::accesses(READS).convergent()
    } else {
        // pliron counts a load or a new stack slot as free of side effects, so it need not be pure.
        Meaning::of(Conduct::Observes).convergent()
    };
    let lanes = op_cast::<dyn UniformityInterface>(this).map(|op| op.lanes(ctx));
    Meaning { lanes: lanes.unwrap_or(Lanes::Divergent), ..meaning }
}

/// Whether an op has a symbol, a region, or an operand that is no plain number.
fn may_name_memory(ctx: &Context, op: OpPtr) -> bool {
    let op = op.deref(ctx);
    op.num_regions() > 0
        || op.attributes.0.values().any(|attribute| attribute.is::<IdentifierAttr>())
        || op
            .operand_types(ctx)
            .any(|ty| !matches!(ty.shape(ctx).0, TypeKind::Int(_) | TypeKind::Float(_)))
}
