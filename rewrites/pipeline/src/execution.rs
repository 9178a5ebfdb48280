//! One run of a pipeline: pass by pass over a whole module, or function by function.

use std::time::{Duration, Instant};

use pliron::{context::Context, identifier::Identifier, result::Result, verify_error};
use wavefold_dialects::{Function, Module, ModuleInfo, OpcodeSet, verify_module};
use wavefold_pass::{Analyses, Facts, Findings, FunctionScope, ModuleScope, Pass, Settings};
use wavefold_rewrite::{Limit, Remark, Remarks, install_memos};

use crate::pipeline::Pipeline;

/// A remark, with the pass that made it and the function that it is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Logged {
    /// The pass.
    pub pass: &'static str,
    /// `None` for a remark of a plan.
    pub function: Option<Identifier>,
    /// The remark.
    pub remark: Remark,
}

/// What a run says besides the IR.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Log {
    /// Whether every firing of a pattern is recorded.
    pub tracing: bool,
    /// Whether a whole module is verified after each pass.
    pub verifies: bool,
    /// Stops the rewrites that may be left out, after a number of them.
    pub limit: Option<Limit>,
    /// What was done, and why no more was.
    pub remarks: Vec<Logged>,
    /// What passes printed.
    pub printed: String,
    /// What plans left for a report.
    pub findings: Findings,
    /// The time in each pass of the pipeline, in its order.
    pub times: Vec<Duration>,
}

impl Log {
    /// Runs `work` with a list of remarks, and files those under a pass and a function.
    pub fn record<R>(
        &mut self,
        pass: &'static str,
        function: Option<&Identifier>,
        work: impl FnOnce(&mut Remarks, &mut Self) -> R,
    ) -> R {
        let remarks = if self.tracing { Remarks::tracing() } else { Remarks::new() };
        let mut remarks = remarks.with_limit(self.limit.clone());
        let result = work(&mut remarks, self);
        self.remarks.extend(remarks.take().into_iter().map(|remark| Logged {
            pass,
            function: function.cloned(),
            remark,
        }));
        result
    }

    /// Adds to the time of the pass at this place in the pipeline.
    pub fn add_time(&mut self, step: usize, time: Duration) {
        self.times.resize(self.times.len().max(step + 1), Duration::ZERO);
        self.times[step] += time;
    }
}

/// What is kept of a function from pass to pass.
struct Subject {
    function: Function,
    identifier: Identifier,
    facts: Facts,
    /// The opcodes that were in it when they were last counted.
    census: OpcodeSet,
    changed_since_census: bool,
    analyses: Analyses,
}

impl Subject {
    fn outdate_if(&mut self, changed: bool) {
        if changed {
            self.changed_since_census = true;
            self.analyses.clear();
        }
    }

    /// Counts only to say no: a wrong yes costs a step one walk, and so would counting.
    fn may_hold_any(&mut self, ctx: &Context, opcodes: OpcodeSet) -> bool {
        if self.changed_since_census && !self.census.intersects(opcodes) {
            (self.census, self.changed_since_census) = (self.function.opcodes(ctx), false);
        }
        self.census.intersects(opcodes)
    }
}

/// The passes of one run on one module.
pub struct Execution<'a> {
    passes: Vec<(&'static str, Box<dyn Pass>)>,
    settings: &'a Settings,
}

impl<'a> Execution<'a> {
    /// Makes the passes.
    pub fn new(pipeline: &Pipeline, settings: &'a Settings) -> Self {
        let passes = pipeline
            .for_settings(settings)
            .steps()
            .iter()
            .map(|(pass, options)| (pass.name, (pass.create)(options)))
            .collect();
        Self { passes, settings }
    }

    /// What the passes are told.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// The passes' names, in order.
    pub fn names(&self) -> Vec<&'static str> {
        self.passes.iter().map(|(name, _)| *name).collect()
    }

    /// Whether [`Execution::plan`] and [`Execution::run_function`] can do the job.
    pub fn streams(&self) -> bool {
        self.passes.iter().all(|(_, pass)| pass.streams())
    }

    fn on_module(
        &mut self,
        step: usize,
        ctx: &mut Context,
        module: &mut Module,
        log: &mut Log,
        action: fn(&mut dyn Pass, &mut ModuleScope) -> Result<()>,
    ) -> Result<()> {
        let (start, (name, pass)) = (Instant::now(), &mut self.passes[step]);
        log.record(name, None, |remarks, log| {
            action(
                &mut **pass,
                &mut ModuleScope::new(ctx, module, self.settings, remarks, &mut log.findings),
            )
        })?;
        log.add_time(step, start.elapsed());
        Ok(())
    }

    fn subject(
        &self,
        ctx: &mut Context,
        module: &ModuleInfo,
        function: Function,
    ) -> Result<Subject> {
        install_memos(ctx);
        let facts = Facts::of(ctx, function, module, self.settings)?;
        Ok(Subject {
            function,
            identifier: function.identifier(ctx),
            facts,
            census: OpcodeSet::default(),
            changed_since_census: true,
            analyses: Analyses::default(),
        })
    }

    fn on_function(
        &self,
        step: usize,
        ctx: &mut Context,
        module: &ModuleInfo,
        subject: &mut Subject,
        log: &mut Log,
    ) -> Result<bool> {
        let (name, pass) = &self.passes[step];
        if pass.opcodes().is_some_and(|opcodes| !subject.may_hold_any(ctx, opcodes)) {
            return Ok(false);
        }
        let start = Instant::now();
        let changed = log.record(name, Some(&subject.identifier), |remarks, log| {
            let (function, facts) = (subject.function, &subject.facts);
            let mut scope = FunctionScope::new(
                ctx,
                function,
                module,
                facts,
                self.settings,
                remarks,
                &mut log.printed,
            );
            if !subject.changed_since_census {
                scope.opcodes = subject.census;
            }
            scope.analyses = subject.analyses.clone();
            pass.run(&mut scope)
        })?;
        subject.outdate_if(changed);
        log.add_time(step, start.elapsed());
        Ok(changed)
    }

    /// Runs every plan, so that functions can stream.
    pub fn plan(&mut self, ctx: &mut Context, module: &mut Module, log: &mut Log) -> Result<()> {
        (0..self.passes.len()).try_for_each(|step| {
            self.on_module(step, ctx, module, log, |pass, scope| pass.plan(scope))
        })
    }

    /// Runs every function step on one function that has a body, in any context.
    pub fn run_function(
        &self,
        ctx: &mut Context,
        module: &ModuleInfo,
        function: Function,
        log: &mut Log,
    ) -> Result<()> {
        if self.passes.is_empty() {
            return Ok(());
        }
        let mut subject = self.subject(ctx, module, function)?;
        (0..self.passes.len())
            .try_for_each(|step| self.on_function(step, ctx, module, &mut subject, log).map(drop))
    }

    /// Runs pass after pass on a whole module, and calls `after` with the name of each.
    /// Returns whether a function changed.
    pub fn run_whole(
        &mut self,
        ctx: &mut Context,
        module: &mut Module,
        log: &mut Log,
        after: &mut dyn FnMut(&'static str, &mut Context, &mut Module) -> Result<()>,
    ) -> Result<bool> {
        let functions = if self.passes.is_empty() { Vec::new() } else { module.definitions(ctx) };
        let subjects = functions.into_iter().map(|function| self.subject(ctx, module, function));
        let mut subjects = subjects.collect::<Result<Vec<_>>>()?;
        let mut changed = false;
        for step in 0..self.passes.len() {
            self.on_module(step, ctx, module, log, |pass, scope| pass.plan(scope))?;
            subjects.retain(|subject| {
                module.symbol(&subject.identifier).is_some_and(|symbol| !symbol.is_erased)
            });
            // The plan and the end of such a pass may change bodies.
            let edits_bodies = !self.passes[step].1.streams();
            for subject in &mut subjects {
                subject.outdate_if(edits_bodies);
                changed |= self.on_function(step, ctx, module, subject, log)?;
                subject.outdate_if(edits_bodies);
            }
            self.on_module(step, ctx, module, log, |pass, scope| pass.finish(scope))?;
            let name = self.passes[step].0;
            if log.verifies {
                verify_module(ctx, module)
                    .map_err(|error| verify_error!(error.loc, "after `{}`: {}", name, error.err))?;
            }
            after(name, ctx, module)?;
        }
        Ok(changed)
    }
}

impl Pipeline {
    /// Runs on a whole module, and returns whether a function changed.
    pub fn run(
        &self,
        ctx: &mut Context,
        module: &mut Module,
        settings: &Settings,
        log: &mut Log,
    ) -> Result<bool> {
        Execution::new(self, settings).run_whole(ctx, module, log, &mut |_, _, _| Ok(()))
    }
}
