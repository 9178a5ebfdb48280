//! Shortest paths, of which only the ends are kept.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

/// Each node that `starts` get to, nearest first, with the way there.
pub(super) fn shortest_paths<'a>(
    starts: &[usize],
    next: impl Fn(usize) -> &'a [usize],
) -> impl Iterator<Item = (usize, Path)> {
    let mut seen: FxHashSet<usize> = starts.iter().copied().collect();
    let mut work: VecDeque<_> = starts.iter().map(|&it| (it, Path::default().then(it))).collect();
    std::iter::from_fn(move || {
        let (node, path) = work.pop_front()?;
        let unseen = next(node).iter().filter(|&&it| seen.insert(it));
        work.extend(unseen.map(|&it| (it, path.then(it))));
        Some((node, path))
    })
}

/// The two ends of a path, which is all that a reader wants of a long one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    kept: [usize; 2 * Self::END],
    length: usize,
}

impl Path {
    /// How many nodes are kept at each end.
    const END: usize = 6;

    fn then(mut self, node: usize) -> Self {
        if self.length >= self.kept.len() {
            self.kept[Self::END..].rotate_left(1);
        }
        self.kept[self.length.min(2 * Self::END - 1)] = node;
        self.length += 1;
        self
    }

    pub(super) fn reversed(mut self) -> Self {
        self.kept[..self.length.min(2 * Self::END)].reverse();
        self
    }

    pub fn nodes(&self) -> &[usize] {
        &self.kept[..self.length.min(self.kept.len())]
    }

    /// How many nodes are left out of the middle.
    pub fn omitted(&self) -> usize {
        self.length - self.nodes().len()
    }
}
