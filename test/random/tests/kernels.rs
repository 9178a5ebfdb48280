//! The first random kernels. `wavefold-random check` runs any number.

use std::collections::BTreeSet;

use wavefold_random::Trial;

/// The patterns that fired.
fn agree(seeds: std::ops::Range<u64>) -> BTreeSet<&'static str> {
    let fired = |seed| match Trial::new(seed).run() {
        Ok(passed) => passed.fired,
        Err(failure) => {
            panic!("{failure:?}; to shrink it: cargo run -p wavefold-random -- check --seed {seed}")
        }
    };
    seeds.flat_map(fired).collect()
}

// Two tests, so that two threads share the work.
#[test]
fn the_first_kernels_agree_and_reach_the_main_rewrites() {
    let fired = agree(0..150);
    for rewrite in REWRITES {
        assert!(fired.contains(rewrite), "{rewrite} is not among {fired:?}");
    }
}

#[test]
fn the_next_kernels_agree() {
    agree(150..300);
}

const REWRITES: [&str; 10] = [
    "accumulate-atomics",
    "aggregate-atomics",
    "elect-best-lane",
    "expand-atomic",
    "fold-full-wave",
    "merge-blocks",
    "privatize-atomics",
    "raise-retry-loops",
    "simplify-shuffles",
    "track-direct-load",
];
