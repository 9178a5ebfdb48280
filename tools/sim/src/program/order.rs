//! Where lanes meet again.
//!
//! A wave always runs the waiting lanes that are earliest in one fixed order of stops. In that
//! order a block follows its predecessors, the blocks of a cycle stand together, and a cycle ends
//! with a stop at which lanes wait for its next iteration. So lanes rejoin as early as they can,
//! go round a loop in step, and leave it together, as on the hardware.

/// A place at which lanes wait for their turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stop {
    Block(usize),
    /// The end of an iteration of the cycle with this header.
    Repeat(usize),
}

#[derive(Default, Hash)]
pub(crate) struct Order {
    pub stops: Vec<Stop>,
    /// For each block, its index in `stops`.
    position: Vec<usize>,
    /// For each header of a cycle, the index of its [`Stop::Repeat`].
    repeat: Vec<Option<usize>>,
}

impl Order {
    /// Orders the blocks that block 0 reaches.
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let search = Search::new(successors);
        let (parent, is_header) = search.cycles(successors);
        let mut members = vec![Vec::new(); successors.len()];
        let mut work = Vec::new();
        for &block in &search.postorder {
            parent[block].map_or(&mut work, |header| &mut members[header]).push(Stop::Block(block));
        }
        let mut order = Self {
            stops: Vec::new(),
            position: vec![0; successors.len()],
            repeat: vec![None; successors.len()],
        };
        while let Some(stop) = work.pop() {
            match stop {
                Stop::Repeat(header) => order.repeat[header] = Some(order.stops.len()),
                Stop::Block(block) => {
                    order.position[block] = order.stops.len();
                    work.extend(is_header[block].then_some(Stop::Repeat(block)));
                    work.append(&mut members[block]);
                }
            }
            order.stops.push(stop);
        }
        order
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.repeat[block].is_some()
    }

    pub fn position(&self, block: usize) -> usize {
        self.position[block]
    }

    /// The stop at which lanes wait that go from one block to another.
    pub fn stop_of_edge(&self, from: usize, to: usize) -> usize {
        match self.repeat[to] {
            Some(repeat) if self.position[from] >= self.position[to] => repeat,
            _ => self.position[to],
        }
    }
}

/// A depth-first search that takes a block's last successor first, so that its first successor
/// is first in reverse postorder.
struct Search {
    preorder: Vec<usize>,
    postorder: Vec<usize>,
    /// For each block, the indices in `preorder` of itself and its descendants.
    subtree: Vec<std::ops::Range<usize>>,
}

impl Search {
    fn new(successors: &[Vec<usize>]) -> Self {
        let mut search = Self {
            preorder: vec![0],
            postorder: Vec::new(),
            subtree: vec![0..0; successors.len()],
        };
        let mut seen = vec![false; successors.len()];
        seen[0] = true;
        let mut path = vec![(0, successors[0].iter())];
        while let Some((block, rest)) = path.last_mut() {
            if let Some(&next) = rest.rfind(|&&next| !seen[next]) {
                seen[next] = true;
                search.subtree[next].start = search.preorder.len();
                search.preorder.push(next);
                path.push((next, successors[next].iter()));
            } else {
                search.subtree[*block].end = search.preorder.len();
                search.postorder.push(*block);
                path.pop();
            }
        }
        search
    }

    /// For each block, the header of the innermost cycle around it other than its own, and
    /// whether it is a header. Inner cycles are found first and then stand for all their blocks.
    fn cycles(&self, successors: &[Vec<usize>]) -> (Vec<Option<usize>>, Vec<bool>) {
        let count = successors.len();
        let mut entries = vec![Vec::new(); count];
        for &block in &self.preorder {
            successors[block].iter().for_each(|&next| entries[next].push(block));
        }
        let (mut parent, mut is_header) = (vec![None; count], vec![false; count]);
        let mut outermost: Vec<usize> = (0..count).collect();
        for &header in self.preorder.iter().rev() {
            let mut work = std::mem::take(&mut entries[header]);
            while let Some(mut block) = work.pop() {
                if !self.subtree[header].contains(&self.subtree[block].start) {
                    entries[header].push(block);
                    continue;
                }
                is_header[header] = true;
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != header {
                    (parent[block], outermost[block]) = (Some(header), header);
                    work.append(&mut entries[block]);
                }
            }
        }
        (parent, is_header)
    }
}

#[cfg(test)]
mod tests {
    use super::Stop::{Block, Repeat};
    use super::*;

    #[test]
    fn a_loop_ends_before_its_exit_runs() {
        let order = Order::new(&[vec![1], vec![2, 3], vec![], vec![1, 4], vec![1]]);
        assert_eq!(order.stops, [Block(0), Block(1), Block(3), Block(4), Repeat(1), Block(2)]);
        assert_eq!(order.stops[order.stop_of_edge(3, 1)], Repeat(1));
        assert_eq!(order.stops[order.stop_of_edge(0, 1)], Block(1));
    }

    #[test]
    fn a_cycle_with_two_entries_has_one_header() {
        let order = Order::new(&[vec![1, 2], vec![2], vec![1, 3], vec![]]);
        assert_eq!(order.stops, [Block(0), Block(2), Block(1), Repeat(2), Block(3)]);
    }
}
