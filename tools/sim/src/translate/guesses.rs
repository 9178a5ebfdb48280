//! Finding the loads that start retry loops.
//!
//! `old = *p; do { ... } while (!cas(p, old, new))` reads `p` plainly while other waves update it.
//! LLVM writes its own loops so, and no harm is done, since the compare-and-swap checks the value.

use rustc_hash::FxHashSet;
use wavefold_dialects::phi_inputs;
use wavefold_dialects::prelude::*;

/// The most values between a load and the value that is expected.
const MOST_STEPS: usize = 64;

pub(super) fn first_guesses(ctx: &Context, function: Function) -> FxHashSet<OpPtr> {
    let swaps = function.ops(ctx).into_iter().filter_map(|op| Atomic::of(ctx, op));
    let mut guesses = FxHashSet::default();
    for swap in swaps.filter(|atomic| atomic.opcode == Opcode::AtomicCmpxchg) {
        let (mut values, mut next) = (vec![swap.expected(ctx)], 0);
        while let Some(&value) = values.get(next).filter(|_| next < MOST_STEPS) {
            next += 1;
            let sources = match value.definition(ctx) {
                None => phi_inputs(ctx, value).into_iter().map(|(_, input)| input).collect(),
                Some((Opcode::Load, load)) => {
                    let same = uncast(ctx, load.operand(ctx, 0)) == uncast(ctx, swap.pointer(ctx));
                    guesses.extend(same.then_some(load));
                    continue;
                }
                Some((_, op)) if Atomic::of(ctx, op).is_some() => continue,
                Some((_, op)) => op.operands(ctx),
            };
            for source in sources {
                if !values.contains(&source) {
                    values.push(source);
                }
            }
        }
    }
    guesses
}

/// A pointer without its cast. Each use of a variable's address may have an op of its own.
fn uncast(ctx: &Context, pointer: Value) -> Result<Identifier, Value> {
    let cast = pointer.defined_by(ctx, Opcode::AddrSpaceCast);
    let pointer = cast.map_or(pointer, |cast| cast.operand(ctx, 0));
    pointer.defined_by(ctx, Opcode::AddressOf).map(|op| op.symbol(ctx)).ok_or(pointer)
}
