//! Dominators of any graph whose nodes are numbered, by the semi-NCA algorithm.

use smallvec::SmallVec;

/// For each node, its neighbours in one direction.
pub type Adjacency = Vec<SmallVec<[usize; 2]>>;

const NONE: usize = usize::MAX;

/// The dominator tree. Swap the two directions to get post-dominators.
#[derive(Clone, Debug)]
pub struct Dominators {
    parents: Vec<usize>,
    /// Where each subtree starts and ends in a preorder of the tree.
    spans: Vec<(usize, usize)>,
    reverse_postorder: Vec<usize>,
}

struct Search {
    preorder: Vec<usize>,
    /// By node: its place in `preorder`.
    numbers: Vec<usize>,
    /// By place in `preorder`: the place of its parent.
    parents: Vec<usize>,
    postorder: Vec<usize>,
}

impl Search {
    fn from(successors: &Adjacency, entry: usize) -> Self {
        let numbers = vec![NONE; successors.len()];
        let mut search =
            Self { preorder: vec![entry], numbers, parents: vec![0], postorder: Vec::new() };
        search.numbers[entry] = 0;
        let mut stack = vec![(entry, successors[entry].iter())];
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|next| search.numbers[**next] == NONE) {
                Some(&next) => {
                    search.numbers[next] = search.preorder.len();
                    search.preorder.push(next);
                    search.parents.push(search.numbers[*node]);
                    stack.push((next, successors[next].iter()));
                }
                None => {
                    search.postorder.push(*node);
                    stack.pop();
                }
            }
        }
        search
    }

    /// By place in `preorder`: the place of the immediate dominator.
    fn immediate_dominators(&self, predecessors: &Adjacency) -> Vec<usize> {
        let count = self.preorder.len();
        let mut semi: Vec<_> = (0..count).collect();
        let (mut lowest, mut ancestor, mut path) = (semi.clone(), self.parents.clone(), Vec::new());
        for node in (1..count).rev() {
            let reached = predecessors[self.preorder[node]].iter().map(|pred| self.numbers[*pred]);
            for pred in reached.filter(|pred| *pred != NONE) {
                // Compress the path through the nodes that are done, which are those after `node`.
                let mut top = pred;
                while top > node && ancestor[top] > node {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    lowest[below] = lowest[below].min(lowest[top]);
                    ancestor[below] = ancestor[top];
                    top = below;
                }
                semi[node] = semi[node].min(if pred > node { lowest[pred] } else { pred });
            }
            lowest[node] = semi[node];
        }
        let mut dominators = self.parents.clone();
        for node in 1..count {
            while dominators[node] > semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

impl Dominators {
    /// The dominators of the nodes that `entry` reaches.
    pub fn new(successors: &Adjacency, predecessors: &Adjacency, entry: usize) -> Self {
        let search = Search::from(successors, entry);
        let dominators = search.immediate_dominators(predecessors);
        let mut sizes = vec![1; dominators.len()];
        for place in (1..dominators.len()).rev() {
            sizes[dominators[place]] += sizes[place];
        }

        let mut parents = vec![NONE; successors.len()];
        let mut spans = vec![(NONE, 0); successors.len()];
        let mut next_free = vec![1; dominators.len()];
        spans[entry] = (0, sizes[0]);
        for (place, &node) in search.preorder.iter().enumerate().skip(1) {
            let start = next_free[dominators[place]];
            next_free[dominators[place]] += sizes[place];
            next_free[place] = start + 1;
            parents[node] = search.preorder[dominators[place]];
            spans[node] = (start, start + sizes[place]);
        }
        let mut reverse_postorder = search.postorder;
        reverse_postorder.reverse();
        Self { parents, spans, reverse_postorder }
    }

    /// Whether the entry reaches `node`.
    pub fn is_reachable(&self, node: usize) -> bool {
        self.spans[node].0 != NONE
    }

    /// The immediate dominator. The entry and unreachable nodes have none.
    pub fn parent(&self, node: usize) -> Option<usize> {
        Some(self.parents[node]).filter(|parent| *parent != NONE)
    }

    /// Whether `node` is reachable, and only through `dominator`. A node dominates itself.
    pub fn dominates(&self, dominator: usize, node: usize) -> bool {
        let (start, end) = self.spans[dominator];
        (start..end).contains(&self.spans[node].0)
    }

    /// The reachable nodes, each after all that dominate it.
    pub fn reverse_postorder(&self) -> &[usize] {
        &self.reverse_postorder
    }
}
