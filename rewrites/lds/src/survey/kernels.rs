//! The functions that own a frame, and what each reaches.

use pliron::{location::Location, result::Result};
use wavefold_dialects::{Convention, SymbolId, prelude::*};
use wavefold_pass::{Facts, ModuleScope};
use wavefold_target::Target;

use super::variables::{LdsVariable, Status};
use crate::plan::{BARRIER_BYTES, Kernel, Kind, NAMED_BARRIERS, Use};
use crate::symbols::{KERNEL_ID, LDS_SIZE, barrier_number};

/// A kernel or a graphics entry point.
pub(crate) struct Entry {
    pub id: SymbolId,
    pub location: Location,
    pub can_have_id: bool,
    /// The size that its attribute states.
    pub stated_size: Option<u64>,
    /// An earlier lowering started dynamic LDS where its frame ends, so the frame cannot grow.
    pub is_sealed: bool,
    /// Every variable that it reaches, whatever its status.
    pub reached: Vec<usize>,
}

/// Reads a kernel that has these `uses`, of which it claims those that are unplaced.
pub(super) fn read_kernel(
    scope: &mut ModuleScope,
    id: SymbolId,
    mut uses: Vec<Use>,
    variables: &[LdsVariable],
    as_llvm: bool,
) -> Result<(Entry, Kernel)> {
    let (mut entry, facts) = read_entry(scope, id)?;
    entry.reached = uses.iter().map(|used| used.variable).collect();
    let (placed_end, taken_barriers) = placed_already(&mut entry, variables);
    uses.retain(|used| variables[used.variable].status == Status::Unplaced);
    let placed_end = if as_llvm && uses.is_empty() { 0 } else { placed_end };
    let kernel = Kernel {
        target: facts.target,
        group_size: facts.max_group_size,
        limit: limit(facts.target, as_llvm).into(),
        reserved: entry.stated_size.unwrap_or(placed_end),
        taken_barriers,
        uses,
    };
    Ok((entry, kernel))
}

/// The end of the bytes, and the set of barrier numbers, that `entry` reaches and that are taken.
fn placed_already(entry: &mut Entry, variables: &[LdsVariable]) -> (u64, u32) {
    let (mut end, mut barriers) = (0u64, 0);
    for variable in entry.reached.iter().map(|&index| &variables[index]) {
        let Status::Placed(address) = variable.status else { continue };
        let (address, size) = (u64::from(address), variable.extent.size);
        if variable.kind == Kind::Barrier {
            let first = barrier_number(address);
            let numbers = first..(first + size / BARRIER_BYTES).min(NAMED_BARRIERS + 1);
            barriers = numbers.fold(barriers, |set, number| set | 1 << number);
        } else {
            end = end.max(address.saturating_add(size));
            entry.is_sealed |= variable.kind == Kind::Dynamic;
        }
    }
    (end, barriers)
}

fn read_entry(scope: &mut ModuleScope, id: SymbolId) -> Result<(Entry, Facts)> {
    let settings = scope.settings;
    scope.module.inspect(scope.ctx, id, false, |ctx, module, function| {
        let facts = Facts::of(ctx, function, module, settings)?;
        let stated = function.attribute(ctx, LDS_SIZE).unwrap_or_default();
        let (least, most) = stated.split_once(',').unwrap_or((&stated, ""));
        let has_id = function.0.metadata(ctx, KERNEL_ID).is_some();
        let entry = Entry {
            id,
            location: function.0.location(ctx),
            can_have_id: facts.convention == Convention::Kernel && !has_id,
            stated_size: least.parse().ok(),
            is_sealed: !least.is_empty() && least == most,
            reached: Vec::new(),
        };
        Ok((entry, facts))
    })?
}

/// `opt` lowers LDS before a chip is chosen, so its strategies refuse only what fits on none.
fn limit(target: Target, as_llvm: bool) -> u32 {
    match as_llvm && target.name() == Target::generic().name() {
        true => Target::all().map(|chip| chip.lds_bytes()).fold(0, u32::max),
        false => target.lds_bytes(),
    }
}
