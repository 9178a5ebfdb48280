//! Cuts a lowered module into parts that `llc` can compile side by side.
//!
//! Once LDS is placed, a kernel's code and resources depend only on what it names. So a part holds
//! whole kernels, with copies of what may be copied. Whatever exists only once ties its users to
//! one part.

use std::cmp::Reverse;

use wavefold_analysis::{CallGraph, is_used_list};
use wavefold_dialects::{ModuleInfo, Symbol, SymbolId, SymbolKind};
use wavefold_ll::{Sharing, Source};

/// What `llc` spends on any function, in lines of IR.
const FUNCTION_WEIGHT: usize = 30;
/// What it spends on starting. With the square root of a module's weight in these as the number
/// of parts, large modules can use many cores, and few cores lose ever less.
const START_WEIGHT: usize = 500;
const MOST_PARTS: usize = 64;

/// Some symbols, and all that they name.
#[derive(Clone)]
struct Part {
    has: Vec<bool>,
    weight: usize,
}

struct Graph<'a> {
    info: &'a ModuleInfo,
    weights: Vec<usize>,
}

impl Graph<'_> {
    fn empty_part(&self) -> Part {
        Part { has: vec![false; self.weights.len()], weight: 0 }
    }

    /// Adds symbols with what they name, and returns the weight that is new to the part.
    fn add(&self, part: &mut Part, symbols: &[SymbolId]) -> usize {
        let (mut due, before) = (symbols.to_vec(), part.weight);
        while let Some(id) = due.pop() {
            if !std::mem::replace(&mut part.has[id.index()], true) {
                part.weight += self.weights[id.index()];
                due.extend(named_by(&self.info[id]));
            }
        }
        part.weight - before
    }

    /// Gives each unit, heaviest first, to the lightest part.
    fn deal(&self, units: &[Vec<SymbolId>], count: usize) -> Vec<Part> {
        let mut parts = vec![self.empty_part(); count];
        for unit in units {
            self.add(parts.iter_mut().min_by_key(|part| part.weight).expect("a part"), unit);
        }
        parts.retain(|part| part.has.contains(&true));
        parts.sort_by_key(|part| Reverse(part.weight));
        parts
    }
}

fn named_by(symbol: &Symbol) -> impl Iterator<Item = SymbolId> {
    symbol.references.calls.iter().chain(&symbol.references.addresses).copied()
}

fn is_body(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Function && symbol.is_definition
}

fn is_callable(symbol: &Symbol) -> bool {
    is_body(symbol) && !symbol.convention.is_entry()
}

fn has_prefix(symbol: &Symbol, prefix: &str) -> bool {
    symbol.name.as_text().is_some_and(|name| name.starts_with(prefix))
}

/// Whether `llc` has something to do for this symbol that needs the whole module.
fn needs_whole(info: &ModuleInfo, symbol: &Symbol, lds_is_placed: bool) -> bool {
    let mut named = named_by(symbol).map(|id| &info[id]);
    if is_used_list(symbol) {
        // Parts drop these lists. A local member may be named by assembly, where we cannot see it.
        named.any(|it| it.is_local && !it.is_lds_variable() && !has_prefix(it, "llvm.amdgcn."))
    } else {
        has_prefix(symbol, "llvm.global_")
            || !lds_is_placed && is_callable(symbol) && named.any(Symbol::is_lds_variable)
    }
}

/// The sets of symbols that must stand in one part, and in no other.
fn tied_sets(source: &Source, info: &ModuleInfo, symbols: &[SymbolId]) -> Vec<Vec<SymbolId>> {
    let calls = CallGraph::new(info);
    let mut users = vec![Vec::new(); info.symbol_count()];
    for &id in symbols {
        named_by(&info[id]).for_each(|named| users[named.index()].push(id));
    }
    // For a call that it cannot follow, `llc` reserves what the greediest function of the module needs.
    let is_open = |id: SymbolId| {
        is_body(&info[id])
            && (calls.calls_unknown(id)
                || calls.callees(id).iter().any(|&it| !info[it].is_definition))
    };
    let mut open: Vec<_> = symbols.iter().copied().filter(|&id| is_open(id)).collect();
    if !open.is_empty() {
        open.extend(symbols.iter().filter(|&&id| is_callable(&info[id])));
    }

    // What names a symbol that exists once cannot be copied either.
    let is_pinned = |id: &SymbolId| source.sharing(info, *id) == Sharing::Pinned;
    let escaped = calls.escaped().iter().filter(|&&id| info[id].is_definition);
    let mut due: Vec<_> =
        symbols.iter().filter(|id| is_pinned(id)).chain(escaped).chain(&open).collect();
    let mut is_tied = vec![false; users.len()];
    while let Some(id) = due.pop() {
        if !std::mem::replace(&mut is_tied[id.index()], true) {
            due.extend(&users[id.index()]);
        }
    }

    let mut sets = Vec::new();
    for mut due in [open].into_iter().chain(symbols.iter().map(|&id| vec![id])) {
        let mut set = Vec::new();
        while let Some(id) = due.pop() {
            if std::mem::take(&mut is_tied[id.index()]) {
                set.push(id);
                due.extend(named_by(&info[id]).chain(users[id.index()].iter().copied()));
            }
        }
        sets.extend(Some(set).filter(|set| !set.is_empty()));
    }
    sets
}

/// The text of each part, heaviest first; none if the module stays whole. They depend on the module alone.
pub(super) fn cut(source: &Source, info: &ModuleInfo, lds_is_placed: bool) -> Vec<Vec<u8>> {
    let weight = |(id, symbol): (SymbolId, &Symbol)| match is_body(symbol) {
        true => {
            let lines = source.bytes()[source.span(id)].split(|byte| *byte == b'\n');
            FUNCTION_WEIGHT + lines.filter(|line| !line.starts_with(b"    #dbg")).count()
        }
        false => 0,
    };
    let graph = Graph { info, weights: info.symbols().map(weight).collect() };
    let total: usize = graph.weights.iter().sum();
    let mut count = 1 << (total / START_WEIGHT).isqrt().clamp(1, MOST_PARTS).ilog2();
    if count == 1
        || !source.has_excerpts(info)
        || info.symbols().any(|(_, symbol)| needs_whole(info, symbol, lds_is_placed))
    {
        return Vec::new();
    }

    // Each unit is credited with what no earlier one has brought. What none names is a unit too.
    let symbols: Vec<_> = info.symbols().filter(|it| !is_used_list(it.1)).map(|it| it.0).collect();
    let rest = symbols.iter().filter(|&&id| info[id].is_definition).map(|&id| vec![id]);
    let (mut covered, mut units) = (graph.empty_part(), Vec::new());
    for unit in tied_sets(source, info, &symbols).into_iter().chain(rest) {
        if !covered.has[unit[0].index()] {
            units.push((graph.add(&mut covered, &unit), unit));
        }
    }
    units.sort_by_key(|(weight, _)| Reverse(*weight));
    let units: Vec<_> = units.into_iter().map(|(_, unit)| unit).collect();

    // Copies are compiled again in each part, which must not eat the gain.
    let parts = loop {
        let parts = graph.deal(&units, count);
        if 4 * parts.iter().map(|part| part.weight).sum::<usize>() <= 5 * total {
            break parts;
        }
        count /= 2;
    };
    if 10 * parts[0].weight > 9 * total {
        return Vec::new();
    }
    let text = |(place, part): (usize, &Part)| {
        let members: Vec<_> = symbols.iter().copied().filter(|id| part.has[id.index()]).collect();
        source.excerpt(info, &members, |id| {
            parts[..place].iter().any(|earlier| earlier.has[id.index()])
                && source.sharing(info, id) == Sharing::Lent
        })
    };
    parts.iter().enumerate().map(text).collect()
}
