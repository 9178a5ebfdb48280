//! How values flow through the regions of a DSL's `if` or `for`.

use pliron::{
    builtin::op_interfaces::RegionBranchOpInterface, linked_list::ContainsLinkedList, op::op_cast,
    operation::Operation,
};
use wavefold_dialects::{
    interfaces::{Control, control_of},
    prelude::*,
};

/// The regions of one op. Lanes run them in step, and meet again after the op.
pub(super) struct Flow {
    /// The one block of each region.
    pub blocks: Vec<BlockPtr>,
    /// Each value, with a block argument or a result of the op that is divergent if it is.
    pub steps: Vec<(Value, Value)>,
}

impl Flow {
    /// `None` unless the op says how it runs its regions, and each has one block.
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        let this = op.deref(ctx);
        if this.num_regions() == 0 {
            return None;
        }
        let mut blocks = Vec::new();
        for region in this.regions().map(|region| region.deref(ctx)) {
            (region.get_head() == region.get_tail()).then(|| blocks.extend(region.get_head()))?;
        }
        let results: Vec<_> = this.results().collect();
        let steps = match control_of(ctx, op) {
            Some(control) => of_control(ctx, control, &blocks, &results)?,
            None => of_edges(ctx, op)?,
        };
        Some(Self { blocks, steps })
    }
}

fn pairs(from: Vec<Value>, to: &[Value]) -> impl Iterator<Item = (Value, Value)> {
    from.into_iter().zip(to.iter().copied())
}

fn each_to_each(from: &[Value], to: &[Value]) -> Vec<(Value, Value)> {
    from.iter().flat_map(|from| to.iter().map(|to| (*from, *to))).collect()
}

fn of_control(
    ctx: &Context,
    control: Control,
    blocks: &[BlockPtr],
    results: &[Value],
) -> Option<Vec<(Value, Value)>> {
    let yielded = |block: &BlockPtr| {
        block.deref(ctx).get_tail().map(|last| last.operands(ctx)).unwrap_or_default()
    };
    match control {
        Control::If { condition } => {
            let arms = blocks.iter().flat_map(|arm| pairs(yielded(arm), results));
            Some(arms.chain(each_to_each(&[condition], results)).collect())
        }
        Control::For { start, end, step, initial, .. } => {
            let body = blocks.first()?;
            let arguments = body.arguments(ctx);
            let (counter, carried) = arguments.split_first()?;
            // The bound decides only in which round a lane leaves.
            let mut steps = each_to_each(&[start, end, step], results);
            steps.extend([(start, *counter), (step, *counter)]);
            steps.extend(pairs(initial, carried).chain(pairs(yielded(body), carried)));
            steps.extend(pairs(carried.to_vec(), results));
            Some(steps)
        }
    }
}

/// pliron's edges do not say what a read decides, so it may decide every value that is received.
fn of_edges(ctx: &Context, op: OpPtr) -> Option<Vec<(Value, Value)>> {
    let op = Operation::get_op_dyn(op, ctx);
    let edges = op_cast::<dyn RegionBranchOpInterface>(&*op)?.region_edges(ctx);
    let flows = edges.iter().flat_map(|edge| &edge.flows);
    let mut steps: Vec<_> = flows.map(|(operand, to)| (operand.get_def(ctx), *to)).collect();
    let reads: Vec<_> =
        edges.iter().flat_map(|edge| &edge.reads).map(|read| read.get_def(ctx)).collect();
    let receivers: Vec<_> = steps.iter().map(|step| step.1).collect();
    steps.extend(each_to_each(&reads, &receivers));
    Some(steps)
}
