//! The library's two entries, on a context of the caller's own.

use std::{cell::RefCell, rc::Rc};

use melior::{
    Context,
    ir::{Module, operation::OperationLike},
    pass::PassManager,
};
use wavefold_mlir::{Lowering, Pipeline, Settings, Target, position};

const COUNT: &str = r#"
    gpu.module @good {
      llvm.func @count(%total: !llvm.ptr<1>) attributes {rocdl.kernel} {
        %lane = rocdl.workitem.id.x : i32
        %old = llvm.atomicrmw add %total, %lane monotonic : !llvm.ptr<1>, i32
        llvm.return
      }
    }"#;

const FOREIGN: &str = r#"
    gpu.module @bad {
      llvm.func @wait() {
        nvvm.barrier0 loc("wait.py":3:4)
        llvm.return
      }
    }"#;

fn lowering() -> Lowering {
    let mut settings = Settings::default();
    settings.target = Some(Target::new("gfx90a").unwrap());
    Lowering::new(Pipeline::parse("default").unwrap(), settings)
}

#[test]
fn an_error_in_one_device_module_leaves_all_unchanged() {
    let context = wavefold_mlir::context();
    let mut module = Module::parse(&context, &format!("{COUNT}{FOREIGN}")).unwrap();
    let before = module.as_operation().to_string();
    let error = lowering().run(&context, &mut module).unwrap_err();
    assert_eq!(position(error.location), "wait.py:3:4");
    assert_eq!(module.as_operation().to_string(), before);
}

#[test]
fn the_pass_reports_an_error_to_the_handlers_of_the_context() {
    let context = wavefold_mlir::context();
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = seen.clone();
    context.attach_diagnostic_handler(move |diagnostic| {
        log.borrow_mut().push(position(diagnostic.location()));
        true
    });
    let manager = PassManager::new(&context);
    manager.add_pass(lowering().into_pass(&context));
    assert!(manager.run(&mut Module::parse(&context, FOREIGN).unwrap()).is_err());
    assert_eq!(*seen.borrow(), ["wait.py:3:4"]);
}

#[test]
fn the_pass_prepares_a_bare_context_and_does_not_lower_twice() {
    let context = Context::new();
    let manager = PassManager::new(&context);
    manager.add_pass(lowering().into_pass(&context));
    let mut module = Module::parse(&context, COUNT).unwrap();
    let mut scan_steps = || {
        manager.run(&mut module).unwrap();
        assert!(module.as_operation().verify());
        module.as_operation().to_string().matches("rocdl.update.dpp").count()
    };
    let once = scan_steps();
    assert!(once > 0);
    assert_eq!(scan_steps(), once);
}
