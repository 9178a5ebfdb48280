//! In which lanes a value can make a difference.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Cfg, OpcodeSet, edges, prelude::*};

use crate::lane_values::LaneValues;

const ALL: u64 = u64::MAX;

/// For an op that moves one operand between lanes in a fixed pattern: that operand's index, and the
/// lanes that are read for the given lanes of its result.
pub type Reads<'a> = &'a dyn Fn(OpPtr, u64) -> Option<(usize, u64)>;

/// The lanes of some values that can reach memory, a branch or another lane. In the others those
/// values may be anything, even poison, once [`UsedLanes::tolerant_calls`] take poison.
#[derive(Clone, Debug)]
pub struct UsedLanes {
    lanes: FxHashMap<Value, u64>,
}

/// One use of a value.
enum Use {
    /// It matters in these lanes.
    Final(u64),
    /// It matters where another value does, among these lanes.
    Into(Value, u64),
    /// It is what this op moves between lanes.
    Moved(OpPtr),
}

impl UsedLanes {
    /// Follows `roots` and all that is computed from them.
    pub fn new(
        ctx: &Context,
        cfg: &Cfg,
        values: &LaneValues,
        roots: impl IntoIterator<Item = Value>,
        reads: Reads,
    ) -> Self {
        let running = lanes_by_block(ctx, cfg, values);
        let mut lanes = FxHashMap::default();
        let mut inputs: FxHashMap<Value, Vec<(Value, Use)>> = FxHashMap::default();
        let (mut found, mut grown): (Vec<_>, Vec<_>) = (roots.into_iter().collect(), Vec::new());
        while let Some(value) = found.pop() {
            if lanes.contains_key(&value) {
                continue;
            }
            let mut used = 0;
            for slot in value.uses(ctx) {
                let op = slot.user_op();
                let running = cfg.number(op.block(ctx)).map_or(ALL, |block| running[block]);
                let kind = classify(ctx, op, slot.find_index(ctx), running, values, reads);
                let result = match kind {
                    Use::Final(lanes) => {
                        used |= lanes;
                        continue;
                    }
                    Use::Into(result, _) => result,
                    Use::Moved(op) => op.result(ctx),
                };
                found.push(result);
                inputs.entry(result).or_default().push((value, kind));
            }
            lanes.insert(value, used);
            grown.push(value);
        }
        while let Some(result) = grown.pop() {
            for (input, kind) in inputs.get(&result).into_iter().flatten() {
                let more = match *kind {
                    Use::Into(_, among) | Use::Final(among) => lanes[&result] & among,
                    Use::Moved(op) => reads(op, lanes[&result]).map_or(ALL, |(_, read)| read),
                };
                if more & !lanes[input] != 0 {
                    lanes.insert(*input, lanes[input] | more);
                    grown.push(*input);
                }
            }
        }
        Self { lanes }
    }

    /// The used lanes, a bit each. All are, of a value that was not followed.
    pub fn of(&self, value: Value) -> u64 {
        self.lanes.get(&value).copied().unwrap_or(ALL)
    }

    /// The calls that the other lanes' values pass through. An attribute such as `noundef` on one
    /// would still make those matter.
    pub fn tolerant_calls(&self, ctx: &Context) -> impl Iterator<Item = Call> {
        self.lanes.keys().filter_map(|value| Call::of(ctx, value.defining_op()?))
    }
}

fn classify(
    ctx: &Context,
    op: OpPtr,
    operand: usize,
    running: u64,
    values: &LaneValues,
    reads: Reads,
) -> Use {
    let opcode = op.opcode(ctx);
    if op.is_debug(ctx) {
        return Use::Final(0);
    }
    if let Some((moved, _)) = reads(op, 0) {
        return if operand == moved { Use::Moved(op) } else { Use::Into(op.result(ctx), ALL) };
    }
    if OpcodeSet::BRANCHES.contains(opcode) {
        let mut edges = edges(ctx, op).into_iter().enumerate();
        return match edges.find(|(_, edge)| edge.operands.contains(&operand)) {
            Some((index, edge)) => {
                let phi = edge.target.deref(ctx).get_argument(operand - edge.operands.start);
                Use::Into(phi, running & taking(ctx, op, index, values))
            }
            None => Use::Final(running),
        };
    }
    if opcode == Opcode::Select && operand > 0 {
        return Use::Into(op.result(ctx), values.lanes_where(op.operand(ctx, 0), operand == 1));
    }
    let meaning = op.meaning(ctx);
    match op.value(ctx) {
        _ if meaning.convergent => Use::Final(ALL),
        Some(result) if meaning.is_speculatable() && op.deref(ctx).get_num_results() == 1 => {
            Use::Into(result, ALL)
        }
        _ => Use::Final(running),
    }
}

/// The lanes that may take one edge of a terminator, if they reach it.
fn taking(ctx: &Context, terminator: OpPtr, edge: usize, values: &LaneValues) -> u64 {
    match terminator.opcode(ctx) {
        Opcode::CondBr => values.lanes_where(terminator.operand(ctx, 0), edge == 0),
        _ => ALL,
    }
}

/// By block, the lanes that may ever run it.
fn lanes_by_block(ctx: &Context, cfg: &Cfg, values: &LaneValues) -> Vec<u64> {
    let mut running = vec![0; cfg.blocks.len()];
    running[0] = ALL;
    let mut grown = vec![0];
    while let Some(block) = grown.pop() {
        let terminator = cfg.blocks[block].terminator(ctx);
        for (edge, &successor) in cfg.successors[block].iter().enumerate() {
            let arriving = running[block] & taking(ctx, terminator, edge, values);
            if arriving & !running[successor] != 0 {
                running[successor] |= arriving;
                grown.push(successor);
            }
        }
    }
    running
}
