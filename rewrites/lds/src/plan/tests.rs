//! Properties of every plan, and the default strategy against an exhaustive search.

mod exhaustive;

use exhaustive::Exhaustive;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::{Strategy as Generator, ValueTree};
use proptest::test_runner::TestRunner;

use super::problem::Frame;
use super::*;
use crate::layout::Extent;
use crate::options::{Budget, Strategy};
use crate::reach::{Node, Reach};

use wavefold_target::Target;

const GRANULE: u64 = 512;

fn variable(index: usize, size: u64, align: u64) -> Variable {
    Variable {
        name: format!("v{index}"),
        kind: if size == 0 { Kind::Dynamic } else { Kind::Static },
        extent: Extent { size, align },
        pinned: false,
        helpers: 1,
    }
}

fn kernel(uses: Vec<Use>) -> Kernel {
    Kernel {
        target: Target::new("gfx90a").unwrap(),
        group_size: 256,
        limit: 65536,
        reserved: 0,
        taken_barriers: 0,
        uses,
    }
}

/// Variables of the given sizes and alignments, and kernels that share those listed.
fn problem(extents: &[(u64, u64)], kernels: &[&[usize]]) -> Problem {
    let shared = true;
    let uses = |list: &[usize]| list.iter().map(|&variable| Use { variable, shared }).collect();
    Problem {
        variables: (extents.iter().enumerate())
            .map(|(index, &(size, align))| variable(index, size, align))
            .collect(),
        kernels: kernels.iter().map(|list| kernel(uses(list))).collect(),
    }
}

impl Plan {
    /// The table look-ups that helpers make.
    fn lookups(&self, problem: &Problem) -> u64 {
        (self.addresses.iter().zip(&problem.variables))
            .filter(|(address, _)| **address == Address::Table)
            .map(|(_, variable)| variable.helpers)
            .sum()
    }
}

fn with(strategy: Strategy) -> PackOptions {
    PackOptions { strategy, ..PackOptions::default() }
}

fn sizes(plan: &Plan) -> Vec<u64> {
    plan.frames.iter().map(Frame::size).collect()
}

/// Kernels that call helpers, helpers that call later ones, and variables of 1 to 4,096 bytes.
fn modules(kernels: usize, helpers: usize, variables: usize) -> impl Generator<Value = Problem> {
    let size = prop_oneof![1..=64u64, 1..=4096u64, (0..=12u32).prop_map(|bits| 1 << bits)];
    let extents = vec((size, 0..=4u32), variables);
    let helper_nodes = vec((vec(0..variables, 1..=2), vec(0..helpers, 0..=2)), helpers);
    let kernel_nodes = vec((vec(0..variables, 0..=2), vec(0..helpers, 1..=3)), kernels);
    (extents, helper_nodes, kernel_nodes).prop_map(move |(extents, helper_nodes, kernel_nodes)| {
        let mut variables: Vec<Variable> = (extents.iter().enumerate())
            .map(|(index, &(size, bits))| variable(index, size, 1 << bits))
            .collect();
        for (index, variable) in variables.iter_mut().enumerate() {
            let users = helper_nodes.iter().filter(|(named, _)| named.contains(&index));
            variable.helpers = users.count() as u64;
        }
        let shapes = helper_nodes.into_iter().chain(kernel_nodes).enumerate();
        let nodes = shapes.map(|(index, (variables, mut successors))| {
            successors.retain(|&callee| index >= helpers || callee > index);
            Node { variables, successors }
        });
        let roots: Vec<usize> = (helpers..helpers + kernels).collect();
        let uses = Reach::new(nodes.collect()).uses(&roots, |node| node < helpers);
        let kernels = uses.into_iter().map(kernel).collect();
        Problem { variables, kernels }
    })
}

/// Modules with dynamic LDS, pinned and over-aligned variables, and reserved bytes.
fn awkward_modules() -> impl Generator<Value = Problem> {
    (modules(6, 8, 10), vec(0..12u8, 10), vec(0..400u64, 6)).prop_map(|(mut it, twists, floors)| {
        for (variable, twist) in it.variables.iter_mut().zip(twists) {
            match twist {
                0 | 1 => (variable.kind, variable.extent.size) = (Kind::Dynamic, 0),
                2 => variable.pinned = true,
                3 => variable.extent.align = 1024,
                _ => {}
            }
        }
        for (kernel, floor) in it.kernels.iter_mut().zip(floors) {
            kernel.reserved = floor.saturating_sub(300);
        }
        it
    })
}

fn any_options() -> impl Generator<Value = PackOptions> {
    use Strategy::{Fixed, Hybrid, Module, Table};
    let strategy = proptest::sample::select(vec![Fixed, Fixed, Fixed, Module, Table, Hybrid]);
    let budget = proptest::sample::select(vec![Budget::Granule, Budget::Occupancy]);
    (strategy, budget, any::<bool>(), any::<bool>()).prop_map(|it| PackOptions {
        strategy: it.0,
        budget: it.1,
        tables: it.2,
        super_align: it.3,
    })
}

fn seeded(modules: impl Generator<Value = Problem>, count: usize) -> Vec<Problem> {
    let mut runner = TestRunner::deterministic();
    let next = |_| modules.new_tree(&mut runner).unwrap().current();
    (0..count).map(next).collect()
}

/// Nothing overlaps, all is aligned, and helpers find each variable where its kernel put it.
fn assert_sound(problem: &Problem, plan: &Plan, options: PackOptions) {
    for (index, (kernel, frame)) in problem.kernels.iter().zip(&plan.frames).enumerate() {
        let mut slots = frame.slots.clone();
        slots.sort_by_key(|slot| slot.offset);
        let mut end = kernel.reserved;
        for slot in slots {
            assert!(slot.offset >= end, "{slot:?} overlaps its neighbour");
            end = slot.offset + problem.variables[slot.variable].extent.size;
        }
        assert!(end == frame.static_size && end <= frame.size());
        for used in &kernel.uses {
            let variable = &problem.variables[used.variable];
            let offset = match variable.kind {
                Kind::Dynamic => frame.dynamic.unwrap(),
                _ => frame.offset_of(used.variable).unwrap(),
            };
            assert_eq!(offset % variable.extent.align, 0);
            match plan.addresses[used.variable] {
                _ if !used.shared => {}
                Address::Unshared => panic!("{} has no address", variable.name),
                Address::Kernel { kernel, offset: at } => assert_eq!((kernel, at), (index, offset)),
                Address::Module(at) | Address::Fixed(at) => assert_eq!(at, offset),
                Address::Table => assert!(options.tables && !variable.pinned),
            }
        }
    }
}

proptest! {
    #[test]
    fn plans_are_sound_and_repeatable(problem in awkward_modules(), options in any_options()) {
        let planned = plan(&problem, options).unwrap();
        assert_sound(&problem, &planned, options);
        prop_assert_eq!(plan(&problem, options).unwrap(), planned);
    }

    #[test]
    fn fixed_addresses_stay_within_budget(mut problem in awkward_modules()) {
        problem.variables.iter_mut().for_each(|variable| variable.pinned = false);
        let hybrid = plan(&problem, with(Strategy::Hybrid)).unwrap();
        let fixed = plan(&problem, PackOptions::default()).unwrap();
        let budget = Budget::Occupancy;
        let relaxed = plan(&problem, PackOptions { budget, ..PackOptions::default() }).unwrap();
        for (index, kernel) in problem.kernels.iter().enumerate() {
            let size = |plan: &Plan| plan.frames[index].size();
            let occupancy = |plan| kernel.target.workgroups_per_cu(size(plan) as u32, 256);
            prop_assert!(size(&fixed).div_ceil(GRANULE) <= size(&hybrid).div_ceil(GRANULE));
            prop_assert!(occupancy(&relaxed) >= occupancy(&hybrid));
        }
    }
}

#[test]
fn a_table_is_used_only_where_the_budget_demands_it() {
    // Each pair meets in some kernel, so three fixed addresses leave one kernel a hole.
    let triangle = problem(&[(1024, 4); 3], &[&[0, 1], &[1, 2], &[0, 2]]);
    let outcome = |options| {
        let planned = plan(&triangle, options).unwrap();
        (planned.lookups(&triangle), sizes(&planned).into_iter().max().unwrap())
    };
    let default = PackOptions::default();
    assert_eq!(outcome(with(Strategy::Hybrid)), (2, 2048));
    assert_eq!(outcome(default), (1, 2048));
    let (budget, tables) = (Budget::Occupancy, false);
    assert_eq!(outcome(PackOptions { budget, ..default }), (0, 3072));
    assert_eq!(outcome(PackOptions { tables, ..default }), (0, 3072));
}

#[test]
fn raised_alignment_gives_way_at_the_limit() {
    let full = problem(&[(32764, 4), (32764, 4), (8, 4)], &[&[0, 1, 2], &[0, 1]]);
    for strategy in [Strategy::Fixed, Strategy::Module, Strategy::Table, Strategy::Hybrid] {
        assert_eq!(sizes(&plan(&full, with(strategy)).unwrap())[0], 65536);
    }
}

#[test]
fn sizes_do_not_wrap() {
    let huge = problem(&[(u64::MAX, 1), (5, 1)], &[&[0, 1]]);
    let error = PlanError::OverLimit { kernel: 0, total: (1 << 64) + 4, variables: vec![0, 1] };
    assert_eq!(plan(&huge, PackOptions::default()), Err(error));
}

#[test]
fn barriers_share_numbers_only_across_kernels() {
    let mut gates = problem(&[(16, 4), (32, 4), (16, 4)], &[&[0, 1], &[0, 2]]);
    gates.variables.iter_mut().for_each(|it| it.kind = Kind::Barrier);
    let planned = plan(&gates, PackOptions::default()).unwrap();
    assert_eq!(planned.addresses, [1, 2, 2].map(Address::Fixed));
    assert_eq!(sizes(&planned), [0, 0]);

    gates.variables[1].extent.size = NAMED_BARRIERS * BARRIER_BYTES;
    let (variable, kernel) = (1, 0);
    let error = PlanError::OutOfBarriers { variable, kernel };
    assert_eq!(plan(&gates, PackOptions::default()), Err(error));
}

#[test]
fn fifty_thousand_kernels_in_one_group_need_no_table() {
    let count = 50_000;
    let extents: Vec<(u64, u64)> = (0..=count).map(|index| (4 + index as u64 % 7 * 4, 4)).collect();
    let lists: Vec<[usize; 2]> = (0..count).map(|index| [index, index + 1]).collect();
    let chain = problem(&extents, &lists.iter().map(|it| &it[..]).collect::<Vec<_>>());
    let planned = plan(&chain, PackOptions::default()).unwrap();
    assert_sound(&chain, &planned, PackOptions::default());
    assert_eq!(planned.lookups(&chain), 0);
}

fn total_lookups(problems: &[Problem], options: PackOptions) -> u64 {
    let lookups = |problem| plan(problem, options).unwrap().lookups(problem);
    problems.iter().map(lookups).sum()
}

#[test]
fn small_modules_come_close_to_an_exhaustive_search() {
    let problems = seeded(modules(5, 7, 7), 200);
    let (mut optimal, mut fewest_in_all) = (0, 0);
    for problem in &problems {
        let found = plan(problem, PackOptions::default()).unwrap().lookups(problem);
        let fewest = Exhaustive::fewest_lookups(problem);
        assert!(found >= fewest, "the exhaustive search missed a layout");
        optimal += usize::from(found == fewest);
        fewest_in_all += fewest;
    }
    let hybrid = total_lookups(&problems, with(Strategy::Hybrid));
    let found = total_lookups(&problems, PackOptions::default());
    println!("look-ups: hybrid {hybrid}, fixed {found}, fewest {fewest_in_all}; {optimal} optimal");
    assert!(optimal >= 196);
}

#[test]
fn typical_modules_lose_most_of_their_lookups() {
    let problems = seeded(modules(8, 12, 14), 100);
    let hybrid = total_lookups(&problems, with(Strategy::Hybrid));
    let found = total_lookups(&problems, PackOptions::default());
    println!("look-ups: hybrid {hybrid}, fixed {found}");
    assert!(found * 6 <= hybrid);
}
