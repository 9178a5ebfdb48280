//! The forest of a function's cycles, irreducible ones included.

use std::ops::Range;

use wavefold_dialects::{Adjacency, Cfg};
use wavefold_pass::{Analysis, FunctionScope};

/// One cycle of a [`Cycles`]. A cycle's id is lower than those of the cycles inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(pub(crate) usize);

#[derive(Clone, Debug)]
struct Cycle {
    header: usize,
    parent: Option<CycleId>,
    depth: usize,
    reducible: bool,
    places: Range<usize>,
}

/// The cycles of a function, by the block numbers of its [`Cfg`].
///
/// A cycle is a largest strongly connected set of blocks. Its header is the entry that a
/// depth-first search meets first, and its children are the cycles that remain without the header.
/// Building the forest takes time near linear in the edges, however deep it is.
#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: Vec<Cycle>,
    innermost: Vec<Option<CycleId>>,
    /// The reachable blocks. Only an edge to the header of a cycle around it leads backwards.
    /// Each cycle's blocks stand together, and are followed by one empty place.
    order: Vec<Option<usize>>,
    places: Vec<Option<usize>>,
}

impl Analysis for Cycles {
    fn compute(scope: &FunctionScope) -> Self {
        Self::new(&scope.analysis())
    }
}

impl Cycles {
    /// Finds the cycles among the reachable blocks.
    pub fn new(cfg: &Cfg) -> Self {
        let search = Search::new(&cfg.successors);
        let nesting = Nesting::new(&search);
        let count = cfg.blocks.len();
        let mut this = Self {
            cycles: Vec::new(),
            innermost: vec![None; count],
            order: vec![
                None;
                nesting
                    .sizes
                    .iter()
                    .zip(&nesting.headers)
                    .filter(|pair| pair.1.is_none())
                    .map(|pair| pair.0)
                    .sum()
            ],
            places: vec![None; count],
        };
        // The next free place at the top level, then in each cycle.
        let mut free = vec![0];
        for &block in search.postorder.iter().rev() {
            let parent = nesting.headers[block].and_then(|header| this.innermost[header]);
            let free_in_parent = &mut free[parent.map_or(0, |cycle| cycle.0 + 1)];
            let places = *free_in_parent..*free_in_parent + nesting.sizes[block];
            *free_in_parent = places.end;
            this.order[places.start] = Some(block);
            this.places[block] = Some(places.start);
            this.innermost[block] = parent;
            if !search.latches[block].is_empty() {
                free.push(places.start + 1);
                this.innermost[block] = Some(CycleId(this.cycles.len()));
                let depth = parent.map_or(1, |parent| this.depth(parent) + 1);
                let reducible = nesting.reducible[block];
                this.cycles.push(Cycle { header: block, parent, depth, reducible, places });
            }
        }
        this
    }

    /// Every cycle, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = CycleId> + ExactSizeIterator + use<> {
        (0..self.cycles.len()).map(CycleId)
    }

    /// The innermost cycle that holds a block.
    pub fn innermost(&self, block: usize) -> Option<CycleId> {
        self.innermost[block]
    }

    /// The cycle just around this one.
    pub fn parent(&self, cycle: CycleId) -> Option<CycleId> {
        self.cycles[cycle.0].parent
    }

    /// The header. In a reducible cycle it is the only entry, and dominates every block.
    pub fn header(&self, cycle: CycleId) -> usize {
        self.cycles[cycle.0].header
    }

    /// 1 for an outermost cycle.
    pub fn depth(&self, cycle: CycleId) -> usize {
        self.cycles[cycle.0].depth
    }

    /// Whether the cycle has one entry, and so is a natural loop.
    pub fn is_reducible(&self, cycle: CycleId) -> bool {
        self.cycles[cycle.0].reducible
    }

    /// Whether a block is in the cycle, or in one inside it. Takes constant time.
    pub fn contains(&self, cycle: CycleId, block: usize) -> bool {
        self.places[block].is_some_and(|place| self.span(cycle).contains(&place))
    }

    /// The blocks of the cycle and of those inside it: the header, then each after its dominators.
    pub fn blocks(&self, cycle: CycleId) -> impl Iterator<Item = usize> {
        self.order[self.span(cycle)].iter().flatten().copied()
    }

    /// The reachable blocks in an order that keeps each cycle together, with a gap at its end.
    pub(crate) fn order(&self) -> &[Option<usize>] {
        &self.order
    }

    /// Where a reachable block stands in [`Self::order`].
    pub(crate) fn place(&self, block: usize) -> Option<usize> {
        self.places[block]
    }

    /// Where a cycle stands in [`Self::order`], with its gap.
    pub(crate) fn span(&self, cycle: CycleId) -> Range<usize> {
        self.cycles[cycle.0].places.clone()
    }
}

/// A depth-first search that sorts the edges.
struct Search {
    preorder: Vec<usize>,
    postorder: Vec<usize>,
    /// By block: the descendants that have an edge to it.
    latches: Adjacency,
    /// By block: the other edges, whose ends have it as their nearest common ancestor.
    edges_below: Vec<Vec<(usize, usize)>>,
}

impl Search {
    fn new(successors: &Adjacency) -> Self {
        let count = successors.len();
        let mut search = Self {
            preorder: vec![0],
            postorder: Vec::new(),
            latches: vec![Default::default(); count],
            edges_below: vec![Vec::new(); count],
        };
        let mut numbers = vec![None; count];
        numbers[0] = Some(0);
        // Taking the last successor first picks the same headers as LLVM.
        let mut stack = vec![(0, successors[0].iter().rev())];
        while let Some((from, rest)) = stack.last_mut() {
            let from = *from;
            let Some(&to) = rest.next() else {
                search.postorder.push(from);
                stack.pop();
                continue;
            };
            if numbers[to].is_none() {
                numbers[to] = Some(search.preorder.len());
                search.preorder.push(to);
                search.edges_below[from].push((from, to));
                stack.push((to, successors[to].iter().rev()));
                continue;
            }
            let ancestor =
                stack[stack.partition_point(|open| numbers[open.0] <= numbers[to]) - 1].0;
            match ancestor == to {
                true => search.latches[to].push(from),
                false => search.edges_below[ancestor].push((from, to)),
            }
        }
        search
    }
}

/// Which header each block belongs to. Cycles are collapsed into their headers, innermost first.
struct Nesting {
    /// By block: the header of the innermost cycle around it that it does not head itself.
    headers: Vec<Option<usize>>,
    /// By block: the places that it takes, with all of the cycle that it heads.
    sizes: Vec<usize>,
    reducible: Vec<bool>,
}

impl Nesting {
    fn new(search: &Search) -> Self {
        let count = search.latches.len();
        let mut this = Self {
            headers: vec![None; count],
            sizes: vec![0; count],
            reducible: vec![true; count],
        };
        let mut collapsed_into: Vec<_> = (0..count).collect();
        // An edge joins `sources` only at its ends' common ancestor, so it is walked once. Those
        // that have not joined by the time of a header come from outside its cycle.
        let mut sources = vec![Vec::new(); count];
        let mut waiting = vec![0usize; count];
        search.edges_below.iter().flatten().for_each(|&(_, to)| waiting[to] += 1);

        for &header in search.preorder.iter().rev() {
            for &(from, to) in &search.edges_below[header] {
                let to = representative(&mut collapsed_into, to);
                sources[to].push(from);
                waiting[to] -= 1;
            }
            let mut members = search.latches[header].to_vec();
            this.sizes[header] = if members.is_empty() { 1 } else { 2 };
            while let Some(member) = members.pop() {
                let member = representative(&mut collapsed_into, member);
                if member != header {
                    collapsed_into[member] = header;
                    this.headers[member] = Some(header);
                    this.sizes[header] += this.sizes[member];
                    this.reducible[header] &= waiting[member] == 0;
                    waiting[header] += waiting[member];
                    members.append(&mut sources[member]);
                }
            }
        }
        this
    }
}

fn representative(collapsed_into: &mut [usize], mut block: usize) -> usize {
    while collapsed_into[block] != block {
        collapsed_into[block] = collapsed_into[collapsed_into[block]];
        block = collapsed_into[block];
    }
    block
}
