//! Simpler control flow.
//!
//! Lanes meet wherever they are in the same round of each loop around them. So no step here moves a
//! convergent op into or out of a loop, joins two loops, or copies an op.

mod arguments;
mod blocks;
mod branches;
mod loops;
mod threading;
mod walk;

use pliron::{
    context::{Context, Ptr},
    linked_list::ContainsLinkedList,
    region::Region,
};
use wavefold_dialects::Cfg;
use wavefold_rewrite::{Remarks, erase_unreachable_blocks};

pub(crate) use walk::Walk;

/// Takes every step until none is left, and says whether there was one.
pub(crate) fn simplify(ctx: &mut Context, region: Ptr<Region>, remarks: &mut Remarks) -> bool {
    let mut changed = false;
    loop {
        changed |= erase_unreachable_blocks(ctx, region);
        if region.deref(ctx).get_head() == region.deref(ctx).get_tail() {
            return changed;
        }
        let cfg = Cfg::of_region(ctx, region);
        // Arguments leave the graph as it is. Each other step outdates it.
        let arguments = arguments::simplify_all(ctx, &cfg, remarks);
        let edges = blocks::simplify(ctx, &cfg, remarks) || threading::thread(ctx, &cfg, remarks);
        if !arguments && !edges {
            return changed;
        }
        changed = true;
    }
}
