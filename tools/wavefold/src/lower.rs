//! The whole job as one pliron pass.

use pliron::{
    builtin::ops::ModuleOp,
    context::{Context, Ptr},
    input_err, input_error,
    op::Op,
    operation::Operation,
    pass::{AnalysisManager, Pass, PassResult},
    printable::Printable,
    result::Result,
};
use wavefold_dialects::{
    Call, Module, Name, OpExt, OpPtr, Opcode, OpcodeSet, SymbolKind, install_memos, verify_op,
};
use wavefold_lds::LdsReport;
use wavefold_pass::Settings;
use wavefold_pipeline::{Execution, Log, Pipeline};
use wavefold_rewrite::{Limit, Remark};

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
    watch: Watch,
    log: Log,
}

/// The tools for when a rewrite is wrong.
#[derive(Debug, Default)]
struct Watch {
    traces: bool,
    verifies: bool,
    prints: bool,
    max_rewrites: Option<usize>,
}

impl Lower {
    /// The pipeline that [`Lower::new`] runs.
    pub const PIPELINE: &str = "raise,infer-address-spaces,raise-retry-loops,accumulate-atomics,\
        aggregate-atomics,pack-lds,lower-lds,expand-atomics{unknown=leave},simplify-shuffles,\
        lower-wave,convert-to-llvm{foreign=keep}";

    /// The pass, with the facts that the module does not state.
    pub fn new(settings: Settings) -> Self {
        Self::with_pipeline(settings, Pipeline::parse(Self::PIPELINE).expect("our own passes"))
    }

    /// The pass with a pipeline of your choice. No lowering is added, but after `lower-wave` each
    /// function records the chip and wave size that it now needs.
    pub fn with_pipeline(settings: Settings, pipeline: Pipeline) -> Self {
        let stamp = pipeline.contains("lower-wave").then_some("stamp-target");
        let pipeline = pipeline.between(None, stamp);
        Self { settings, pipeline, watch: Watch::default(), log: Log::default() }
    }

    /// Whether [`Lower::remarks`] also has every other firing of a pattern.
    #[must_use]
    pub fn trace(mut self, on: bool) -> Self {
        self.watch.traces = on;
        self
    }

    /// Whether the module is verified after each pass. The error names the pass.
    #[must_use]
    pub fn verify_each(mut self, on: bool) -> Self {
        self.watch.verifies = on;
        self
    }

    /// Whether [`Lower::printed`] has the IR after each pass.
    #[must_use]
    pub fn print_ir_after_all(mut self, on: bool) -> Self {
        self.watch.prints = on;
        self
    }

    /// Stops rewriting after this many firings, to bisect; lowerings that must happen still do.
    /// [`Lower::last_rewrite`] then names the last.
    #[must_use]
    pub fn max_rewrites(mut self, count: usize) -> Self {
        self.watch.max_rewrites = Some(count);
        self
    }

    /// Lowers a module without a pass manager. After an error the module is partly lowered.
    pub fn run_on(&mut self, ctx: &mut Context, op: ModuleOp) -> Result<()> {
        install_memos(ctx);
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
        // The passes trust the signatures of intrinsics, which pliron-llvm does not check.
        for function in module.definitions(ctx) {
            let calls = function.ops_among(ctx, OpcodeSet::of(&[Opcode::Call]));
            let is_intrinsic =
                |op: &OpPtr| Call::of(ctx, *op).is_some_and(|it| it.intrinsic(ctx).is_some());
            calls.into_iter().filter(is_intrinsic).try_for_each(|call| verify_op(ctx, call))?;
        }
        (self.log.tracing, self.log.verifies) = (self.watch.traces, self.watch.verifies);
        self.log.limit = self.watch.max_rewrites.map(Limit::new);
        let mut dumps = String::new();
        let mut print = |pass, ctx: &mut Context, module: &mut Module| {
            if self.watch.prints {
                let ir = module.operation();
                dumps += &format!("// -----// IR Dump After {pass} //----- //\n{}\n", ir.disp(ctx));
            }
            Ok(())
        };
        let mut execution = Execution::new(&self.pipeline, &self.settings);
        let lowered = execution.run_whole(ctx, &mut module, &mut self.log, &mut print);
        self.log.printed += &dumps;
        module.store(ctx);
        lowered.map(drop)
    }

    /// What the last run did to each atomic, or why it did nothing.
    pub fn remarks(&self) -> impl Iterator<Item = &Remark> {
        self.log.remarks.iter().map(|logged| &logged.remark)
    }

    /// What the last run printed, even if it failed.
    pub fn printed(&self) -> &str {
        &self.log.printed
    }

    /// The firing at which [`Lower::max_rewrites`] stopped the last run, if it did.
    pub fn last_rewrite(&self) -> Option<Remark> {
        self.log.limit.as_ref()?.last()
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
