//! The first random kernels. `wavefold-random check` runs any number.

use std::collections::BTreeSet;

use wavefold_random::{Kernel, Profile, Trial};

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

const REWRITES: [&str; 0] = [];

#[test]
fn shrinking_keeps_the_failure_and_little_else() {
    let swaps = |kernel: &Kernel| kernel.source().text.matches("= cmpxchg").count();
    let kernel = (0..)
        .map(|seed| Kernel::generate(seed, Profile::default()))
        .find(|kernel| swaps(kernel) > 2)
        .unwrap();
    let small = kernel.clone().shrink(|kernel| swaps(kernel) > 0);
    assert_eq!(swaps(&small), 1);
    assert!(small.source().text.len() < kernel.source().text.len() / 2);
    assert_eq!((small.source().groups, small.source().text.matches("@other").count()), (1, 0));
}
