//! `Lower`, with its tools for when a rewrite is wrong.

use wavefold::{
    Lower, Settings, Target,
    ir::Module,
    pass::{Exit, FunctionScope, Pass, PassInfo, PassTable, Pipeline},
    pliron::{operation::Operation, result::Result},
    prelude::*,
    rewrite::Outcome,
};

const KERNEL: &str = r#"
    define amdgpu_kernel void @k(ptr addrspace(1) %sum) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %old = atomicrmw add ptr addrspace(1) %sum, i32 %id syncscope("agent") monotonic
      ret void
    }"#;

fn settings() -> Settings {
    Settings::new(Target::new("gfx1100").unwrap())
}

fn lowered(pass: &mut Lower) -> Result<String> {
    let ctx = &mut Context::new();
    let module = wavefold::ll::read(ctx, "k.ll", KERNEL)?;
    module.store(ctx);
    pass.run_on(ctx, module.op())?;
    wavefold::ll::write(ctx, &Module::of(ctx, module.op())?)
}

#[test]
fn the_output_needs_no_flag_of_llc() {
    let text = lowered(&mut Lower::new(settings())).unwrap();
    assert!(text.contains(r#""target-cpu"="gfx1100" "target-features"="+wavefrontsize32""#));
    assert!(text.contains(" asm "));
}

#[test]
fn it_runs_the_passes_of_default() {
    let default = Pipeline::parse("default").unwrap().completed(Exit::Stage, false).to_string();
    let names = Lower::PIPELINE.split(',').filter_map(|pass| pass.split('{').next());
    assert_eq!(names.collect::<Vec<_>>().join(",") + ",stamp-target", default);
}

#[test]
fn a_trace_has_the_firings_that_explain_nothing() {
    let traced = |on| {
        let mut pass = Lower::new(settings()).trace(on);
        lowered(&mut pass).unwrap();
        pass.remarks().any(|it| it.outcome == Outcome::Traced && it.source == "raise-atomic")
    };
    assert!(traced(true) && !traced(false));
}

#[test]
fn each_stage_is_printed() {
    let mut pass = Lower::new(settings()).print_ir_after_all(true);
    lowered(&mut pass).unwrap();
    let stage = |name: &str| pass.printed().split("IR Dump After ").find(|it| it.starts_with(name));
    assert!(stage("aggregate-atomics").unwrap().contains("gpu.reduce"));
    assert!(!stage("convert-to-llvm").unwrap().contains("gpu.reduce"));
}

#[test]
fn rewrites_stop_at_a_limit() {
    let combines = |count| {
        let mut pass = Lower::new(settings()).max_rewrites(count);
        let combined = lowered(&mut pass).unwrap().contains("mbcnt");
        combined.then(|| pass.last_rewrite().unwrap())
    };
    assert!(combines(0).is_none());
    let first = (1..20).find_map(combines).unwrap();
    assert!(first.to_string().starts_with("4:7: "), "{first}");
}

struct Careless;

impl Pass for Careless {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        Operation::erase(scope.function.blocks(scope.ctx)[0].terminator(scope.ctx), scope.ctx);
        Ok(true)
    }
}

#[test]
fn verification_names_the_pass_that_broke_the_module() {
    let table =
        PassTable::default().with(PassInfo::new("careless", "", &[], |_| Box::new(Careless)));
    let pipeline = Pipeline::parse_in(table, "raise,careless").unwrap();
    let error = lowered(&mut Lower::with_pipeline(settings(), pipeline).verify_each(true));
    assert!(error.unwrap_err().err.to_string().starts_with("after `careless`: "));
}
