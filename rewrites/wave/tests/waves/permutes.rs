//! `simplify-shuffles`: every used lane gets what it got before, whichever lanes are active.

use std::fmt::Write;

use fastrand::Rng;
use wavefold_target::Target;

use crate::{
    hip::{Body, FULL, HOLES, PARTIAL, ROOM, Setting},
    kernel::targets,
};

fn chips() -> impl Iterator<Item = Target> {
    targets().into_iter().filter(|target| !target.is_generic() && target.name() != "gfx1250")
}

/// `WAVEFOLD_ALL_PERMUTES` asks for every case on every chip, which takes a minute.
fn sample<T>(cases: impl Iterator<Item = T>, one_in: usize) -> impl Iterator<Item = T> {
    cases.step_by(if std::env::var_os("WAVEFOLD_ALL_PERMUTES").is_some() { 1 } else { one_in })
}

fn ladder_chips() -> impl Iterator<Item = Target> {
    let chips = ["gfx90a", "gfx803", "gfx1030", "gfx1100", "gfx1200"];
    sample(chips.into_iter(), 3).map(|chip| Target::new(chip).unwrap())
}

fn count(text: &str, intrinsic: &str) -> usize {
    text.lines().filter(|line| line.contains(" call ") && line.contains(intrinsic)).count()
}

#[test]
fn every_shuffle_of_hip_keeps_its_results() {
    let rng = &mut Rng::with_seed(1);
    for (target, setting) in
        chips().flat_map(|target| [(target, HOLES), (target, FULL), (target, PARTIAL)])
    {
        let mut body = Body::default();
        let widths = (1..=target.wave_size().ilog2()).map(|bits| 1 << bits);
        let numbers = widths.flat_map(|width| (0..width).map(move |number| (width, number)));
        let mut cases: Vec<_> = numbers
            .flat_map(|case| ["index", "xor", "add", "sub"].map(|mode| (mode, case)))
            .collect();
        rng.shuffle(&mut cases);
        for (mode, (width, number)) in sample(cases.into_iter(), 12) {
            let source = body.source(mode, number, width);
            let moved = body.permute(&source, "%input");
            let rows = 0x0001_0001_0001_0001;
            let few = [rows, rows * 0xff, 0xffff, 1 << rng.u32(..32) | 1 << rng.u32(..32)];
            let used = body.among(if rng.bool() { u64::MAX } else { few[rng.usize(..4)] });
            let kept = body.add(format!("select i1 {used}, i32 {moved}, i32 1"));
            let at = body.add(format!(
                "getelementptr i64, ptr addrspace(1) %out, i32 {}",
                body.results * ROOM
            ));
            writeln!(body.text, "  store i32 {kept}, ptr addrspace(1) {at}").unwrap();
            body.results += 1;
        }
        let text =
            body.check(target, setting, &[[if setting.states_size { 64 } else { 229 }, 1, 1]]);
        assert!(count(&text, "bpermute") < body.results * 2 / 3, "{target:?}");
        assert!(count(&text, "update.dpp") > 0);
    }
}

#[test]
fn any_pattern_within_or_between_rows_keeps_its_results() {
    let rng = &mut Rng::with_seed(2);
    for target in chips() {
        let mut body = Body::default();
        for (group, crossing) in [(4, 0), (16, 0), (16, 16), (16, 32)].repeat(4) {
            let (place, start) = (
                body.add(format!("and i32 %lane, {}", group - 1)),
                body.add(format!("and i32 %lane, -{group}")),
            );
            let shift = body.add(format!("mul i32 {place}, 4"));
            let shift = body.add(format!("zext i32 {shift} to i64"));
            let picks = body.add(format!("lshr i64 {}, {shift}", rng.u64(..)));
            let picks = body.add(format!("trunc i64 {picks} to i32"));
            let pick = body.add(format!("urem i32 {picks}, {group}"));
            let near = body.add(format!("or i32 {start}, {pick}"));
            let source = body.add(format!("xor i32 {near}, {crossing}"));
            let moved = body.permute(&source, "%input");
            body.store_if("true", "i32", &moved);
        }
        let text = body.check(target, HOLES, &[[229, 1, 1]]);
        assert_eq!(count(&text, "permlane16") > 0, target.has_permlanex16());
    }
}

#[test]
fn a_uniform_source_is_read_as_one_lane() {
    for target in chips() {
        let mut body = Body::default();
        let start = body.add("and i32 %lane, -64");
        for number in ["%five", "%row"] {
            let source = body.add(format!("add i32 {start}, {number}"));
            let moved = body.permute(&source, "%input");
            body.store_if("true", "i32", &moved);
        }
        let text = body.check(target, HOLES, &[[229, 1, 1], [37, 6, 1]]);
        assert_eq!(count(&text, "bpermute") == 0, target.bpermute_reach() == target.wave_size());
    }
}

const JOINS: [(&str, &str); 6] = [
    ("i32", "add nsw i32 OWN, OTHER"),
    ("i32", "call noundef i32 @llvm.umin.i32(i32 OTHER, i32 OWN)"),
    ("i64", "add i64 OTHER, OWN"),
    ("float", "fadd float OWN, OTHER"),
    ("float", "fcmp ogt float OWN, OTHER"),
    ("double", "fadd reassoc double OWN, OTHER"),
];

fn distances(lanes: u32) -> Vec<u32> {
    (0..lanes.ilog2()).rev().map(|bits| 1 << bits).collect()
}

#[test]
fn a_descent_is_right_in_workgroups_of_any_shape() {
    let shapes = [[256, 1, 1], [229, 1, 1], [16, 16, 1], [10, 25, 1], [96, 2, 1], [1, 200, 1]];
    for target in ladder_chips() {
        let wave = target.wave_size();
        for (lanes, width, number, rises) in [
            (wave, wave, "%x", false),
            (32, 32, "%flat", false),
            (16, wave, "%x", false),
            (wave, wave, "%flat", true),
        ] {
            let mut body = Body::default();
            let mut steps = distances(lanes);
            if rises {
                steps.reverse();
            }
            let sums = JOINS.map(|join| (join.0, body.ladder("add", &steps, width, join)));
            let place = body.add(format!("urem i32 {number}, {lanes}"));
            let leads = body.add(format!("icmp eq i32 {place}, 0"));
            sums.iter().for_each(|(ty, sum)| body.store_if(&leads, ty, sum));
            let text = body.check(target, HOLES, &shapes);
            assert_eq!(
                count(&text, "bpermute"),
                8,
                "one for each word, of {lanes} lanes on {target:?}"
            );
        }
    }
}

#[test]
fn a_descent_may_skip_steps() {
    let target = Target::new("gfx90a").unwrap();
    let mut body = Body::default();
    let start = body.add("and i32 %lane, -32");
    let address = body.add(format!("shl i32 {start}, 2"));
    body.text += "  br label %after64\nafter64:\n";
    let sum = distances(64).into_iter().fold("%input".to_owned(), |own, d| {
        let is_skipped = body.add(format!("icmp ule i32 %row, {d}"));
        writeln!(body.text, "  br i1 {is_skipped}, label %after{d}, label %step{d}\nstep{d}:")
            .unwrap();
        let source = body.source("add", d, 64);
        let other = body.permute(&source, &own);
        let joined = body.add(format!("add i32 {own}, {other}"));
        writeln!(body.text, "  br label %after{d}\nafter{d}:").unwrap();
        body.add(format!("phi i32 [ {own}, %after{} ], [ {joined}, %step{d} ]", 2 * d))
    });
    // This stands first in the block where the ladder ends.
    let sum = body.add(format!("call i32 @llvm.amdgcn.ds.bpermute(i32 {address}, i32 {sum})"));
    let leads = body.add("icmp eq i32 %x, 0");
    body.store_if(&leads, "i32", &sum);
    let text =
        body.check(target, HOLES, &[[256, 1, 1], [32, 8, 1], [16, 16, 1], [40, 6, 1], [3, 80, 1]]);
    assert_eq!(count(&text, "bpermute"), 1);
}

#[test]
fn a_loop_that_counts_the_distance_is_unrolled() {
    let target = Target::new("gfx90a").unwrap();
    for (bound, permutes) in [("32", 0), ("1", 0), ("%five", 2)] {
        let mut body = Body::default();
        let mut sum = "%input".to_owned();
        body.text += "  br label %after0\nafter0:\n";
        for n in 1..=2 {
            let before = n - 1;
            writeln!(
                body.text,
                "  br label %test{n}
                test{n}:
                  %d{n} = phi i32 [ 1, %after{before} ], [ %twice{n}, %step{n} ]
                  %sum{n} = phi i32 [ {sum}, %after{before} ], [ %more{n}, %step{n} ]
                  %goes.on{n} = icmp ult i32 %d{n}, {bound}
                  br i1 %goes.on{n}, label %step{n}, label %after{n}
                step{n}:
                  %partner{n} = xor i32 %lane, %d{n}
                  %twice{n} = mul i32 %d{n}, 2"
            )
            .unwrap();
            let other = body.permute(&format!("%partner{n}"), &format!("%sum{n}"));
            writeln!(
                body.text,
                "  %more{n} = add i32 %sum{n}, {other}\n  br label %test{n}\nafter{n}:"
            )
            .unwrap();
            sum = format!("%sum{n}");
        }
        body.store_if("true", "i32", &sum);
        assert_eq!(
            count(&body.check(target, HOLES, &[[229, 1, 1]]), "bpermute"),
            permutes,
            "{bound}"
        );
    }
}

#[test]
fn a_stated_shape_needs_no_test() {
    let target = Target::new("gfx90a").unwrap();
    for (shape, permutes) in [([128, 1, 1], 0), ([16, 8, 1], 0), ([10, 10, 1], 1)] {
        let mut body = Body::default();
        let sum = body.ladder("add", &distances(16), 64, JOINS[3]);
        let leads = body.add("icmp eq i32 %x, 0");
        body.store_if(&leads, "float", &sum);
        let text = body.check(target, Setting { has_holes: true, states_size: true }, &[shape]);
        assert_eq!(count(&text, "bpermute"), permutes, "{shape:?}");
    }
}

#[test]
fn ladders_are_raised_only_where_the_result_stays() {
    let partial = [[229, 1, 1]];
    for target in ladder_chips() {
        for (mode, join) in
            ["xor", "add", "sub"].into_iter().flat_map(|mode| JOINS.map(|join| (mode, join)))
        {
            let mut body = Body::default();
            let mut steps = distances(target.wave_size());
            if mode == "sub" {
                steps.reverse();
            }
            let result = body.ladder(mode, &steps, target.wave_size(), join);
            let used = body.among(if mode == "add" { 1 } else { u64::MAX });
            body.store_if(&used, join.0, &result);

            let trips = |text: String| count(&text, "bpermute") + count(&text, "swizzle");
            let in_full_waves = trips(body.check(target, FULL, &[[128, 1, 1]]));
            let in_partial_waves = trips(body.check(target, FULL, &partial));
            body.check(target, HOLES, &partial);
            if target.name() == "gfx90a" {
                let is_free = join.0 != "float";
                assert_eq!(
                    (in_full_waves == 0, in_partial_waves == 0),
                    (is_free, is_free && mode == "sub"),
                    "{mode} {join:?}"
                );
            }
        }
    }
}
