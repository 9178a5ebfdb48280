//! Joins many variables that the same kernels share into one, so that planning does not cost the
//! product of kernels and variables.

use std::collections::{BTreeMap, BTreeSet};

use wavefold_dialects::{Module, SymbolId, SymbolKind, prelude::*};

use super::outline::{Names, Outline, Viewpoint};
use super::variables::{LdsVariable, Status};
use crate::layout::{Extent, pack};
use crate::plan::Kind;
use crate::symbols::{LDS, id_of};

/// Up to this many kernels, or variables in a bundle, each variable is planned on its own.
const FEW: usize = 64;

/// Anything larger is left for the error that names it.
const LARGEST_MEMBER: u64 = 1 << 16;

/// Replaces the members of each bundle with it. Says whether there was one.
pub(super) fn join(
    ctx: &mut Context,
    module: &mut Module,
    outline: &Outline,
    variables: &mut Vec<LdsVariable>,
    names: &mut Names,
) -> bool {
    let bundles = find(module, outline, variables);
    let mut members = Names::default();
    let mut joined = Vec::new();
    for bundle in &bundles {
        let extents: Vec<Extent> = bundle.iter().map(|&it| variables[it].extent).collect();
        let packing = pack(&extents, &[]);
        for (&member, offset) in bundle.iter().zip(packing.offsets) {
            members.insert(variables[member].id, (joined.len(), offset as i64));
        }
        let align = extents.iter().map(|it| it.align).fold(1, u64::max);
        let bytes = ty::array(ctx, ty::int(ctx, 8), packing.end);
        let global = module.add_global(ctx, "wavefold.lds.bundle", bytes, LDS);
        global.set_initializer(ctx, Constant::Poison);
        global.0.set_alignment(ctx, align as u32);
        let (id, extent) = (id_of(ctx, module, global), Extent { size: packing.end, align });
        joined.push(LdsVariable {
            id,
            global,
            kind: Kind::Static,
            extent,
            status: Status::Unplaced,
        });
    }
    if !bundles.is_empty() {
        joined.extend(variables.drain(..).filter(|it| !members.contains_key(&it.id)));
        members.extend(joined.iter().enumerate().map(|(index, it)| (it.id, (index, 0))));
        (*variables, *names) = (joined, members);
    }
    !bundles.is_empty()
}

fn find(module: &Module, outline: &Outline, variables: &[LdsVariable]) -> Vec<Vec<usize>> {
    if outline.roots.len() <= FEW || variables.len() <= FEW {
        return Vec::new();
    }
    let classes = outline.reach.classes(&outline.roots);
    // For each variable that only functions name, their classes.
    let can_join = |it: &LdsVariable| {
        let is_plain = it.kind == Kind::Static && it.status == Status::Unplaced;
        (is_plain && it.extent.size.max(it.extent.align) <= LARGEST_MEMBER).then(BTreeSet::new)
    };
    let mut namers: Vec<Option<BTreeSet<usize>>> = variables.iter().map(can_join).collect();
    let mut is_shared = vec![false; variables.len()];
    for (node, &viewpoint) in outline.viewpoints.iter().enumerate() {
        for &variable in outline.reach.variables(node) {
            is_shared[variable] |= viewpoint == Viewpoint::Shared;
            if module[SymbolId::new(node)].kind != SymbolKind::Function {
                namers[variable] = None;
            } else if let Some(namers) = &mut namers[variable] {
                namers.extend((viewpoint != Viewpoint::Unreached).then_some(classes[node]));
            }
        }
    }
    let mut bundles: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (variable, namers) in namers.into_iter().enumerate() {
        if let Some(namers) = namers.filter(|_| is_shared[variable]) {
            bundles.entry(namers).or_default().push(variable);
        }
    }
    bundles.into_values().filter(|members| members.len() > FEW).collect()
}
