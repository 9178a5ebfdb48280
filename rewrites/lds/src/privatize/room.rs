//! How much LDS a kernel can take on without losing a workgroup.

use pliron::result::Result;
use rustc_hash::FxHashMap;
use wavefold_dialects::{SymbolId, prelude::*};
use wavefold_pass::{Facts, ModuleScope};
use wavefold_rewrite::{Match, require};

use crate::options::{PackOptions, Strategy};
use crate::plan::{Kind, plan};
use crate::survey::Survey;
use crate::symbols::{LDS, WIDEST_ACCESS};

/// A kernel that does not fix its workgroup's size must keep its occupancy from this size up.
const USUAL_GROUP: u32 = 256;

#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The bytes that the kernel has.
    had: u64,
    added: u64,
}

impl Room {
    /// Takes `bytes`, and the padding that they may need.
    pub fn take(&mut self, facts: &Facts, bytes: u64) -> Match<()> {
        let start = self.had.next_multiple_of(WIDEST_ACCESS) + self.added;
        let added = bytes.next_multiple_of(WIDEST_ACCESS);
        let fit = |size: u64, lanes| {
            facts.target.workgroups_per_cu(size.try_into().unwrap_or(u32::MAX), lanes)
        };
        let most = facts.max_group_size;
        let least = if facts.group_size.is_some() { most } else { most.min(USUAL_GROUP) };
        for lanes in (least..most).step_by(facts.target.wave_size() as usize).chain([most]) {
            let (before, after) = (fit(self.had, lanes), fit(start + added, lanes));
            if after < before.max(1) {
                return Err(format!(
                    "{bytes} more bytes of LDS would take the workgroups of {lanes} lanes on a compute \
                     unit from {before} to {after}"
                )
                .into());
            }
        }
        self.added += added;
        Ok(())
    }
}

/// The room of each kernel, or why it has none.
pub(super) fn of_kernels(scope: &mut ModuleScope) -> Result<FxHashMap<SymbolId, Match<Room>>> {
    let survey = Survey::of(scope, PackOptions::default(), false)?;
    // A frame may grow up to what `hybrid` takes.
    let plans = [Strategy::Fixed, Strategy::Hybrid]
        .map(|strategy| plan(&survey.problem, PackOptions { strategy, ..PackOptions::default() }));
    let mut rooms = FxHashMap::default();
    for (index, entry) in survey.entries.iter().enumerate() {
        let room = |ctx: &Context, _: &_, kernel: Function| {
            let is_lds = |it: &Value| it.get_type(ctx).address_space(ctx) == Some(LDS);
            let is_dynamic = entry.is_sealed
                || entry.reached.iter().any(|&it| survey.variables[it].kind == Kind::Dynamic)
                || kernel.parameters(ctx).iter().any(is_lds);
            require!(!is_dynamic, "the kernel has dynamic LDS, so its occupancy is not known");
            let sizes = plans.iter().flatten().map(|plan| plan.frames[index].size());
            Ok(Room { had: sizes.max().ok_or("the module's LDS has no layout")?, added: 0 })
        };
        rooms.insert(entry.id, scope.module.inspect(scope.ctx, entry.id, true, room)?);
    }
    Ok(rooms)
}
