//! Says what each kernel's LDS holds, and why.

use rustc_hash::FxHashMap;
use wavefold_dialects::{ModuleInfo, SymbolId, prelude::*};
use wavefold_pass::ModuleScope;
use wavefold_rewrite::{Miss, Outcome};

use super::placement::{Placement, Site};
use crate::options::{Budget, PackOptions, Strategy};
use crate::plan::{Address, BARRIER_BYTES, Kind};
use crate::reach::Path;
use crate::report::{Addressing, BarrierReport, CallPath, KernelReport, LdsReport, VariableReport};
use crate::survey::{Entry, Status, Survey, Viewpoint};
use crate::symbols::{PRIVATE_COPY_PREFIX, barrier_number};

pub(super) const NAME: &str = "pack-lds";

/// The ways from one kernel to its variables.
pub(super) struct Paths<'a> {
    module: &'a ModuleInfo,
    paths: FxHashMap<usize, Path>,
    unknown_callee: usize,
}

impl<'a> Paths<'a> {
    /// Those of each of `kernels`.
    pub fn of(module: &'a ModuleInfo, survey: &Survey, kernels: &[Entry]) -> Vec<Self> {
        let kernels: Vec<usize> = kernels.iter().map(|entry| entry.id.index()).collect();
        let unknown_callee = survey.outline.unknown_callee();
        let paths = survey.outline.reach.paths(&kernels).into_iter();
        paths.map(|paths| Self { module, paths, unknown_callee }).collect()
    }

    pub fn to(&self, variable: usize) -> Option<CallPath> {
        let path = self.paths.get(&variable)?;
        let name = |&node: &usize| {
            (node != self.unknown_callee).then(|| self.module[SymbolId::new(node)].name.plain())
        };
        Some(CallPath { steps: path.nodes().iter().map(name).collect(), omitted: path.omitted() })
    }
}

pub(super) fn report(module: &ModuleInfo, survey: &Survey, placement: &Placement) -> LdsReport {
    let paths = Paths::of(module, survey, &survey.entries).into_iter().enumerate();
    let kernels =
        paths.map(|(index, paths)| kernel_report(module, survey, placement, index, &paths));
    LdsReport { kernels: kernels.collect() }
}

fn kernel_report(
    module: &ModuleInfo,
    survey: &Survey,
    placement: &Placement,
    index: usize,
    paths: &Paths,
) -> KernelReport {
    let (kernel, frame) = (&survey.problem.kernels[index], &placement.plan.frames[index]);
    let of_kind = |kind: Kind| {
        let variables = kernel.uses.iter().map(|used| used.variable);
        variables.filter(move |&variable| survey.variables[variable].kind == kind)
    };
    let mut end = kernel.reserved;
    let mut describe = |variable: usize, offset: u64| {
        let described = &survey.problem.variables[variable];
        VariableReport {
            name: described.name.clone(),
            offset,
            size: described.extent.size,
            align: described.extent.align,
            padding_before: offset - std::mem::replace(&mut end, offset + described.extent.size),
            addressing: addressing(survey, placement, index, variable),
            path: paths.to(variable),
        }
    };
    let mut slots = frame.slots.clone();
    slots.sort_by_key(|slot| slot.offset);
    let variables: Vec<_> = slots.iter().map(|it| describe(it.variable, it.offset)).collect();
    let dynamic: Vec<_> = of_kind(Kind::Dynamic).map(|it| describe(it, frame.size())).collect();
    let barrier = |variable: usize| BarrierReport {
        name: survey.problem.variables[variable].name.clone(),
        number: barrier_number(placement.symbol_address(variable)),
        count: survey.variables[variable].extent.size / BARRIER_BYTES,
        path: paths.to(variable),
    };
    let size = frame.size();
    let copies = variables.iter().filter(|it| it.name.starts_with(PRIVATE_COPY_PREFIX));
    KernelReport {
        name: module[survey.entries[index].id].name.plain(),
        chip: kernel.target.name().into(),
        size,
        padding: variables.iter().chain(&dynamic).map(|it| it.padding_before).sum(),
        reserved: kernel.reserved,
        per_workgroup: copies.map(|it| it.size).reduce(u64::saturating_add),
        allocated: size.next_multiple_of(kernel.target.lds_granule().into()),
        limit: kernel.limit,
        group_size: kernel.group_size,
        workgroups_per_cu: kernel.target.workgroups_per_cu(size as u32, kernel.group_size),
        kernel_id: placement.kernel_ids[index],
        variables,
        dynamic,
        barriers: of_kind(Kind::Barrier).map(barrier).collect(),
    }
}

fn addressing(
    survey: &Survey,
    placement: &Placement,
    kernel: usize,
    variable: usize,
) -> Addressing {
    let uses = &survey.problem.kernels[kernel].uses;
    let found = uses.binary_search_by_key(&variable, |used| used.variable);
    let is_shared = found.is_ok_and(|index| uses[index].shared);
    match (placement.plan.addresses[variable], placement.site(Viewpoint::Frame(kernel), variable)) {
        (Address::Table, _) if is_shared => Addressing::Table,
        (Address::Fixed(_), _) if is_shared => Addressing::Fixed,
        (_, Site::Symbol(_)) => Addressing::Fixed,
        (_, Site::Slot { kernel: None, .. }) => Addressing::Module,
        _ => Addressing::Kernel,
    }
}

/// Notes each variable that needs a table under `fixed`, or that only uncalled functions use.
pub(super) fn remarks(
    scope: &mut ModuleScope,
    survey: &Survey,
    placement: &Placement,
    options: PackOptions,
) {
    let mut is_named = vec![false; survey.variables.len()];
    for &variable in
        (0..survey.outline.viewpoints.len()).flat_map(|node| survey.outline.reach.variables(node))
    {
        is_named[variable] = true;
    }
    for (index, variable) in survey.variables.iter().enumerate() {
        let (name, op) = (&scope.module[variable.id].name, variable.global.0);
        if options.strategy == Strategy::Fixed && placement.plan.addresses[index] == Address::Table
        {
            let (cost, help) = match options.budget {
                Budget::Granule => ("another granule", "try `budget=occupancy` or `tables=false`"),
                Budget::Occupancy => ("occupancy", "`tables=false` pays that price"),
            };
            let reason = format!(
                "helpers look @{name} up in a table: every fixed address tried costs a kernel {cost}"
            );
            scope.remarks.add(
                scope.ctx,
                op,
                Outcome::Missed,
                NAME,
                Miss::new(reason).with_help(help),
            );
        }
        if variable.status == Status::Unplaced && is_named[index] && survey.reached_by[index] == 0 {
            let message = format!(
                "@{name} takes no LDS, since no kernel of this module reaches it; \
                 link kernels in before lowering"
            );
            scope.remarks.note(op.location(scope.ctx), NAME, message);
        }
    }
}
