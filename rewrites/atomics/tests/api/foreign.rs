//! Atomics beside the ops of another dialect, and inside their regions.

use pliron::{
    basic_block::BasicBlock,
    builtin::op_interfaces::IsTerminatorInterface,
    derive::{op_interface_impl, pliron_op},
    irbuild::{
        inserter::OpInsertionPoint::AtBlockEnd, listener::DummyListener, rewriter::IRRewriter,
    },
    linked_list::ContainsLinkedList,
    operation::Operation,
};
use wavefold_atomics::{Options, Subject, accumulation_patterns, aggregation_patterns};
use wavefold_dialects::{
    Builder, Meaning, Module, OpcodeSet,
    interfaces::{BuildIfInterface, Control, ControlInterface, MeaningInterface},
    prelude::*,
    verify_module,
};
use wavefold_ll::Source;
use wavefold_pass::{Facts, Settings};
use wavefold_rewrite::{Remarks, apply_once};
use wavefold_sim::{Floats, Launch};

/// An `if` whose dialect can build more of them.
#[pliron_op(name = "test.if", format, verifier = "succ")]
struct IfOp;

/// One whose dialect cannot.
#[pliron_op(name = "test.lone_if", format, verifier = "succ")]
struct LoneIfOp;

#[pliron_op(name = "test.yield", format, interfaces = [IsTerminatorInterface], verifier = "succ")]
struct YieldOp;

#[pliron_op(name = "test.pure", format, verifier = "succ")]
struct PureOp;

#[pliron_op(name = "test.silent", format, verifier = "succ")]
struct SilentOp;

fn append<T: Op>(
    b: &mut Builder,
    results: Vec<TypeHandle>,
    operands: Vec<Value>,
    regions: usize,
) -> OpPtr {
    let op = Operation::new(b.ctx, T::get_concrete_op_info(), results, operands, vec![], regions);
    for index in 0..regions {
        let region = op.deref(b.ctx).get_region(index);
        BasicBlock::new(b.ctx, None, vec![]).insert_at_back(region, b.ctx);
    }
    b.append(op)
}

#[op_interface_impl]
impl ControlInterface for IfOp {
    fn control(&self, ctx: &Context) -> Control {
        Control::If { condition: self.op.operand(ctx, 0) }
    }
}

#[op_interface_impl]
impl ControlInterface for LoneIfOp {
    fn control(&self, ctx: &Context) -> Control {
        Control::If { condition: self.op.operand(ctx, 0) }
    }
}

#[op_interface_impl]
impl BuildIfInterface for IfOp {
    fn build_if(&self, b: &mut Builder, condition: Value, results: Vec<TypeHandle>) -> OpPtr {
        append::<Self>(b, results, vec![condition], 2)
    }

    fn build_yield(&self, b: &mut Builder, values: Vec<Value>) {
        append::<YieldOp>(b, vec![], values, 0);
    }
}

#[op_interface_impl]
impl MeaningInterface for PureOp {
    fn meaning(&self, _: &Context) -> Meaning {
        Meaning::PURE
    }
}

fn read(ctx: &mut Context, body: &str) -> (Module, Function) {
    let text = format!(
        r#"target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @run(ptr addrspace(1) %p, ptr addrspace(1) %out) "target-cpu"="gfx90a" {{
        entry:
          %x = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          ret void
        }}"#
    );
    let source = Source::new("test.ll", text, None).expect("the kernel scans");
    let module = source.read_module(ctx).expect("the kernel reads");
    let function = module.definitions(ctx)[0];
    (module, function)
}

fn only(ctx: &Context, function: Function, opcode: Opcode) -> OpPtr {
    function.ops_among(ctx, OpcodeSet::of(&[opcode]))[0]
}

/// A kernel whose lanes each store a ticket, inside a `T` that tests `%x` so.
fn tickets_inside<T: Op>(ctx: &mut Context, test: &str, address: &str) -> (Module, Function) {
    let body = format!(
        "%takes = icmp {test}
        %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
        %ticket = atomicrmw add ptr addrspace(1) {address}, i32 %x monotonic
        store i32 %ticket, ptr addrspace(1) %slot"
    );
    let (module, function) = read(ctx, &body);
    let [takes, atomic, store] =
        [Opcode::ICmp, Opcode::AtomicRmw, Opcode::Store].map(|it| only(ctx, function, it));
    let rewriter = &mut IRRewriter::<DummyListener>::default();
    let b = &mut Builder::before(ctx, rewriter, atomic);
    let around = append::<T>(b, vec![], vec![takes.result(b.ctx)], 1);
    let region = around.deref(b.ctx).get_region(0);
    let block = region.deref(b.ctx).get_head().expect("the region has a block");
    for op in [atomic, store] {
        op.unlink(b.ctx);
        op.insert_at_back(block, b.ctx);
    }
    b.move_to(AtBlockEnd(block));
    append::<YieldOp>(b, vec![], vec![], 0);
    (module, function)
}

/// Applies one set, and returns its only remark.
fn remark(ctx: &mut Context, module: &Module, function: Function, accumulates: bool) -> String {
    let settings = Settings::default().group_by_address(true).hide_from_llc(false);
    let facts = Facts::of(ctx, function, module, &settings).expect("the chip is known");
    let (subject, mut remarks) = (Subject::new(ctx, function, module, &facts), Remarks::new());
    let patterns = if accumulates { accumulation_patterns } else { aggregation_patterns };
    let patterns = patterns(ctx, &subject, Options::from(&settings));
    apply_once(ctx, function.0, &patterns, &mut remarks);
    verify_module(ctx, module).unwrap_or_else(|error| panic!("{error}"));
    let [remark] = &remarks.take()[..] else { panic!("each atomic gets one remark") };
    remark.message.to_string()
}

#[test]
fn an_atomic_in_a_region_is_combined_with_the_dialects_if() {
    let ctx = &mut Context::new();
    let (module, function) = tickets_inside::<IfOp>(ctx, "ugt i32 %x, 9", "%p");
    let launch = Launch::new("run").group_size([64, 1, 1]).arg(vec![0u32]).arg(vec![0u32; 64]);
    let before = launch.run(ctx, &module).expect("the input runs");
    assert!(remark(ctx, &module, function, false).starts_with("combined into one atomic"));

    let after = launch.run(ctx, &module).expect("the output runs");
    assert!(before.difference(&after, Floats::Exact).is_none());
    assert_eq!([before, after].map(|run| run.counters().atomic_lane_ops), [54, 1]);
    assert_eq!(function.blocks(ctx).len(), 1);
    assert!(remark(ctx, &module, function, false).starts_with("only one lane reaches it"));
}

#[test]
fn a_region_keeps_its_one_block() {
    let ctx = &mut Context::new();
    let (module, function) = tickets_inside::<LoneIfOp>(ctx, "ugt i32 %x, 9", "%p");
    assert!(remark(ctx, &module, function, false).ends_with("so no lane can be singled out"));
    let (module, function) = tickets_inside::<IfOp>(ctx, "ugt i32 %x, 9", "%slot");
    assert!(remark(ctx, &module, function, false).ends_with("grouping by address needs a loop"));
}

#[test]
fn the_test_of_a_dialects_if_can_single_out_a_lane() {
    let ctx = &mut Context::new();
    let (module, function) = tickets_inside::<IfOp>(ctx, "eq i32 %x, 9", "%p");
    assert!(remark(ctx, &module, function, false).starts_with("only one lane reaches it"));
}

fn remark_on_loop_with<T: Op>() -> String {
    let ctx = &mut Context::new();
    let body = "br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          atomicrmw add ptr addrspace(1) %p, i32 %i monotonic
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %x
          br i1 %more, label %loop, label %done
        done:";
    let (module, function) = read(ctx, body);
    let (atomic, rewriter) =
        (only(ctx, function, Opcode::AtomicRmw), &mut IRRewriter::<DummyListener>::default());
    append::<T>(&mut Builder::before(ctx, rewriter, atomic), vec![], vec![], 0);
    remark(ctx, &module, function, true)
}

#[test]
fn only_an_op_of_unknown_meaning_keeps_an_atomic_in_its_loop() {
    assert!(remark_on_loop_with::<PureOp>().starts_with("it accumulates"));
    assert!(remark_on_loop_with::<SilentOp>().ends_with("whose effects are unknown"));
}
