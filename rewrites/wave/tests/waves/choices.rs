//! Which instructions are chosen, and why a pattern declines.

use wavefold_dialects::{
    gpu::{Combiner, Shuffle},
    prelude::*,
};
use wavefold_rewrite::{Builder, apply_once};
use wavefold_target::Target;
use wavefold_wave::{Strategy, lower_wave, to_intrinsics};

use crate::{
    kernel::{Kernel, Operands},
    reference::{Data, INTEGERS, SINGLE, WORD},
};

fn kernel(
    chip: &str,
    lanes: u32,
    data: Data,
    body: impl FnOnce(&mut Builder, Operands) -> Value,
) -> Kernel {
    let target = Target::new(chip).unwrap().with_wave_size(lanes).unwrap();
    Kernel::new(target, data, |b, operands| vec![body(b, operands)])
}

/// The AMDGPU intrinsics that the operation became, each once.
fn intrinsics(kernel: &mut Kernel) -> String {
    let text = kernel.lower(Strategy::Auto).text();
    let names = text
        .lines()
        .filter(|line| line.contains(" call "))
        .filter_map(|line| line.split_once("@llvm.amdgcn."));
    let mut names: Vec<_> =
        names.skip(1).map(|(_, name)| name.split('(').next().unwrap()).collect();
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}

fn reasons(kernel: &Kernel) -> Vec<&str> {
    kernel
        .remarks
        .iter()
        .map(|remark| &*remark.message)
        .filter(|message| !message.is_empty())
        .collect()
}

#[test]
fn shuffles_take_the_cheapest_route() {
    let route = |chip, lanes, mode, number| {
        intrinsics(&mut kernel(chip, lanes, WORD, |b, operands| {
            let number = b.i32(number);
            b.shuffle(mode, operands.value, number)
        }))
    };
    assert_eq!(route("gfx90a", 64, Shuffle::Down, 0), "");
    assert_eq!(route("gfx90a", 64, Shuffle::Index, 9), "readlane.i32");
    assert_eq!(route("gfx90a", 64, Shuffle::Up, 1), "update.dpp.i32");
    assert_eq!(route("gfx90a", 64, Shuffle::Xor, 8), "update.dpp.i32");
    assert_eq!(route("gfx90a", 64, Shuffle::Xor, 4), "update.dpp.i32");
    assert_eq!(route("gfx90a", 64, Shuffle::Xor, 16), "ds.swizzle");
    assert_eq!(route("gfx1030", 32, Shuffle::Xor, 4), "update.dpp.i32");
    assert_eq!(route("gfx1030", 32, Shuffle::Xor, 17), "permlanex16.i32");
    assert_eq!(route("gfx1030", 32, Shuffle::Up, 1), "readlane.i32 update.dpp.i32");
    assert_eq!(route("gfx90a", 64, Shuffle::Up, 3), "ds.bpermute mbcnt.hi mbcnt.lo");
    assert_eq!(route("gfx1100", 64, Shuffle::Xor, 32), "permlane64.i32");
    assert_eq!(route("gfx1030", 64, Shuffle::Xor, 32), "ballot.i64 mbcnt.hi mbcnt.lo readlane.i32");
}

#[test]
fn a_uniform_value_needs_no_exchange() {
    let sum = &mut kernel("gfx1100", 32, WORD, |b, operands| {
        b.exclusive_scan(Combiner::Add, operands.uniform).0
    });
    assert_eq!(intrinsics(sum), "ballot.i32 mbcnt.lo");
    let parity =
        &mut kernel("gfx1100", 32, WORD, |b, operands| b.reduce(Combiner::Xor, operands.uniform));
    assert_eq!(intrinsics(parity), "ballot.i32");
    assert_eq!(
        intrinsics(&mut kernel("gfx1100", 32, WORD, |b, operands| b
            .reduce(Combiner::UMax, operands.uniform))),
        ""
    );
}

#[test]
fn a_scan_whose_prefix_is_unused_is_a_reduction() {
    let total = kernel("gfx1100", 32, WORD, |b, operands| {
        b.exclusive_scan(Combiner::UMax, operands.value).1
    });
    let reduction =
        kernel("gfx1100", 32, WORD, |b, operands| b.reduce(Combiner::UMax, operands.value));
    let [total, reduction] =
        [total, reduction].map(|mut kernel| kernel.lower(Strategy::Auto).text());
    assert_eq!(total, reduction);
}

#[test]
fn only_a_tiny_workgroup_makes_the_loop_cheaper_and_never_for_a_word() {
    let takes_dpp = |data: Data, combiner, work_items| {
        let mut kernel =
            kernel("gfx90a", 64, data, |b, operands| b.reduce(combiner, operands.value));
        kernel.facts.max_group_size = work_items;
        intrinsics(&mut kernel).contains("dpp")
    };
    assert!(takes_dpp(SINGLE, Combiner::FAdd, 64));
    assert!(!takes_dpp(SINGLE, Combiner::FAdd, 2));
    assert!(takes_dpp(WORD, Combiner::Add, 2));
}

#[test]
fn the_loop_says_why_it_was_taken() {
    let mut kernel =
        kernel("generic", 64, WORD, |b, operands| b.reduce(Combiner::Add, operands.value));
    assert!(
        reasons(kernel.lower(Strategy::Dpp))
            .contains(&"lanes are combined in a loop, since DPP differs by chip")
    );
}

#[test]
fn a_float_wider_than_a_double_is_declined() {
    let mut kernel = kernel("gfx90a", 64, SINGLE, |b, operands| {
        let wide = b.cast(Opcode::FPExt, operands.value, ty::float(b.ctx, FloatKind::Fp128));
        b.reduce(Combiner::FAdd, wide);
        operands.value
    });
    assert!(
        reasons(kernel.lower(Strategy::Auto))
            .contains(&"no chip computes with floats wider than a double")
    );
}

#[test]
fn what_is_not_one_intrinsic_waits_for_the_lowering() {
    let mut kernel = kernel("gfx90a", 64, INTEGERS[1], |b, operands| {
        b.elect();
        b.read_first_lane(operands.value)
    });
    assert!(!apply_once(
        &mut kernel.ctx,
        kernel.module.operation(),
        &to_intrinsics(&kernel.facts),
        &mut kernel.remarks
    ));
    assert_eq!(
        reasons(&kernel),
        ["no single intrinsic does this", "its intrinsic does not take this type"]
    );
}

#[test]
fn a_second_run_changes_nothing() {
    let mut kernel = kernel("gfx1100", 64, INTEGERS[1], |b, operands| {
        let moved = b.shuffle(Shuffle::Down, operands.value, operands.number);
        b.exclusive_scan(Combiner::SMin, moved).0
    });
    let function = kernel.function();
    let mut run = || {
        lower_wave(&mut kernel.ctx, function, &kernel.facts, Strategy::Auto, &mut kernel.remarks)
    };
    assert_eq!([run(), run()], [true, false]);
}
