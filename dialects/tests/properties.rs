//! Dominators against their definition, and text against the bytes it came from.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use wavefold_dialects::{Adjacency, Dominators, Md, Text, text};

const NODES: usize = 12;

fn reaches(successors: &Adjacency, goal: usize, without: Option<usize>) -> bool {
    let (mut seen, mut stack) = ([false; NODES], vec![0]);
    while let Some(node) = stack.pop() {
        if Some(node) != without && !std::mem::replace(&mut seen[node], true) {
            stack.extend(&successors[node]);
        }
    }
    seen[goal]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn a_dominator_is_on_every_path(edges in vec((0..NODES, 0..NODES), 0..30)) {
        let mut successors: Adjacency = vec![Default::default(); NODES];
        let mut predecessors = successors.clone();
        for (from, to) in edges {
            successors[from].push(to);
            predecessors[to].push(from);
        }
        let dominators = Dominators::new(&successors, &predecessors, 0);
        for (dominator, node) in (0..NODES).flat_map(|a| (0..NODES).map(move |b| (a, b))) {
            let expected = reaches(&successors, node, None) && !reaches(&successors, node, Some(dominator));
            prop_assert_eq!(dominators.dominates(dominator, node), expected, "{} over {}", dominator, node);
        }
    }

    #[test]
    fn text_keeps_any_bytes(mut bytes in vec(any::<u8>(), 0..20), private in 0x10_FF00..=0x10_FFFFu32) {
        bytes.extend(char::from_u32(private).unwrap().to_string().bytes());
        let held = Text::from_bytes(&bytes);
        prop_assert_eq!(text::to_bytes(&held), bytes);
        let node = Md::Tuple(vec![Md::String(held), Md::Int(32, -1), Md::Ref(7), Md::Null]);
        prop_assert_eq!(Md::parse(&node.to_string()), node);
    }
}
