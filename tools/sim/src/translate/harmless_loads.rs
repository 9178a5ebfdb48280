//! Loads that may race and do no harm, since by LLVM's rules a race only makes the value undefined.

use rustc_hash::FxHashSet;
use wavefold_dialects::phi_inputs;
use wavefold_dialects::prelude::*;

/// The most values that are followed to or from one load.
const MOST_STEPS: usize = 64;

/// The first ops that need a load's value, if it has some and none is in its own block. A wave may
/// then never get to one, as where the optimizer has moved a load up.
pub(super) fn later_uses(ctx: &Context, load: OpPtr) -> Option<Vec<OpPtr>> {
    let (mut users, mut later) = (load.result(ctx).users(ctx), Vec::new());
    for _ in 0..MOST_STEPS {
        let Some(user) = users.pop() else { return Some(later).filter(|later| !later.is_empty()) };
        if user.is_debug(ctx) {
            continue;
        } else if user.block(ctx) != load.block(ctx) {
            later.push(user);
        } else {
            users.extend(user.value(ctx).filter(|_| user.meaning(ctx).is_pure())?.users(ctx));
        }
    }
    None
}

/// `old = *p; do { ... } while (!cas(p, old, new))` reads `p` plainly while other waves update it.
/// LLVM writes its own loops so, and the compare-and-swap checks the value.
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
