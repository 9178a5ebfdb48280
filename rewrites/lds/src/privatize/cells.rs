//! An atomic's address, as an entry of a table that starts at one place for the whole workgroup.

use wavefold_analysis::{Integers, Term, bases};
use wavefold_dialects::{Gep, ModuleInfo, prelude::*};
use wavefold_rewrite::{Match, Miss, require};

use super::invariants::Invariants;

/// No LDS holds a table with this many entries.
const MOST_ENTRIES: u128 = 1 << 20;

/// `base` plus `bytes` plus each index times its stride.
#[derive(Clone)]
pub(super) struct Start {
    pub base: Value,
    pub scaled: Vec<(Value, u64)>,
    pub bytes: i64,
}

impl Start {
    pub fn is_same(&self, ctx: &Context, other: &Self) -> bool {
        (&self.scaled, self.bytes) == (&other.scaled, other.bytes)
            && Term::of(ctx, self.base) == Term::of(ctx, other.base)
    }
}

/// Indices, each with the entries that one step of it moves. Their sum is the entry.
pub(super) type Indices = Vec<(Value, u64)>;

pub(super) struct Cell {
    pub start: Start,
    /// The bytes from one entry to the next.
    pub pitch: u64,
    pub indices: Indices,
    /// One more than the highest entry that it can be.
    pub entries: u64,
}

impl Cell {
    /// The cell of `atomic`, whose value has `size` bytes.
    pub fn of(
        atomic: Atomic,
        size: u64,
        module: &ModuleInfo,
        invariants: &Invariants,
        integers: &Integers,
    ) -> Match<Self> {
        let ctx = invariants.ctx;
        let (mut scaled, mut varying, mut bytes) = (Vec::new(), Vec::new(), 0i64);
        for base in bases(ctx, atomic.pointer(ctx)) {
            let gep = base.defined_by(ctx, Opcode::Gep);
            let Some(offset) = gep.and_then(|gep| Gep(gep).offset(ctx, &module.layout)) else {
                if !invariants.is_fixed(base) {
                    break;
                }
                return Self::within(
                    Start { base, scaled, bytes },
                    varying,
                    size,
                    atomic,
                    ctx,
                    integers,
                );
            };
            bytes = bytes.wrapping_add(offset.constant);
            for term in offset.scaled.into_iter().filter(|term| term.1 > 0) {
                if invariants.is_fixed(term.0) { &mut scaled } else { &mut varying }.push(term);
            }
        }
        Err("its base address is not known to be the same for the whole workgroup".into())
    }

    fn within(
        start: Start,
        mut indices: Indices,
        size: u64,
        atomic: Atomic,
        ctx: &Context,
        integers: &Integers,
    ) -> Match<Self> {
        let pitch = indices.iter().map(|index| index.1).min().unwrap_or(size);
        let is_regular = pitch % size == 0 && indices.iter().all(|index| index.1 % pitch == 0);
        require!(is_regular, "its index counts in steps that are not whole entries");
        let mut last = 0u128;
        for (index, stride) in &mut indices {
            *stride /= pitch;
            let known = integers.at(ctx, *index, atomic.op);
            let most = if known.is_non_negative() { known.max() } else { u128::MAX };
            last = last.saturating_add(most.saturating_mul((*stride).into()));
        }
        if last >= MOST_ENTRIES {
            let help = "mask the index, or test it as an unsigned number against a constant";
            return Err(Miss::new("its index has no small bound").with_help(help));
        }
        Ok(Self { start, pitch, indices, entries: last as u64 + 1 })
    }
}
