//! The two steps of a pass, and what each is handed.

use std::{any::Any, sync::Arc};

use pliron::{context::Context, result::Result};
use wavefold_dialects::{Cfg, Function, Module, ModuleInfo, OpcodeSet, SymbolId};
use wavefold_rewrite::Remarks;

use crate::{Analyses, Facts, OptionInfo, Options, Settings};

/// Plain data that plans leave for a report, one value of each type.
#[derive(Debug, Default)]
pub struct Findings(Vec<Box<dyn Any + Send>>);

impl Findings {
    /// Adds a value, in place of any of its type.
    pub fn publish<T: Any + Send>(&mut self, value: T) {
        self.0.retain(|present| !present.is::<T>());
        self.0.push(Box::new(value));
    }

    /// The value of this type.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| value.downcast_ref())
    }
}

/// What a plan sees.
#[non_exhaustive]
pub struct ModuleScope<'a> {
    /// The context of the module's ops.
    pub ctx: &'a mut Context,
    /// The module, which may be lazy. Call `refresh_references` before reading those.
    pub module: &'a mut Module,
    /// The user's choices.
    pub settings: &'a Settings,
    /// Where to say what was done, and why no more was.
    pub remarks: &'a mut Remarks,
    /// Where to leave data for a report.
    pub findings: &'a mut Findings,
}

impl<'a> ModuleScope<'a> {
    /// Bundles its fields.
    pub fn new(
        ctx: &'a mut Context,
        module: &'a mut Module,
        settings: &'a Settings,
        remarks: &'a mut Remarks,
        findings: &'a mut Findings,
    ) -> Self {
        Self { ctx, module, settings, remarks, findings }
    }

    /// The facts of a function, read without its body.
    pub fn facts(&mut self, function: SymbolId) -> Result<Facts> {
        let settings = self.settings;
        self.module.inspect(self.ctx, function, false, |ctx, info, function| {
            Facts::of(ctx, function, info, settings)
        })?
    }
}

/// What a function step sees. It may change that function and nothing else.
#[non_exhaustive]
pub struct FunctionScope<'a> {
    /// The context of the function, which need not be the plan's: types and ops do not carry over.
    pub ctx: &'a mut Context,
    /// The function. It has a body.
    pub function: Function,
    /// The module around it. When functions stream, every plan of the pipeline has run already.
    pub module: &'a ModuleInfo,
    /// The opcodes that may occur in it, as the step starts.
    pub opcodes: OpcodeSet,
    /// What is known of the function.
    pub facts: &'a Facts,
    /// The user's choices.
    pub settings: &'a Settings,
    /// Where to say what was done, and why no more was.
    pub remarks: &'a mut Remarks,
    /// Text for the user. The driver writes it to standard error, in the order of the functions.
    pub printed: &'a mut String,
    /// What [`FunctionScope::analysis`] has computed. It is kept while no step changes the function.
    pub analyses: Analyses,
}

impl<'a> FunctionScope<'a> {
    /// Bundles its fields.
    pub fn new(
        ctx: &'a mut Context,
        function: Function,
        module: &'a ModuleInfo,
        facts: &'a Facts,
        settings: &'a Settings,
        remarks: &'a mut Remarks,
        printed: &'a mut String,
    ) -> Self {
        let (opcodes, analyses) = (OpcodeSet::ALL, Analyses::default());
        Self { ctx, function, module, opcodes, facts, settings, remarks, printed, analyses }
    }

    /// An analysis of the function, computed once until the function changes. A step that changes it
    /// and then asks again calls [`Analyses::clear`] in between.
    pub fn analysis<T: Analysis>(&self) -> Arc<T> {
        self.analyses.get_or(|| T::compute(self))
    }
}

/// Facts about a function that follow from its body, and that several passes need.
pub trait Analysis: Any + Sized {
    /// Computes it. It may ask the scope for other analyses.
    fn compute(scope: &FunctionScope) -> Self;
}

impl Analysis for Cfg {
    fn compute(scope: &FunctionScope) -> Self {
        Self::new(scope.ctx, scope.function)
    }
}

/// One step of a pipeline. Each run makes a new one, so a plan may keep its result in `self`.
pub trait Pass: Send + Sync {
    /// Plans for the module, and changes its module-level ops.
    fn plan(&mut self, _scope: &mut ModuleScope) -> Result<()> {
        Ok(())
    }

    /// The function step is skipped where none of these occur. `None` runs it on every function.
    fn opcodes(&self) -> Option<OpcodeSet> {
        None
    }

    /// Changes one function, and says whether it did.
    fn run(&self, scope: &mut FunctionScope) -> Result<bool>;

    /// Whether the plan can do without the effects of earlier function steps. If not, the driver
    /// holds the whole module on one thread, and calls [`Pass::finish`].
    fn streams(&self) -> bool {
        true
    }

    /// Ends a pass that does not stream, after its step has run on every function.
    fn finish(&mut self, _scope: &mut ModuleScope) -> Result<()> {
        Ok(())
    }
}

/// A pass as the pipeline string and `--list-passes` know it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassInfo {
    /// The name in a pipeline.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// The options that it takes.
    pub options: &'static [OptionInfo],
    /// Makes the pass for one run.
    pub create: fn(&Options) -> Box<dyn Pass>,
}

impl PassInfo {
    /// Bundles its fields.
    pub const fn new(
        name: &'static str,
        help: &'static str,
        options: &'static [OptionInfo],
        create: fn(&Options) -> Box<dyn Pass>,
    ) -> Self {
        Self { name, help, options, create }
    }
}
