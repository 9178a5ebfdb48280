//! A plan, in the form that function steps ask their questions of.

use wavefold_dialects::{Md, ModuleInfo, SymbolId};

use crate::colors;
use crate::plan::{Address, Kind, Plan};
use crate::survey::{Names, Survey, Viewpoint};
use crate::symbols::{alignment_at, barrier_address};

/// Variables share alias scopes beyond this many, which keeps `!noalias` lists short.
const MOST_SCOPES: u32 = 32;

/// Where one function finds one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    /// At its own symbol, which has an absolute address.
    Symbol(u64),
    /// At an offset that holds for one kernel, or else for all that get here.
    Slot {
        offset: u64,
        kernel: Option<usize>,
    },
    Table,
}

/// The `!alias.scope` and `!noalias` lists for the accesses to one variable.
pub(super) struct Scopes {
    pub own: Md,
    pub others: Md,
}

pub(super) struct PlacedVariable {
    pub id: SymbolId,
    pub kind: Kind,
    declared_align: u64,
    /// The offsets that it has in all frames, or-ed together.
    offset_bits: u64,
    scopes: Option<usize>,
}

pub(super) struct Placement {
    pub plan: Plan,
    pub variables: Vec<PlacedVariable>,
    pub kernels: Vec<SymbolId>,
    /// For each kernel, its id if it needs one.
    pub kernel_ids: Vec<Option<u32>>,
    pub names: Names,
    /// For each symbol, if it names a variable.
    viewpoints: Vec<Option<Viewpoint>>,
    leads_to_lookup: Vec<bool>,
    scopes: Vec<Scopes>,
}

impl Placement {
    pub fn new(module: &mut ModuleInfo, survey: &Survey, plan: Plan) -> Self {
        let (graph, problem) = (&survey.outline.reach, &survey.problem);
        let mut variables: Vec<_> = (survey.variables.iter())
            .map(|it| PlacedVariable {
                id: it.id,
                kind: it.kind,
                declared_align: it.extent.align,
                offset_bits: 0,
                scopes: None,
            })
            .collect();
        for (kernel, frame) in problem.kernels.iter().zip(&plan.frames) {
            for used in &kernel.uses {
                let offset = frame.offset_of(used.variable).unwrap_or(frame.size());
                variables[used.variable].offset_bits |= offset;
            }
        }
        let leads_to_lookup = graph.leading_to(|node| {
            let is_tabled = |&variable: &usize| plan.addresses[variable] == Address::Table;
            survey.outline.viewpoints[node] == Viewpoint::Shared
                && graph.variables(node).iter().any(is_tabled)
        });
        let kernels: Vec<SymbolId> = survey.entries.iter().map(|entry| entry.id).collect();
        let mut unused_ids = 0..;
        let id_of =
            |id: &SymbolId| leads_to_lookup[id.index()].then(|| unused_ids.next()).flatten();
        let names_any = |node: usize| !graph.variables(node).is_empty();
        Self {
            scopes: assign_scopes(module, survey, &mut variables),
            kernel_ids: kernels.iter().map(id_of).collect(),
            names: survey.names.clone(),
            viewpoints: (survey.outline.viewpoints.iter().enumerate())
                .map(|(node, &viewpoint)| names_any(node).then_some(viewpoint))
                .collect(),
            plan,
            variables,
            kernels,
            leads_to_lookup,
        }
    }

    /// The viewpoint of a function that names a variable.
    pub fn viewpoint(&self, function: SymbolId) -> Option<Viewpoint> {
        self.viewpoints.get(function.index()).copied().flatten()
    }

    pub fn needs_kernel_id(&self, function: SymbolId) -> bool {
        self.leads_to_lookup.get(function.index()) == Some(&true)
    }

    /// The address that a variable's own symbol gets, if it is kept. Where no kernel's code uses
    /// that symbol, any address will do.
    pub fn symbol_address(&self, variable: usize) -> u64 {
        match (self.plan.addresses[variable], self.variables[variable].kind) {
            (Address::Fixed(number), Kind::Barrier) => barrier_address(number),
            (_, Kind::Barrier) => barrier_address(1),
            (Address::Fixed(offset), _) => offset,
            _ => 0,
        }
    }

    pub fn site(&self, viewpoint: Viewpoint, variable: usize) -> Site {
        let (kind, address) = (self.variables[variable].kind, self.plan.addresses[variable]);
        let symbol = Site::Symbol(self.symbol_address(variable));
        let shared = |offset| Site::Slot { offset, kernel: None };
        match viewpoint {
            _ if kind == Kind::Barrier => symbol,
            Viewpoint::Unreached => symbol,
            Viewpoint::Shared => match address {
                Address::Fixed(offset) if kind == Kind::Dynamic => shared(offset),
                Address::Fixed(_) | Address::Unshared => symbol,
                Address::Module(offset) => shared(offset),
                Address::Kernel { kernel, offset } => Site::Slot { offset, kernel: Some(kernel) },
                Address::Table => Site::Table,
            },
            Viewpoint::Frame(kernel) => {
                let frame = &self.plan.frames[kernel];
                let offset = frame.offset_of(variable).unwrap_or(frame.size());
                match address {
                    Address::Fixed(fixed) if kind == Kind::Static && fixed == offset => symbol,
                    Address::Module(_) if frame.has_block => shared(offset),
                    _ => Site::Slot { offset, kernel: Some(kernel) },
                }
            }
        }
    }

    /// The alignment that a variable is known to have at `site`.
    pub fn alignment(&self, site: Site, variable: usize) -> u64 {
        let variable = &self.variables[variable];
        let (Site::Symbol(offset) | Site::Slot { offset, .. }) = site else {
            return alignment_at(variable.offset_bits, variable.declared_align);
        };
        alignment_at(offset, variable.declared_align)
    }

    pub fn has_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub fn scopes(&self, variable: usize) -> Option<&Scopes> {
        Some(&self.scopes[self.variables[variable].scopes?])
    }
}

/// Makes alias scopes that keep apart what is about to become one struct.
///
/// A variable has one scope in the whole module, so the scopes hold after any inlining. Variables
/// that no kernel has together can share one. All dynamic variables are one object.
fn assign_scopes(
    module: &mut ModuleInfo,
    survey: &Survey,
    variables: &mut [PlacedVariable],
) -> Vec<Scopes> {
    let kernels = &survey.problem.kernels;
    let dynamic = variables.len();
    let object_of = |variables: &[PlacedVariable], index: usize| match variables[index].kind {
        Kind::Dynamic => dynamic,
        _ => index,
    };
    let mut kernels_of = vec![Vec::new(); dynamic + 1];
    for (index, kernel) in kernels.iter().enumerate() {
        let uses = kernel.uses.iter().filter(|it| variables[it.variable].kind != Kind::Barrier);
        let mut objects: Vec<usize> = uses.map(|it| object_of(variables, it.variable)).collect();
        objects.sort_unstable();
        objects.dedup();
        if objects.len() > 1 {
            objects.into_iter().for_each(|object| kernels_of[object].push(index));
        }
    }
    let colors = colors::first_fit(&kernels_of, kernels.len());
    let mut count = 0;
    for index in 0..variables.len() {
        let object = object_of(variables, index);
        if !kernels_of[object].is_empty() {
            let color = (colors[object] % MOST_SCOPES) as usize;
            variables[index].scopes = Some(color);
            count = count.max(color + 1);
        }
    }
    if count == 0 {
        return Vec::new();
    }
    let metadata = &mut module.metadata;
    let domain = metadata.add_distinct(vec![Md::String("lds".into())]);
    let all: Vec<Md> = (0..count).map(|_| metadata.add_distinct(vec![domain.clone()])).collect();
    let lists = |scope: &Md| Scopes {
        own: metadata.add(vec![scope.clone()]),
        others: metadata.add(all.iter().filter(|&other| other != scope).cloned().collect()),
    };
    all.iter().map(lists).collect()
}
