use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn node(variables: &[usize], successors: &[usize]) -> Node {
    Node { variables: variables.to_vec(), successors: successors.to_vec() }
}

#[test]
fn a_long_chain_is_followed_and_its_path_abridged() {
    let depth = 100_000;
    let mut nodes: Vec<Node> = (1..=depth).map(|next| node(&[], &[next])).collect();
    nodes.push(node(&[7], &[1]));
    let graph = Reach::new(nodes);
    let (variable, shared) = (7, true);
    assert_eq!(graph.uses(&[0], |node| node > 0), [[Use { variable, shared }]]);

    let path = graph.paths(&[0])[0][&7];
    let ends: Vec<usize> = (0..6).chain(depth - 5..=depth).collect();
    assert_eq!((path.nodes(), path.omitted()), (&ends[..], depth - 11));
}

#[test]
fn a_helper_knows_whether_one_kernel_or_many_call_it() {
    let kernels = [node(&[], &[2]), node(&[], &[4])];
    let helpers = [node(&[], &[3]), node(&[], &[2, 4]), node(&[0], &[]), node(&[0], &[])];
    let graph = Reach::new([&kernels[..], &helpers[..]].concat());
    let expected = [Callers::One(0), Callers::One(0), Callers::Many, Callers::None];
    assert_eq!(graph.callers(&[0, 1])[2..], expected);
}

proptest! {
    /// Graphs have cycles, and more kernels than one batch holds.
    #[test]
    fn batches_agree_with_a_walk_from_each_kernel(
        shapes in vec((vec(0..20usize, 0..2), vec(0..40usize, 0..3)), 40..200),
    ) {
        let nodes: Vec<Node> = shapes.iter().map(|(named, next)| node(named, next)).collect();
        let kernels: Vec<usize> = (40..nodes.len()).collect();
        let graph = Reach::new(nodes.clone());
        let (paths, classes) = (graph.paths(&kernels), graph.classes(&kernels));
        let all_uses = graph.uses(&kernels, |node| node < 40);
        for ((&kernel, uses), paths) in kernels.iter().zip(all_uses).zip(paths) {
            let is_reached = graph.reached_from(vec![kernel]);
            prop_assert!((0..40).all(|node| is_reached[node] == is_reached[classes[node]]));
            let callees = nodes[kernel].successors.clone();
            let called = graph.flood(callees, |index| &nodes[index].successors);
            let expected: Vec<Use> = (0..20)
                .filter_map(|variable| {
                    let names = |index: usize| nodes[index].variables.contains(&variable);
                    let shared = (0..40).any(|index| called[index] && names(index));
                    (shared || names(kernel)).then_some(Use { variable, shared })
                })
                .collect();
            prop_assert_eq!(paths.len(), uses.len());
            for (variable, path) in paths {
                let (first, last) = (path.nodes()[0], path.nodes()[path.nodes().len() - 1]);
                prop_assert!(first == kernel && nodes[last].variables.contains(&variable));
            }
            prop_assert_eq!(uses, expected);
        }
    }
}
