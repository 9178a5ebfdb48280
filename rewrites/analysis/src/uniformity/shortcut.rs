//! A quick proof of divergence, which often saves the whole analysis.

use wavefold_dialects::{interfaces::Lanes, phi_inputs, prelude::*};
use wavefold_pass::Facts;

use super::sources::Sources;

/// How many values the search for one source of divergence looks at.
const MOST_STEPS: usize = 48;

/// Whether each value is computed in a few steps from a divergent one, so that
/// [`Uniformity`](super::Uniformity) would call none of them uniform.
pub fn are_plainly_divergent(
    ctx: &Context,
    function: Function,
    facts: &Facts,
    values: impl IntoIterator<Item = Value>,
) -> bool {
    let mut sources = None;
    values.into_iter().all(|value| {
        let sources = sources.get_or_insert_with(|| Sources::new(ctx, function, facts));
        !sources.has_one_lane() && reaches_source(ctx, function, sources, value)
    })
}

fn reaches_source(ctx: &Context, function: Function, sources: &Sources, start: Value) -> bool {
    let mut found = vec![start];
    for step in 0..MOST_STEPS {
        let Some(&value) = found.get(step) else { break };
        let index = value.find_index(ctx);
        let (lanes, inputs) = match (value.definition(ctx), value.defining_block()) {
            (Some((_, op)), _) if op.deref(ctx).num_regions() > 0 => continue,
            (Some((opcode, op)), _) => (sources.result(ctx, op, opcode, index), op.operands(ctx)),
            (_, Some(block)) if Some(block) != function.entry(ctx) && block.num_preds(ctx) <= 2 => {
                let inputs = phi_inputs(ctx, value).into_iter().map(|input| input.1);
                (Lanes::FollowOperands, inputs.collect())
            }
            _ => continue,
        };
        match lanes {
            Lanes::Divergent => return true,
            Lanes::FollowOperands => found.extend(inputs.into_iter().take(MOST_STEPS)),
            _ => {}
        }
    }
    false
}
