//! Which variables each kernel reaches, over a call graph given as plain data.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use crate::plan::Use;

/// A function, or anything else through which code can get to a variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// The variables that it names itself.
    pub variables: Vec<usize>,
    pub successors: Vec<usize>,
}

/// The kernels that can get to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callers {
    None,
    /// The kernel at this position in the list of kernels.
    One(usize),
    Many,
}

/// One bit for each kernel of a batch.
type KernelSet = u128;

/// A call graph, without the edges that lead to no variable.
pub(crate) struct CallGraph {
    nodes: Vec<Node>,
    predecessors: Vec<Vec<usize>>,
}

impl CallGraph {
    pub fn new(nodes: Vec<Node>) -> Self {
        let mut predecessors = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for &successor in &node.successors {
                predecessors[successor].push(index);
            }
        }
        let mut graph = Self { nodes, predecessors };
        let leads_to_variable = graph.leading_to(|node| !graph.variables(node).is_empty());
        for node in &mut graph.nodes {
            node.successors.retain(|&next| leads_to_variable[next]);
        }
        graph
    }

    /// The variables that `node` names itself.
    pub fn variables(&self, node: usize) -> &[usize] {
        &self.nodes[node].variables
    }

    pub fn has_callers(&self, node: usize) -> bool {
        !self.predecessors[node].is_empty()
    }

    /// Whether `node` calls anything that leads to a variable.
    pub fn has_callees(&self, node: usize) -> bool {
        !self.nodes[node].successors.is_empty()
    }

    pub fn leads_to_variable(&self, node: usize) -> bool {
        self.has_callees(node) || !self.variables(node).is_empty()
    }

    /// For each node, whether it is a goal or has a path to one.
    pub fn leading_to(&self, is_goal: impl Fn(usize) -> bool) -> Vec<bool> {
        let goals = (0..self.nodes.len()).filter(|&node| is_goal(node));
        self.flood(goals.collect(), |node| &self.predecessors[node])
    }

    /// For each node that leads to a variable, whether it is among `roots` or on a path from one.
    pub fn reached_from(&self, roots: Vec<usize>) -> Vec<bool> {
        self.flood(roots, |node| &self.nodes[node].successors)
    }

    fn flood<'a>(&self, mut work: Vec<usize>, next: impl Fn(usize) -> &'a [usize]) -> Vec<bool> {
        let mut seen = vec![false; self.nodes.len()];
        while let Some(node) = work.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                work.extend(next(node));
            }
        }
        seen
    }

    /// For each node that leads to a variable, which of `kernels` can get to it.
    pub fn callers(&self, kernels: &[usize]) -> Vec<Callers> {
        let mut callers = vec![Callers::None; self.nodes.len()];
        let mut work: Vec<_> = (kernels.iter().copied()).zip((0..).map(Callers::One)).collect();
        while let Some((node, arriving)) = work.pop() {
            let merged = match callers[node] {
                known if known == Callers::None || known == arriving => arriving,
                _ => Callers::Many,
            };
            if std::mem::replace(&mut callers[node], merged) != merged {
                work.extend(self.nodes[node].successors.iter().map(|&next| (next, merged)));
            }
        }
        callers
    }

    /// The variables that each of `kernels` reaches, in ascending order. A use is shared if it
    /// goes through a node that `is_shared`.
    ///
    /// Kernels flow down the graph a batch at a time, callers first, so a long chain of calls is
    /// walked once for each batch and not once for each kernel.
    pub fn uses(&self, kernels: &[usize], is_shared: impl Fn(usize) -> bool) -> Vec<Vec<Use>> {
        let rank = self.callers_first(kernels);
        let mut arrived: Vec<KernelSet> = vec![0; self.nodes.len()];
        let mut uses = Vec::with_capacity(kernels.len());
        for batch in kernels.chunks(KernelSet::BITS as usize) {
            let mut claims: FxHashMap<Use, KernelSet> = FxHashMap::default();
            for node in self.spread(batch, &rank, &mut arrived) {
                let kernels = std::mem::take(&mut arrived[node]);
                let shared = is_shared(node);
                for &variable in self.variables(node) {
                    *claims.entry(Use { variable, shared }).or_default() |= kernels;
                }
            }
            let first = uses.len();
            uses.extend(batch.iter().map(|&kernel| self.own_uses(kernel, is_shared(kernel))));
            for (used, mut kernels) in claims {
                while kernels != 0 {
                    uses[first + kernels.trailing_zeros() as usize].push(used);
                    kernels &= kernels - 1;
                }
            }
        }
        for list in &mut uses {
            list.sort_unstable_by_key(|used| (used.variable, !used.shared));
            list.dedup_by_key(|used| used.variable);
        }
        uses
    }

    fn own_uses(&self, kernel: usize, shared: bool) -> Vec<Use> {
        let variables = self.variables(kernel).iter();
        variables.map(|&variable| Use { variable, shared }).collect()
    }

    /// Fills `arrived` with the kernels of `batch` that call each node, and lists those nodes.
    fn spread(&self, batch: &[usize], rank: &[usize], arrived: &mut [KernelSet]) -> Vec<usize> {
        let mut visited = Vec::new();
        let mut work: BinaryHeap<(Reverse<usize>, usize, KernelSet)> = BinaryHeap::new();
        for (bit, &kernel) in batch.iter().enumerate() {
            let callees = self.nodes[kernel].successors.iter();
            work.extend(callees.map(|&callee| (Reverse(rank[callee]), callee, 1 << bit)));
        }
        while let Some((_, node, mut kernels)) = work.pop() {
            while let Some(&(_, _, more)) = work.peek().filter(|next| next.1 == node) {
                kernels |= more;
                work.pop();
            }
            let new = kernels & !arrived[node];
            if new == 0 {
                continue;
            }
            if arrived[node] == 0 {
                visited.push(node);
            }
            arrived[node] |= new;
            let callees = self.nodes[node].successors.iter();
            work.extend(callees.map(|&callee| (Reverse(rank[callee]), callee, new)));
        }
        visited
    }

    /// Each node's place in reverse postorder.
    fn callers_first(&self, roots: &[usize]) -> Vec<usize> {
        let mut rank = vec![0; self.nodes.len()];
        let mut seen = vec![false; self.nodes.len()];
        let mut unranked = self.nodes.len();
        let mut stack = vec![(None, roots.iter())];
        while let Some((node, successors)) = stack.last_mut() {
            if let Some(&next) = successors.find(|&&next| !seen[next]) {
                seen[next] = true;
                stack.push((Some(next), self.nodes[next].successors.iter()));
                continue;
            }
            if let Some(node) = *node {
                unranked -= 1;
                rank[node] = unranked;
            }
            stack.pop();
        }
        rank
    }

    /// The shortest path from `kernel` to each of the `count` variables that it reaches.
    pub fn paths(&self, kernel: usize, count: usize) -> FxHashMap<usize, Path> {
        let mut paths = FxHashMap::default();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut work = VecDeque::from([(kernel, Path::default().then(kernel))]);
        while let Some((node, path)) = work.pop_front().filter(|_| paths.len() < count) {
            for &variable in self.variables(node) {
                paths.entry(variable).or_insert(path);
            }
            let unseen = (self.nodes[node].successors.iter()).filter(|&&next| seen.insert(next));
            work.extend(unseen.map(|&next| (next, path.then(next))));
        }
        paths
    }
}

/// The two ends of a path, which is all that a reader wants of a long one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    kept: [usize; 2 * Self::END],
    length: usize,
}

impl Path {
    /// How many nodes are kept at each end.
    pub const END: usize = 6;

    fn then(mut self, node: usize) -> Self {
        if self.length >= self.kept.len() {
            self.kept[Self::END..].rotate_left(1);
        }
        self.kept[self.length.min(2 * Self::END - 1)] = node;
        self.length += 1;
        self
    }

    pub fn nodes(&self) -> &[usize] {
        &self.kept[..self.length.min(self.kept.len())]
    }

    /// How many nodes are left out after the first [`END`](Self::END).
    pub fn omitted(&self) -> usize {
        self.length - self.nodes().len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn node(variables: &[usize], successors: &[usize]) -> Node {
        Node { variables: variables.to_vec(), successors: successors.to_vec() }
    }

    #[test]
    fn a_long_chain_is_followed_and_its_path_abridged() {
        let depth = 100_000;
        let mut nodes: Vec<Node> = (1..=depth).map(|next| node(&[], &[next])).collect();
        nodes.push(node(&[7], &[1]));
        let graph = CallGraph::new(nodes);
        let (variable, shared) = (7, true);
        assert_eq!(graph.uses(&[0], |node| node > 0), [[Use { variable, shared }]]);

        let path = graph.paths(0, 1)[&7];
        let ends: Vec<usize> = (0..6).chain(depth - 5..=depth).collect();
        assert_eq!((path.nodes(), path.omitted()), (&ends[..], depth - 11));
    }

    #[test]
    fn a_helper_knows_whether_one_kernel_or_many_call_it() {
        let kernels = [node(&[], &[2]), node(&[], &[4])];
        let helpers = [node(&[], &[3]), node(&[], &[2, 4]), node(&[0], &[]), node(&[0], &[])];
        let graph = CallGraph::new([&kernels[..], &helpers[..]].concat());
        let expected = [Callers::One(0), Callers::One(0), Callers::Many, Callers::None];
        assert_eq!(graph.callers(&[0, 1])[2..], expected);
    }

    proptest! {
        /// Graphs have cycles, and more kernels than one batch holds.
        #[test]
        fn batches_agree_with_a_walk_from_each_kernel(
            shapes in vec((vec(0..20usize, 0..2), vec(0..40usize, 0..3)), 40..200),
        ) {
            let nodes: Vec<Node> = shapes.iter().map(|(named, next)| node(named, next)).collect();
            let kernels: Vec<usize> = (40..nodes.len()).collect();
            let graph = CallGraph::new(nodes.clone());
            for (&kernel, uses) in kernels.iter().zip(graph.uses(&kernels, |node| node < 40)) {
                let callees = nodes[kernel].successors.clone();
                let called = graph.flood(callees, |index| &nodes[index].successors);
                let expected: Vec<Use> = (0..20)
                    .filter_map(|variable| {
                        let names = |index: usize| nodes[index].variables.contains(&variable);
                        let shared = (0..40).any(|index| called[index] && names(index));
                        (shared || names(kernel)).then_some(Use { variable, shared })
                    })
                    .collect();
                prop_assert_eq!(graph.paths(kernel, uses.len()).len(), uses.len());
                prop_assert_eq!(uses, expected);
            }
        }
    }
}
