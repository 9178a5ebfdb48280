//! Where pointers start, and what each way of deriving one does to its origin.

use wavefold_dialects::{ModuleInfo, SymbolKind, amdgpu, prelude::*};
use wavefold_pass::Facts;
use wavefold_target::{AddressSpace, CastKind};

use super::{
    derivation::{Derivation, bases},
    origin::{Memory, Object, Origin},
};
use crate::{integers::launch_input_alignment, parameters::Parameters};

/// How many parameters of a kernel are known to point into global memory. It is more than a runtime
/// passes, and bounds the cost of rewriting them: pliron searches for a parameter at each use.
pub const MOST_HOST_PARAMETERS: usize = 1024;

/// The rules for one function.
pub(super) struct Sources<'a> {
    pub module: &'a ModuleInfo,
    pub facts: Facts,
    pub parameters: Parameters,
}

fn is_launch_input(ctx: &Context, pointer: Value) -> bool {
    let call = pointer.defining_op().and_then(|op| Call::of(ctx, op));
    call.is_some_and(|call| launch_input_alignment(ctx, call).is_some())
}

impl Sources<'_> {
    /// The space of a pointer, if it is one of AMD's.
    fn space(&self, ctx: &Context, pointer: Value) -> Option<AddressSpace> {
        let number = pointer.get_type(ctx).address_space(ctx).filter(|_| !self.facts.spir_spaces);
        AddressSpace::from_number(number?)
    }

    /// The origin of a pointer that is derived from no other.
    pub fn root(&self, ctx: &Context, pointer: Value) -> Origin {
        let stated = Memory::stated(ctx, pointer, &self.facts);
        let null_is_zero = self.space(ctx, pointer).is_none_or(|space| space.null_value() == 0);
        let (mut origin, is_flat) = (Origin::anywhere_in(stated), stated == Memory::FLAT);
        // The host has only global pointers.
        let of_host = if is_flat { Memory::GLOBAL } else { stated };
        let of_constant = if is_flat { Memory::empty() } else { stated };

        if let Some((index, attributes)) = self.parameters.get(ctx, pointer) {
            let noalias = self.facts.noalias_parameters || attributes.has("noalias");
            origin.object = Object::Parameter { index: *index, noalias };
            // `nonnull` says only that the bits are not 0.
            origin.may_be_null = !(null_is_zero && attributes.has("nonnull"));
            // One with a type, such as `byref`, points at the argument itself.
            if attributes.ty.is_none() {
                origin.is_from_host = self.facts.convention.is_entry() && !self.facts.is_called;
                let is_passed = self.facts.is_launched() && *index < MOST_HOST_PARAMETERS;
                origin.memory = if is_passed { of_host } else { stated };
            }
        }
        let Some((opcode, op)) = pointer.definition(ctx) else { return origin };
        match opcode {
            Opcode::Poison => origin = Origin { memory: of_constant, ..Origin::POISON },
            Opcode::Undef => origin.memory = of_constant,
            Opcode::Zero => (origin.memory, origin.may_be_null) = (of_constant, null_is_zero),
            Opcode::Alloca => (origin.object, origin.may_be_null) = (Object::Stack(op), false),
            Opcode::LdsAddress | Opcode::LdsLookup => origin.may_be_null = false,
            Opcode::AddressOf => {
                let Some(id) = self.module.id(&op.symbol(ctx)) else { return origin };
                let symbol = &self.module[id];
                // A declaration may be weak, and then its address may be 0.
                origin.may_be_null = null_is_zero && !symbol.is_definition;
                // Declarations may share an address, and all dynamic LDS does.
                if symbol.kind == SymbolKind::Variable
                    && symbol.is_definition
                    && !symbol.is_dynamic_lds
                {
                    origin.object = Object::Variable(id);
                }
            }
            // Only the host and initializers write constant memory.
            Opcode::Load if self.space(ctx, op.operand(ctx, 0)) == Some(AddressSpace::Constant) => {
                origin.is_from_host =
                    bases(ctx, op.operand(ctx, 0)).any(|it| is_launch_input(ctx, it));
                if origin.is_from_host || !self.module.holds_lds_address() {
                    origin.memory = of_host;
                }
            }
            _ => origin.is_from_host = is_launch_input(ctx, pointer),
        }
        origin
    }

    /// The origin of `pointer`, given that of all the pointers that it is derived from.
    pub fn derived(
        &self,
        ctx: &Context,
        pointer: Value,
        how: Derivation,
        mut origin: Origin,
    ) -> Origin {
        match how {
            Derivation::Offset(op) => origin.may_stray |= !op.flags(ctx).contains(Flags::INBOUNDS),
            // An integer may become a pointer to whatever object is at that address.
            Derivation::Copy(_) if pointer.defined_by(ctx, Opcode::IntToPtr).is_some() => {
                origin.object = Object::Unknown;
            }
            Derivation::Cast(op) => {
                let source = op.operand(ctx, 0);
                let spaces = self.space(ctx, source).zip(self.space(ctx, pointer));
                let keeps_address = self.facts.spir_spaces
                    || matches!(
                        spaces.map(|(from, to)| CastKind::of(from, to)),
                        Some(CastKind::NoOp | CastKind::SegmentToFlat | CastKind::FlatToSegment)
                    );
                let is_marked = op.try_props(ctx) == Some(amdgpu::Cast::NonNull);
                origin.may_be_null = !(is_marked || (keeps_address && origin.is_never_null()));
                // The cast puts any address into the window of its space.
                origin.may_stray = false;
                origin.memory = match keeps_address {
                    true => Memory::stated(ctx, source, &self.facts),
                    false => Memory::FLAT,
                };
            }
            _ => {}
        }
        match Memory::stated(ctx, pointer, &self.facts) {
            Memory::FLAT => origin,
            memory => Origin { memory, ..origin },
        }
    }
}
