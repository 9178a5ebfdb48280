//! The first random kernels. `wavefold-random check` runs any number.

use wavefold_random::{Kernel, Profile, Trial};

fn agree(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        if let Err(failure) = Trial::new(seed).run() {
            panic!(
                "{failure:?}; to shrink it: cargo run -p wavefold-random -- check --seed {seed}"
            );
        }
    }
}

// Two tests, so that two threads share the work.
#[test]
fn the_first_kernels_agree() {
    agree(0..150);
}

#[test]
fn the_next_kernels_agree() {
    agree(150..300);
}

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
