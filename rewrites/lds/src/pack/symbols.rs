//! Writes a placement into the module: frames, absolute addresses, and the end of dead variables.

use pliron::result::Result;
use wavefold_dialects::{ModuleInfo, SymbolId, SymbolKind, lds, prelude::*};
use wavefold_pass::ModuleScope;

use super::placement::{Placement, Site};
use crate::plan::{Address, Kind};
use crate::survey::{Status, Survey, Viewpoint};
use crate::symbols::{define_at, erase_unless_in_metadata};
use crate::used_lists;

pub(super) fn record(
    scope: &mut ModuleScope,
    survey: &Survey,
    placement: &Placement,
) -> Result<()> {
    let ModuleScope { ctx, module, .. } = scope;
    let names: Vec<SymbolId> = placement.names.keys().copied().collect();
    let is_part = |id: &SymbolId| survey.variables[placement.names[id].0].id != *id;
    let mut dead: Vec<_> = names.iter().copied().filter(is_part).collect();
    let mut placed = Vec::new();
    let keeps_symbol = kept_symbols(module, survey, placement);
    for (index, variable) in survey.variables.iter().enumerate() {
        if variable.status != Status::Unplaced {
            continue;
        }
        if keeps_symbol[index] {
            define_at(ctx, module, variable.global, placement.symbol_address(index) as u32);
            placed.extend((variable.kind == Kind::Static).then_some(variable.id));
        } else if survey.reached_by[index] == 0 {
            dead.push(variable.id);
        }
    }

    let mut has_frames = false;
    for (kernel, entry) in survey.entries.iter().enumerate() {
        if let Some(frame) = frame(module, survey, placement, kernel) {
            let op = Opcode::LdsFrame.create(ctx, Vec::new(), Vec::new());
            op.set_props(ctx, frame);
            op.deref_mut(ctx).set_loc(entry.location.clone());
            op.insert_at_back(module.body(ctx), ctx);
            has_frames = true;
        }
    }
    used_lists::update(ctx, module, &names, &placed)?;
    // An erased symbol cannot come back, and `lower-lds` will list the frames.
    if !has_frames {
        used_lists::erase_emptied(ctx, module);
    }
    erase_unless_in_metadata(ctx, module, &dead);
    Ok(())
}

/// For each variable, whether some code or initializer goes on naming its own symbol.
fn kept_symbols(module: &ModuleInfo, survey: &Survey, placement: &Placement) -> Vec<bool> {
    let mut is_kept = vec![false; survey.variables.len()];
    for (id, symbol) in module.symbols() {
        for &variable in survey.outline.reach.variables(id.index()) {
            let site = placement.site(survey.outline.viewpoints[id.index()], variable);
            is_kept[variable] |=
                symbol.kind == SymbolKind::Variable || matches!(site, Site::Symbol(_));
        }
    }
    is_kept
}

/// The frame of a kernel that has anything new.
fn frame(
    module: &ModuleInfo,
    survey: &Survey,
    placement: &Placement,
    index: usize,
) -> Option<lds::Frame> {
    let (entry, kernel) = (&survey.entries[index], &survey.problem.kernels[index]);
    let planned = &placement.plan.frames[index];
    let is_unchanged = planned.slots.is_empty() && planned.dynamic.is_none();
    if is_unchanged && (entry.stated_size.is_some() || kernel.reserved == 0) {
        return None;
    }
    let uses = || kernel.uses.iter().map(|used| used.variable);
    let dynamic = uses().filter(|&variable| survey.variables[variable].kind == Kind::Dynamic);
    let slots = (planned.slots.iter().map(|slot| slot.variable)).chain(dynamic);
    let slot_of = |it| placement.slot(module, placement.site(Viewpoint::Frame(index), it), it);
    let mut slots: Vec<lds::Slot> = slots.filter_map(slot_of).collect();
    slots.sort_by_key(|slot| slot.offset);

    let addresses = &placement.plan.addresses;
    let tabled =
        kernel.uses.iter().filter(|it| it.shared && addresses[it.variable] == Address::Table);
    let identifier = |variable: usize| module[survey.variables[variable].id].identifier.clone();
    let exposed = survey.outline.reach.has_callees(entry.id.index())
        || kernel.uses.iter().any(|used| used.shared);
    // `llc` pads up to dynamic LDS by itself only where the kernel's body names all of it.
    let size = if exposed { planned.size() } else { planned.static_size };
    Some(lds::Frame {
        kernel: module[entry.id].identifier.clone(),
        start: kernel.reserved as u32,
        size: size as u32,
        exposed,
        slots,
        id: placement.kernel_ids[index],
        table: tabled.map(|used| lds::Variable(identifier(used.variable))).collect(),
    })
}

impl Placement {
    /// A site as ops state it, if it is an offset.
    pub(super) fn slot(
        &self,
        module: &ModuleInfo,
        site: Site,
        variable: usize,
    ) -> Option<lds::Slot> {
        let Site::Slot { offset, kernel } = site else { return None };
        Some(lds::Slot {
            variable: module[self.variables[variable].id].identifier.clone(),
            offset: offset as u32,
            frame: kernel.map(|kernel| module[self.kernels[kernel]].identifier.clone()),
        })
    }
}
