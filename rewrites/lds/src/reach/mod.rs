//! Which variables each kernel reaches, over a call graph given as plain data.

mod path;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::Use;
pub(crate) use path::Path;
use path::shortest_paths;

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
pub(crate) struct Reach {
    nodes: Vec<Node>,
    predecessors: Vec<Vec<usize>>,
}

impl Reach {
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

    /// Each node's place in reverse postorder, or 0 if `roots` do not get to it.
    fn callers_first(&self, roots: &[usize]) -> Vec<usize> {
        let mut rank = vec![0; self.nodes.len()];
        let mut seen = vec![false; self.nodes.len()];
        let mut unranked = self.nodes.len() + 1;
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

    /// For each node, a class. The same `kernels` get to all nodes of one class.
    pub fn classes(&self, kernels: &[usize]) -> Vec<usize> {
        let rank = self.callers_first(kernels);
        let mut classes: Vec<usize> = (0..self.nodes.len()).collect();
        let mut order: Vec<usize> = (0..rank.len()).filter(|&node| rank[node] > 0).collect();
        order.sort_unstable_by_key(|&node| rank[node]);
        let kernels: FxHashSet<_> = kernels.iter().collect();
        let mut unions = FxHashMap::default();
        for node in order.into_iter().filter(|node| !kernels.contains(node)) {
            let callers = self.predecessors[node].iter().filter(|&&it| rank[it] > 0 && it != node);
            let union: BTreeSet<usize> = callers.map(|&caller| classes[caller]).collect();
            classes[node] = match union.first() {
                Some(&only) if union.len() == 1 => only,
                _ => *unions.entry(union).or_insert(node),
            };
        }
        classes
    }

    /// For each of `kernels`, the shortest path to each variable that it reaches.
    ///
    /// It searches from the kernels or from the variables, whichever have fewer ways to go.
    pub fn paths(&self, kernels: &[usize]) -> Vec<FxHashMap<usize, Path>> {
        let mut paths = vec![FxHashMap::default(); kernels.len()];
        let mut namers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for node in 0..self.nodes.len() {
            self.variables(node).iter().for_each(|&it| namers.entry(it).or_default().push(node));
        }
        let in_helpers = namers.values().filter(|it| it.iter().any(|&it| self.has_callers(it)));
        if kernels.iter().filter(|&&it| self.has_callees(it)).count() <= in_helpers.count() {
            for (&kernel, paths) in kernels.iter().zip(&mut paths) {
                for (node, path) in shortest_paths(&[kernel], |it| &self.nodes[it].successors) {
                    for &variable in self.variables(node) {
                        paths.entry(variable).or_insert(path);
                    }
                }
            }
            return paths;
        }
        let positions: FxHashMap<usize, usize> = kernels.iter().copied().zip(0..).collect();
        for (variable, namers) in namers {
            for (node, path) in shortest_paths(&namers, |it| &self.predecessors[it]) {
                if let Some(&position) = positions.get(&node) {
                    paths[position].insert(variable, path.reversed());
                }
            }
        }
        paths
    }
}
