//! A bounded local search for the order of shared variables that needs the fewest look-ups.

use super::skyline::{Skyline, State};

/// The passes to try for each shared variable, unless that is more work than [`WORK_LIMIT`].
const PASSES_PER_VARIABLE: usize = 40;
/// The most pieces that the passes over one group may place, after the first few.
const WORK_LIMIT: usize = 200_000;

/// The best of the passes tried.
pub(super) fn best_pass(skyline: &Skyline) -> State {
    let mut order = skyline.widest_first();
    let count = order.len();
    let mut current = State::default();
    current.loose = vec![false; count];
    skyline.drop_all(&order, &mut current);

    let mut best = current.clone();
    let (mut trial, mut trial_order) = (current.clone(), order.clone());
    let mut dice = Dice::default();
    for _ in 0..(PASSES_PER_VARIABLE * count).min(2 + WORK_LIMIT / skyline.work()) {
        if best.cost == (0, 0) {
            break;
        }
        trial_order.clone_from(&order);
        let moved = dice.perturb(&mut trial_order, &current.fixed);
        for beam in 0..count {
            trial.loose[beam] = !current.fixed[beam] && beam != moved;
        }
        skyline.drop_all(&trial_order, &mut trial);
        if trial.cost < best.cost {
            best.clone_from(&trial);
        }
        // A rare step uphill gets the search out of a dead end.
        if trial.cost <= current.cost || dice.below(50) == 0 {
            std::mem::swap(&mut current, &mut trial);
            std::mem::swap(&mut order, &mut trial_order);
        }
    }
    best
}

/// A fixed sequence of arbitrary numbers, so that a plan never varies between runs or versions.
#[derive(Default)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = (self.0.wrapping_mul(0x5851_f42d_4c95_7f2d)).wrapping_add(0x1405_7b7e_f767_814f);
        (self.0 >> 33) as usize % bound
    }

    /// Moves one beam, by preference one that is not fixed, and returns it.
    fn perturb(&mut self, order: &mut Vec<usize>, fixed: &[bool]) -> usize {
        let mut from = self.below(order.len());
        if fixed[order[from]] {
            from = self.below(order.len());
        }
        let to = self.below(order.len());
        let moved = order[from];
        if self.below(4) == 0 {
            order[from.min(to)..=from.max(to)].reverse();
        } else {
            order.remove(from);
            order.insert(to, moved);
        }
        moved
    }
}
