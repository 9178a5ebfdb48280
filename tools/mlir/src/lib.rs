//! Runs Wavefold's passes on MLIR modules, through melior.
//!
//! ```
//! use melior::{ir::Module, pass::PassManager};
//! use wavefold_mlir::{Lowering, Pipeline, Settings, Target};
//!
//! let context = wavefold_mlir::context();
//! let source = "
//!     llvm.func @count(%total: !llvm.ptr<1>) attributes {rocdl.kernel} {
//!       %lane = rocdl.workitem.id.x : i32
//!       %old = llvm.atomicrmw add %total, %lane monotonic : !llvm.ptr<1>, i32
//!       llvm.return
//!     }";
//! let mut module = Module::parse(&context, source).expect("valid MLIR");
//!
//! let mut settings = Settings::default();
//! settings.target = Some(Target::new("gfx90a")?);
//! let manager = PassManager::new(&context);
//! manager.add_pass(Lowering::new(Pipeline::parse("default")?, settings).into_pass(&context));
//! manager.run(&mut module)?;
//! assert!(module.as_operation().to_string().contains("rocdl.update.dpp"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A module goes out through MLIR's own translation to LLVM IR, and comes back through
//! `wavefold-mlir-text` and MLIR's parser. Locations and other dialects' attributes go around.

#![warn(unnameable_types)]

mod device;
mod diagnostic;
mod ffi;
mod lowering;
mod ops;
mod origins;
mod prepare;
mod wave_ops;

pub use diagnostic::{Error, Remark, position};
pub use lowering::Lowering;
pub use melior;
use melior::{
    Context,
    dialect::DialectRegistry,
    ir::{Location, Module, operation::OperationLike},
    utility::{register_all_dialects, register_all_llvm_translations},
};
/// The types that [`Pipeline`], [`Settings`] and [`Target`] name.
pub use wavefold;
pub use wavefold_pass::{FloatAtomics, Settings};
pub use wavefold_pipeline::Pipeline;
pub use wavefold_rewrite::Outcome;
pub use wavefold_target::Target;

/// A context that knows all of MLIR's dialects.
pub fn context() -> Context {
    let context = Context::new();
    register(&context);
    context
}

/// Adds what a lowering needs to a context. That cannot be done while a pass runs.
fn register(context: &Context) {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry);
    context.append_dialect_registry(&registry);
    register_all_llvm_translations(context);
    for dialect in ["dlti", "gpu", "llvm", "rocdl"] {
        context.get_or_load_dialect(dialect);
    }
}

/// Reads a file of MLIR's text or bytecode; `-` is standard input. Locations name the file.
pub fn read<'c>(context: &'c Context, path: &str) -> Result<Module<'c>, Error<'c>> {
    ffi::capture_errors(context, Location::new(context, path, 0, 0), || {
        ffi::parse_file(context, path)
    })
}

/// The LLVM IR of each device module, by MLIR's own translation. Unlike `mlir-translate`, it
/// looks inside a `gpu.module`.
pub fn to_llvm_ir<'c>(context: &'c Context, module: &Module<'c>) -> Result<Vec<String>, Error<'c>> {
    register(context);
    let translate = |original: ffi::Op<'c>| {
        let draft = prepare::Draft::of(context, original);
        ffi::capture_errors(context, original.location(), || {
            draft.module.verify().then(|| ffi::translate(draft.module))?
        })
    };
    device::modules(ffi::handle(&module.as_operation())).into_iter().map(translate).collect()
}
