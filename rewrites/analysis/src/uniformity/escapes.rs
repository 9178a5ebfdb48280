//! The uses of values after the cycles that define them.

use std::ops::Range;

/// One such use, by places in the order of the cycle forest.
pub(super) struct Escape<T> {
    pub definition: usize,
    pub user: usize,
    pub dependent: T,
}

/// Hands out each use once, in logarithmic time however the cycles nest.
pub(super) struct Escapes<T> {
    /// Sorted by definition.
    uses: Vec<Escape<T>>,
    /// A binary tree over `uses`, with its root at 1: the latest user that is not handed out yet.
    latest: Vec<usize>,
}

impl<T: Copy> Escapes<T> {
    pub fn new(mut uses: Vec<Escape<T>>) -> Self {
        uses.sort_by_key(|escape| escape.definition);
        let leaves = uses.len().next_power_of_two();
        let mut latest = vec![0; 2 * leaves];
        latest[leaves..].iter_mut().zip(&uses).for_each(|(leaf, escape)| *leaf = escape.user);
        (1..leaves)
            .rev()
            .for_each(|node| latest[node] = latest[2 * node].max(latest[2 * node + 1]));
        Self { uses, latest }
    }

    /// Removes the uses after `cycle` of the values in it, and returns what depends on them.
    pub fn take(&mut self, cycle: Range<usize>) -> Vec<T> {
        let mut taken = Vec::new();
        self.take_below(1, 0..self.latest.len() / 2, &cycle, &mut taken);
        taken
    }

    fn take_below(
        &mut self,
        node: usize,
        leaves: Range<usize>,
        cycle: &Range<usize>,
        taken: &mut Vec<T>,
    ) {
        let ends_before =
            self.uses.get(leaves.end - 1).is_some_and(|last| last.definition < cycle.start);
        if self.latest[node] < cycle.end
            || ends_before
            || self.uses[leaves.start].definition >= cycle.end
        {
            return;
        }
        if leaves.len() == 1 {
            self.latest[node] = 0;
            return taken.push(self.uses[leaves.start].dependent);
        }
        let middle = leaves.start.midpoint(leaves.end);
        self.take_below(2 * node, leaves.start..middle, cycle, taken);
        self.take_below(2 * node + 1, middle..leaves.end, cycle, taken);
        self.latest[node] = self.latest[2 * node].max(self.latest[2 * node + 1]);
    }
}
