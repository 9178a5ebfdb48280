//! The whole job as one pliron pass.

use pliron::{
    builtin::ops::ModuleOp,
    context::{Context, Ptr},
    input_err, input_error,
    op::Op,
    operation::Operation,
    pass::{AnalysisManager, Pass, PassResult},
    result::Result,
};
use wavefold_dialects::{Module, Name, OpExt, SymbolKind};
use wavefold_lds::LdsReport;
use wavefold_pass::Settings;
use wavefold_pipeline::{Log, Pipeline};
use wavefold_rewrite::Remark;

/// Packs LDS, combines atomics and lowers wave operations in a module of pliron-llvm ops.
///
/// A module that comes in as stock pliron-llvm, with any `gpu` ops among its own, goes out as
/// stock pliron-llvm. Ops of other dialects stay; [`foreign_remains`](crate::foreign_remains)
/// lists them. An atomic becomes a retry loop only if the [`Settings`] show that it must; the
/// rest is left to LLVM.
#[derive(Debug)]
pub struct Lower {
    settings: Settings,
    pipeline: Pipeline,
    log: Log,
}

impl Lower {
    /// The pipeline that [`Lower::new`] runs.
    pub const PIPELINE: &str = "raise,infer-address-spaces,raise-retry-loops,accumulate-atomics,\
        aggregate-atomics,pack-lds,lower-lds,expand-atomics{unknown=leave},lower-wave,\
        convert-to-llvm{foreign=keep}";

    /// The pass, with the facts that the module does not state.
    pub fn new(settings: Settings) -> Self {
        Self::with_pipeline(settings, Pipeline::parse(Self::PIPELINE).expect("our own passes"))
    }

    /// The pass with a pipeline of your choice, which runs just as it is written.
    pub fn with_pipeline(settings: Settings, pipeline: Pipeline) -> Self {
        Self { settings, pipeline, log: Log::default() }
    }

    /// Lowers a module without a pass manager. After an error the module is partly lowered.
    pub fn run_on(&mut self, ctx: &mut Context, op: ModuleOp) -> Result<()> {
        let mut module = Module::of(ctx, op)?;
        let is_defined = |name: &str| {
            let symbol = module.find(&Name::Text(name.into())).map(|id| &module[id]);
            symbol.is_some_and(|symbol| symbol.kind == SymbolKind::Function && symbol.is_definition)
        };
        if let Some(kernel) = self.settings.kernels.iter().find(|kernel| !is_defined(kernel)) {
            return input_err!(
                op.loc(ctx),
                "the settings name the kernel `{}`, which the module does not define",
                kernel
            );
        }
        self.log = Log::default();
        let lowered = self.pipeline.run(ctx, &mut module, &self.settings, &mut self.log);
        module.store(ctx);
        lowered.map(drop)
    }

    /// What the last run did to each atomic, or why it did nothing.
    pub fn remarks(&self) -> impl Iterator<Item = &Remark> {
        self.log.remarks.iter().map(|logged| &logged.remark)
    }

    /// Each kernel's LDS after the last run, if [`Settings::report`] is set.
    pub fn lds_report(&self) -> Option<&LdsReport> {
        self.log.findings.get()
    }
}

impl Pass for Lower {
    fn name(&self) -> &str {
        "wavefold-lower"
    }

    fn run(
        &mut self,
        op: Ptr<Operation>,
        ctx: &mut Context,
        _: &mut AnalysisManager,
    ) -> Result<PassResult> {
        let module = Operation::get_op(op, ctx).ok_or_else(|| {
            input_error!(op.location(ctx), "`wavefold-lower` runs on a `builtin.module`")
        })?;
        self.run_on(ctx, module)?;
        let mut result = PassResult::default();
        result.ir_changed = pliron::irbuild::IRStatus::Changed;
        Ok(result)
    }
}
