//! Quick answers, which often save the whole analysis.

use wavefold_dialects::{interfaces::Lanes, phi_inputs, prelude::*};
use wavefold_pass::Facts;

use super::sources::Sources;

/// How many values one search looks at.
const MOST_STEPS: usize = 48;

/// What [`Uniformity`](super::Uniformity) would say of a value, where a few steps tell.
pub struct Shortcut<'a> {
    entry: Option<BlockPtr>,
    sources: Sources<'a>,
}

impl<'a> Shortcut<'a> {
    /// For the values of one function.
    pub fn new(ctx: &Context, function: Function, facts: &'a Facts) -> Self {
        Self { entry: function.entry(ctx), sources: Sources::new(ctx, function, facts) }
    }

    /// Whether `value` is uniform wherever it is used, or nowhere. Only the first block, which no
    /// branch can affect, shows the former.
    pub fn is_uniform(&self, ctx: &Context, start: Value) -> Option<bool> {
        if self.sources.has_one_lane() {
            return None;
        }
        let (mut found, mut is_plain) = (vec![start], true);
        for step in 0..MOST_STEPS {
            let Some(&value) = found.get(step) else { return is_plain.then_some(true) };
            let (index, block) = (value.find_index(ctx), value.get_parent_block(ctx)?);
            let is_first = Some(block) == self.entry;
            let (lanes, inputs) = match value.definition(ctx) {
                Some((opcode, _)) if opcode.is_literal() => continue,
                Some((opcode, op)) if op.deref(ctx).num_regions() == 0 => {
                    (self.sources.result(ctx, op, opcode, index), op.operands(ctx))
                }
                None if is_first => (self.sources.parameter(index), Vec::new()),
                None if block.num_preds(ctx) <= 2 => {
                    let inputs = phi_inputs(ctx, value).into_iter().map(|input| input.1);
                    (Lanes::FollowOperands, inputs.collect())
                }
                _ => {
                    is_plain = false;
                    continue;
                }
            };
            is_plain &= is_first && inputs.len() <= MOST_STEPS;
            match lanes {
                Lanes::Divergent => return Some(false),
                Lanes::FollowOperands => found.extend(inputs.into_iter().take(MOST_STEPS)),
                _ => {}
            }
        }
        None
    }
}
