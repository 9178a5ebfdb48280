//! What the patterns share: the analysis, and the twins that earlier rewrites built.

use std::cell::RefCell;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, require};
use wavefold_target::AddressSpace;

use super::{
    flat::{Flat, FlatPointers},
    twins::Twins,
};

pub(super) const VOLATILE: &str = "a volatile access keeps its address space";

pub(super) struct Inference {
    pub flats: FlatPointers,
    pub twins: RefCell<Twins>,
}

impl Inference {
    /// One operand, if it is a flat pointer into a single space.
    pub fn operand(&self, ctx: &Context, op: OpPtr, operand: usize) -> Match<Flat> {
        let flat = self.flats.get(op.operand(ctx, operand)).ok_or_else(Miss::unrelated)?;
        require!(
            flat.space != AddressSpace::Flat,
            "its pointer may be in more than one address space"
        );
        Ok(flat)
    }

    pub fn twin(&self, b: &mut Builder, op: OpPtr, operand: usize, space: AddressSpace) -> Value {
        self.twins.borrow_mut().get(b, &self.flats, op.operand(b.ctx, operand), space, op)
    }
}
