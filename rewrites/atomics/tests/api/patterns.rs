//! Runs each kind of atomic before and after the public pattern sets, and tests their limits.

use wavefold_atomics::{
    Options, Subject, accumulation_patterns, aggregation_patterns, retry_loop_patterns,
};
use wavefold_dialects::{prelude::Context, verify_module};
use wavefold_ll::Source;
use wavefold_pass::{Backend, Facts, FloatAtomics, Settings};
use wavefold_rewrite::{Remarks, apply_once};
use wavefold_sim::{Floats, Launch};

const INTEGER_KINDS: [&str; 10] =
    ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "xchg"];
const FLOAT_KINDS: [&str; 7] = ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum", "xchg"];

/// Two thirds of the lanes run `body`, with `%slot` of their own and a small number in `%v`.
fn kernel(body: &str) -> String {
    format!(
        r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) noalias %p, ptr addrspace(1) %out, i32 %u) "target-cpu"="gfx90a" {{
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %x
  %scattered = mul i32 %x, 5
  %bits = and i32 %scattered, 7
  %v = sub i32 %bits, 3
  %third = urem i32 %x, 3
  %is_active = icmp ne i32 %third, 0
  br i1 %is_active, label %body, label %done
body:
{body}
  br label %done
done:
  ret void
}}"#
    )
}

/// Applies all three sets, checks that the results stay, and returns the lanes' atomics that are left.
fn atomics_after(body: &str, settings: &Settings) -> u64 {
    let (ctx, text) = (&mut Context::new(), kernel(body));
    let source = Source::new("test.ll", text.clone(), None).expect("the kernel scans");
    let module = source.read_module(ctx).expect("the kernel reads");
    let cells = vec![0x4000_4000_4000_4000u64; 64];
    let launch = Launch::new("run").group_size([64, 1, 1]).arg(cells).arg(vec![0u64; 64]).arg(2u32);
    let before = launch.run(ctx, &module).expect("the input runs");

    let function = module.definitions(ctx)[0];
    let facts = Facts::of(ctx, function, &module, settings).expect("the chip is known");
    let (subject, options) =
        (Subject::new(ctx, function, &module, &facts), Options::from(settings));
    for stage in 0..3 {
        let patterns = match stage {
            0 => retry_loop_patterns(ctx, &subject),
            1 => accumulation_patterns(ctx, &subject, options),
            _ => aggregation_patterns(ctx, &subject, options),
        };
        apply_once(ctx, function.0, &patterns, &mut Remarks::new());
        verify_module(ctx, &module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }

    let after = launch.run(ctx, &module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(before.difference(&after, Floats::Exact).is_none(), "the results differ:\n{text}");
    after.counters().atomic_lane_ops
}

/// Every kind and type, with uniform and per-lane operands, and the old value stored or not.
fn updates(pointer: &str) -> Vec<String> {
    let integers = [("i8", "trunc"), ("i16", "trunc"), ("i32", "bitcast"), ("i64", "sext")];
    let integers = integers.iter().flat_map(|ty| INTEGER_KINDS.map(|kind| (ty, kind)));
    let floats =
        [("half", "sitofp"), ("bfloat", "sitofp"), ("float", "sitofp"), ("double", "sitofp")];
    let floats = floats.iter().flat_map(|ty| FLOAT_KINDS.map(|kind| (ty, kind)));
    let mut bodies = Vec::new();
    for ((ty, cast), kind) in integers.chain(floats) {
        for word in ["%u", "%v"] {
            // Small whole numbers add up exactly in any order.
            let update = format!(
                "%start = {cast} i32 6 to {ty}
                store {ty} %start, ptr addrspace(1) {pointer}
                %operand = {cast} i32 {word} to {ty}
                %old = atomicrmw {kind} ptr addrspace(1) {pointer}, {ty} %operand monotonic"
            );
            bodies.extend([format!("{update}\nstore {ty} %old, ptr addrspace(1) %slot"), update]);
        }
    }
    bodies
}

fn on_both_backends(group_by_address: bool) -> [Settings; 2] {
    [Backend::Amdgpu, Backend::Spirv].map(|backend| {
        let mut settings = Settings::default().float_atomics(FloatAtomics::Reassociate);
        (settings.backend, settings.group_by_address) = (backend, group_by_address);
        settings
    })
}

#[test]
fn a_wave_issues_one_atomic_for_a_uniform_address() {
    for settings in on_both_backends(false) {
        for body in updates("%p") {
            assert_eq!(atomics_after(&body, &settings), 1, "{body}");
        }
    }
}

#[test]
fn a_wave_issues_one_atomic_for_each_of_four_bins() {
    let bin = "%bin = and i32 %x, 3\n%cell = getelementptr i64, ptr addrspace(1) %p, i32 %bin";
    for settings in on_both_backends(true) {
        for body in updates("%cell") {
            assert_eq!(atomics_after(&format!("{bin}\n{body}"), &settings), 4, "{body}");
        }
    }
}

#[test]
fn a_retry_loop_in_a_counted_loop_ends_as_one_atomic() {
    for operation in ["add", "sub", "and", "or", "xor"] {
        let body = format!(
            "  br label %round
            round:
              %i = phi i32 [ 0, %body ], [ %next, %latch ]
              %operand = xor i32 %i, %v
              br label %retry
            retry:
              %seen = atomicrmw or ptr addrspace(1) %p, i32 0 monotonic
              %new = {operation} i32 %seen, %operand
              %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
              %ok = extractvalue {{ i32, i1 }} %pair, 1
              br i1 %ok, label %latch, label %retry
            latch:
              %next = add i32 %i, 1
              %more = icmp ult i32 %next, %u
              br i1 %more, label %round, label %after
            after:"
        );
        assert_eq!(atomics_after(&body, &Settings::default()), 1, "{operation}");
    }
}

/// Why the two loop passes leave the atomics of `body`, in a module that must stay stock.
fn misses(body: &str) -> Vec<String> {
    let ctx = &mut Context::new();
    let source = Source::new("test.ll", kernel(body), None).expect("the kernel scans");
    let mut module = source.read_module(ctx).expect("the kernel reads");
    module.is_stock = true;
    let function = module.definitions(ctx)[0];
    let facts = Facts::of(ctx, function, &module, &Settings::default()).expect("the chip is known");
    let subject = Subject::new(ctx, function, &module, &facts);
    let patterns = retry_loop_patterns(ctx, &subject);
    let patterns = patterns.and(accumulation_patterns(ctx, &subject, Options::default()));
    let mut remarks = Remarks::new();
    assert!(!apply_once(ctx, function.0, &patterns, &mut remarks));
    remarks.iter().map(|remark| remark.message.to_string()).collect()
}

#[test]
fn a_stock_module_gets_no_atomic_that_it_cannot_hold() {
    let body = "  br label %retry
        retry:
          %seen = load i32, ptr addrspace(1) %p
          %old = bitcast i32 %seen to float
          %larger = call float @llvm.maximum.f32(float %old, float 1.0)
          %new = bitcast float %larger to i32
          %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
          %ok = extractvalue { i32, i1 } %pair, 1
          br i1 %ok, label %after, label %retry
        after:";
    assert_eq!(misses(body), ["pliron-llvm has no atomic for this operation"]);
}

#[test]
fn a_loop_tells_only_so_many_places_apart() {
    let store = |index| {
        format!(
            "%p{index} = getelementptr i32, ptr addrspace(1) %p, i32 {index}
            store i32 %i, ptr addrspace(1) %p{index}\n"
        )
    };
    let stores: String = (1..=64).map(store).collect();
    let body = format!(
        "  br label %round
        round:
          %i = phi i32 [ 0, %body ], [ %next, %round ]
          atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
          {stores}
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %u
          br i1 %more, label %round, label %after
        after:"
    );
    assert_eq!(misses(&body), ["the loop accesses too many places"]);
}
