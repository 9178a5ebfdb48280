//! Loads that may race and do no harm, since by LLVM's rules a race only makes the value undefined.

use rustc_hash::FxHashSet;
use wavefold_dialects::phi_inputs;
use wavefold_dialects::prelude::*;

/// The most values that are followed to or from one load.
const MOST_STEPS: usize = 64;

/// For an arm of a select: its condition, and the value of that which takes the other arm.
pub(super) type Unless = Option<(Value, bool)>;

/// An op that needs a load's value.
pub(super) struct Need {
    pub user: OpPtr,
    pub unless: Unless,
}

/// The first ops that need a load's value, if it has some and a wave may do without each: they are
/// in later blocks, or choose between it and another. The optimizer moves loads up out of both.
pub(super) fn later_uses(ctx: &Context, load: OpPtr) -> Option<Vec<Need>> {
    [false, true].into_iter().find_map(|stops_at_arms| first_needs(ctx, load, stops_at_arms))
}

fn first_needs(ctx: &Context, load: OpPtr, stops_at_arms: bool) -> Option<Vec<Need>> {
    let uses_of = |value: Value| value.users(ctx).into_iter().map(move |user| (value, user));
    let (mut uses, mut needs) = (Vec::from_iter(uses_of(load.result(ctx))), Vec::new());
    for _ in 0..MOST_STEPS {
        let Some((value, user)) = uses.pop() else {
            return Some(needs).filter(|needs| !needs.is_empty());
        };
        let unless = other_arm(ctx, user, value).filter(|_| stops_at_arms);
        if unless.is_some() || user.block(ctx) != load.block(ctx) {
            needs.push(Need { user, unless });
        } else {
            uses.extend(uses_of(user.value(ctx).filter(|_| user.meaning(ctx).is_pure())?));
        }
    }
    None
}

/// When a select does not take `value`, if that is one of its arms and nothing else.
fn other_arm(ctx: &Context, select: OpPtr, value: Value) -> Unless {
    let operands = (select.opcode(ctx) == Opcode::Select).then(|| select.operands(ctx))?;
    match Vec::from_iter(operands.iter().map(|&operand| operand == value))[..] {
        [false, first, second] if first != second => Some((operands[0], second)),
        _ => None,
    }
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
