//! The library as its users see it.

use pliron::derive::{op_interface_impl, pliron_op};
use pliron::operation::Operation;
use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;
use wavefold_sim::{
    Error, FaultKind, Floats, Launch, Number, Output, Races, Semantics, SimulatedOp,
};
use wavefold_target::AddressSpace;

const SCALE: &str = r"
define amdgpu_kernel void @scale(ptr addrspace(1) %data, i32 %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %slot
  %scaled = mul nsw i32 %value, %factor
  store i32 %scaled, ptr addrspace(1) %slot
  ret void
}";

fn read(text: &'static str) -> (Context, Module) {
    let mut ctx = Context::new();
    let module =
        wavefold_ll::Source::new("test.ll", text, None).unwrap().read_module(&mut ctx).unwrap();
    (ctx, module)
}

fn scale<'a>(data: &[i32], factor: i32) -> Launch<'a> {
    Launch::new("scale").group_size([data.len() as u32, 1, 1]).arg(data).arg(factor)
}

fn find(ctx: &Context, module: &Module, opcode: Opcode) -> OpPtr {
    module.definitions(ctx)[0].ops(ctx).into_iter().find(|op| op.opcode(ctx) == opcode).unwrap()
}

fn fault_kind(error: Error) -> (FaultKind, u32) {
    let Error::Fault(fault) = error else { panic!("{error}") };
    (fault.kind, fault.lane)
}

#[test]
fn typed_buffers_go_in_and_come_out() {
    let (ctx, module) = read(SCALE);
    let outcome = scale(&[1, -2, 3], 5).run(&ctx, &module).unwrap();
    assert_eq!(outcome.buffer(0).unwrap().to_vec::<i32>(), [5, -10, 15]);
    assert_eq!(outcome.buffer(1), None);
    assert_eq!(std::thread::spawn(move || outcome.counters()).join().unwrap().instructions, 6);
}

#[test]
fn poison_may_become_anything_but_nothing_may_become_poison() {
    let (ctx, module) = read(SCALE);
    let overflowing = scale(&[1, i32::MAX], 2);
    let (kind, lane) = fault_kind(overflowing.run(&ctx, &module).unwrap_err());
    assert!(matches!(kind, FaultKind::Poison(_)) && lane == 1);

    let poisoned = overflowing.allow_undefined_results().run(&ctx, &module).unwrap();
    let defined = scale(&[1, 7], 2).run(&ctx, &module).unwrap();
    assert_eq!(poisoned.difference(&defined, Floats::Exact), None);
    let difference = defined.difference(&poisoned, Floats::Exact).unwrap();
    assert_eq!(
        (difference.output, difference.index, difference.found),
        (Output::Argument(0), 1, Number::Undefined)
    );
}

#[test]
fn a_wrong_claim_of_uniformity_is_a_fault() {
    let (ctx, module) = read(SCALE);
    let product = find(&ctx, &module, Opcode::Mul);
    let claim = |operand| {
        scale(&[4, 4, 9], 2)
            .expect_uniform(&|op, index| (op, index) == (product, operand))
            .run(&ctx, &module)
    };
    assert!(claim(1).is_ok());
    assert_eq!(fault_kind(claim(0).unwrap_err()), (FaultKind::NotUniform(0), 2));
}

#[test]
fn a_race_is_a_warning_or_a_fault_as_asked() {
    let (ctx, module) = read(SCALE);
    let twice = scale(&[1, 2], 3).groups([2, 1, 1]);
    let warned = twice.run(&ctx, &module).unwrap();
    assert!(matches!(warned.warnings()[0].kind, FaultKind::Race { in_lds: false, offset: 0, .. }));
    let (kind, _) = fault_kind(twice.clone().races(Races::Fault).run(&ctx, &module).unwrap_err());
    assert_eq!(kind, warned.warnings()[0].kind);
    assert!(twice.races(Races::Ignore).run(&ctx, &module).unwrap().warnings().is_empty());
}

/// Adds the word that a pointer names in the last active lane to each lane's own.
#[pliron_op(name = "test.add_last", format, verifier = "succ")]
struct AddLastOp;

#[op_interface_impl]
impl SimulatedOp for AddLastOp {
    fn semantics(&self, _: &Context) -> Semantics {
        Box::new(|wave| {
            let last = wave.active_lanes().last().unwrap();
            let shared = wave.load(last, AddressSpace::Global, wave.operand(0, last), 4)?;
            for lane in wave.active_lanes() {
                let sum = shared.zip(wave.operand(1, lane)).map(|(shared, own)| shared + own);
                wave.set_result(0, lane, sum);
            }
            Ok(())
        })
    }
}

#[test]
fn an_op_of_another_dialect_runs_through_its_interface() {
    let (mut ctx, module) = read(SCALE);
    let [load, product] = [Opcode::Load, Opcode::Mul].map(|opcode| find(&ctx, &module, opcode));
    let (operands, types) =
        (vec![load.operand(&ctx, 0), load.result(&ctx)], vec![load.result_type(&ctx)]);
    let op =
        Operation::new(&mut ctx, AddLastOp::get_concrete_op_info(), types, operands, Vec::new(), 0);
    op.insert_before(&ctx, product);
    Operation::replace_operand(product, &ctx, 0, op.result(&ctx));
    let outcome = scale(&[1, 2, -10], 2).run(&ctx, &module).unwrap();
    assert_eq!(outcome.buffer(0).unwrap().to_vec::<i32>(), [-18, -16, -40]);
}
