//! The flat pointers of a function whose origin says more than their type.

use rustc_hash::FxHashMap;
use wavefold_analysis::{Derivation, MOST_HOST_PARAMETERS, Memory, Origin, Pointers, bases};
use wavefold_dialects::prelude::*;
use wavefold_pass::Facts;
use wavefold_target::AddressSpace;

/// One of them.
#[derive(Clone, Copy)]
pub(super) struct Flat {
    pub value: Value,
    /// A [`Derivation::Root`] comes from the host. None is a copy.
    pub derivation: Derivation,
    pub origin: Origin,
    /// The one space that it points into, or `Flat` if there may be several.
    pub space: AddressSpace,
}

impl Flat {
    /// Whether a cast of the twin gives the flat pointer back, bit for bit. An access needs less,
    /// since it is undefined unless the pointer is in its object.
    pub fn is_exact(self) -> bool {
        self.space != AddressSpace::Flat && !(self.space.is_segment() && self.origin.may_stray)
    }
}

/// Whether it is one of several pointers, which is worth a remark even if it may be anywhere.
fn is_choice(ctx: &Context, pointer: Value) -> bool {
    let base = bases(ctx, pointer).last().unwrap_or(pointer);
    matches!(Derivation::of(ctx, base), Derivation::Select(_) | Derivation::Phi(_))
}

/// All of them. A copy has the place of its original.
#[derive(Default)]
pub(super) struct FlatPointers {
    pub list: Vec<Flat>,
    places: FxHashMap<Value, usize>,
}

impl FlatPointers {
    pub fn find(ctx: &Context, function: Function, pointers: &Pointers, facts: &Facts) -> Self {
        if facts.spir_spaces || facts.optnone {
            return Self::default();
        }
        let flat = ty::pointer(ctx, AddressSpace::Flat.number());
        let ops = function.ops(ctx);
        let makers = ops.iter().filter(|op| op.deref(ctx).result_types().next() == Some(flat));
        let mut values = function.parameters(ctx);
        values.truncate(MOST_HOST_PARAMETERS);
        values.retain(|parameter| facts.is_launched() && parameter.get_type(ctx) == flat);
        let is_source = |op: &OpPtr| matches!(op.opcode(ctx), Opcode::AddrSpaceCast | Opcode::Load);
        if values.is_empty() && !makers.clone().any(is_source) {
            return Self::default();
        }
        values.extend(makers.map(|op| op.result(ctx)));
        let mut blocks: Vec<_> = ops.iter().map(|op| op.block(ctx)).collect();
        blocks.dedup();
        let joins = blocks.into_iter().filter(|block| block.num_preds(ctx) > 0);
        values.extend(joins.flat_map(|it| it.arguments(ctx)).filter(|it| it.get_type(ctx) == flat));

        let (mut this, mut copies) = (Self::default(), Vec::new());
        for value in values {
            let origin = pointers.origin(ctx, value);
            if origin.memory.is_empty() || (origin.memory == Memory::FLAT && !is_choice(ctx, value))
            {
                continue;
            }
            match Derivation::of(ctx, value) {
                Derivation::Copy(_) => copies.push(value),
                _ if this.places.contains_key(&value) => {}
                derivation => {
                    let space = origin.memory.narrow_space().unwrap_or(AddressSpace::Flat);
                    this.places.insert(value, this.list.len());
                    this.list.push(Flat { value, derivation, origin, space });
                }
            }
        }
        copies.into_iter().for_each(|copy| this.add_copy(ctx, copy));
        this
    }

    fn add_copy(&mut self, ctx: &Context, mut value: Value) {
        let mut chain = Vec::new();
        while let (None, Derivation::Copy(original)) =
            (self.place(value), Derivation::of(ctx, value))
        {
            chain.push(std::mem::replace(&mut value, original));
        }
        if let Some(place) = self.place(value) {
            self.places.extend(chain.into_iter().map(|copy| (copy, place)));
        }
    }

    /// The place in the list of the pointer that `value` is or copies.
    pub fn place(&self, value: Value) -> Option<usize> {
        self.places.get(&value).copied()
    }

    pub fn get(&self, value: Value) -> Option<Flat> {
        self.place(value).map(|place| self.list[place])
    }
}
