//! A stock module goes out stock, does the same, and keeps its locations and metadata.

use hook_example::{GROUP_SIZE, KERNEL, LINE, build, pass};
use wavefold::{
    Lower, Settings, Target, foreign_remains,
    ir::Module,
    pliron::{
        builtin::ops::ModuleOp,
        location::Location,
        op::verify_op,
        pass::{AnalysisManager, Pass, Passes},
    },
    pliron_llvm::metadata::{get_attachments, verify_metadata},
    prelude::*,
    rewrite::nested_ops,
    sim::Launch,
};

fn run(ctx: &Context, module: ModuleOp, target: Target) -> (Vec<u32>, f32, u64) {
    let launch = Launch::new(KERNEL).target(target).group_size([GROUP_SIZE, 1, 1]).dynamic_lds(4);
    let launch = launch.arg(vec![0u32; GROUP_SIZE as usize]).arg(vec![0f32]);
    let outcome = launch.run(ctx, &Module::of(ctx, module).unwrap()).unwrap();
    (
        outcome.buffer(0).unwrap().to_vec(),
        outcome.buffer(1).unwrap().to_vec::<f32>()[0],
        outcome.counters().atomic_lane_ops,
    )
}

fn count(ctx: &Context, module: ModuleOp, opcode: Opcode) -> usize {
    nested_ops(ctx, module.get_operation())
        .into_iter()
        .filter(|op| op.opcode(ctx) == opcode)
        .count()
}

#[test]
fn each_wave_issues_one_atomic_and_the_module_stays_stock() {
    for chip in ["gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        let (ctx, target) = (&mut Context::new(), Target::new(chip).unwrap());
        let module = build(ctx, 30);
        let (slots, total, atomics) = run(ctx, module, target);
        assert_eq!((total, atomics), (GROUP_SIZE as f32, u64::from(2 * GROUP_SIZE)));

        let mut passes = Passes::default();
        passes.add_pass(pass(target));
        passes.run(module.get_operation(), ctx, &mut AnalysisManager::default()).unwrap();

        assert_eq!(
            foreign_remains(ctx, module).iter().map(ToString::to_string).collect::<Vec<_>>(),
            [""; 0],
            "{chip}"
        );
        verify_op(&module, ctx).unwrap();
        verify_metadata(ctx, module).unwrap();
        assert_eq!(
            run(ctx, module, target),
            (slots, total, u64::from(2 * GROUP_SIZE / target.wave_size())),
            "{chip}"
        );
    }
}

#[test]
fn locations_and_loop_metadata_survive() {
    let ctx = &mut Context::new();
    let module = build(ctx, 30);
    pass(Target::new("gfx1100").unwrap()).run_on(ctx, module).unwrap();
    let ops = Module::of(ctx, module).unwrap().definitions(ctx)[0].ops(ctx);
    let acting = ops
        .iter()
        .filter(|op| matches!(op.opcode(ctx), Opcode::AtomicRmw | Opcode::CondBr | Opcode::Store));
    for op in acting {
        assert!(matches!(op.location(ctx), Location::SrcPos { pos, .. } if pos.line == LINE));
    }
    let latches = ops.iter().filter(|op| {
        get_attachments(ctx, **op).is_some_and(|kinds| kinds.get("llvm.loop").is_some())
    });
    assert_eq!(latches.count(), 1);
}

#[test]
fn a_float_add_without_hints_is_left_to_llvm() {
    for settings in [Settings::new(Target::new("gfx90a").unwrap()), Settings::default()] {
        let ctx = &mut Context::new();
        let module = build(ctx, 30);
        Lower::new(settings.kernel(KERNEL)).run_on(ctx, module).unwrap();
        assert_eq!(
            (count(ctx, module, Opcode::AtomicRmw), count(ctx, module, Opcode::AtomicCmpxchg)),
            (2, 0)
        );
    }
}

#[test]
fn a_kernel_that_is_not_there_is_an_error() {
    let ctx = &mut Context::new();
    let module = build(ctx, 30);
    let error = Lower::new(Settings::default().kernel("typo")).run_on(ctx, module).unwrap_err();
    assert!(error.to_string().contains("the kernel `typo`"), "{error}");
}

#[test]
fn a_stage_that_is_not_lowered_is_reported_as_foreign() {
    let ctx = &mut Context::new();
    let module = build(ctx, 30);
    Lower::with_pipeline(Settings::default(), wavefold::pass::Pipeline::parse("raise").unwrap())
        .run_on(ctx, module)
        .unwrap();
    assert!(
        foreign_remains(ctx, module).iter().any(|foreign| foreign.what == "op `gpu.atomic_rmw`")
    );
}
