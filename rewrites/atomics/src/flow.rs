//! The analyses of a function's control flow, from a pass's cache or made on the spot.

use std::{cell::OnceCell, sync::Arc};

use wavefold_analysis::{Cycles, Shortcut, Uniformity};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::{Analyses, FunctionScope};

use crate::Subject;

#[derive(Clone)]
pub(crate) struct Flow {
    pub cfg: Arc<Cfg>,
    pub cycles: Arc<Cycles>,
    analyses: Analyses,
}

impl Flow {
    pub fn new(ctx: &Context, function: Function) -> Self {
        let cfg = Arc::new(Cfg::new(ctx, function));
        Self { cycles: Arc::new(Cycles::new(&cfg)), cfg, analyses: Analyses::default() }
    }

    pub fn of(scope: &FunctionScope) -> Self {
        Self { cfg: scope.analysis(), cycles: scope.analysis(), analyses: scope.analyses.clone() }
    }
}

/// Uniformity, which is computed for the whole function only if a short look does not tell.
pub(crate) struct Agreement<'a> {
    subject: &'a Subject<'a>,
    pub flow: Flow,
    shortcut: Shortcut<'a>,
    whole: OnceCell<Arc<Uniformity>>,
}

impl<'a> Agreement<'a> {
    pub fn new(ctx: &Context, subject: &'a Subject<'a>, flow: &Flow) -> Self {
        let shortcut = Shortcut::new(ctx, subject.function, subject.facts);
        Self { subject, flow: flow.clone(), shortcut, whole: OnceCell::new() }
    }

    pub fn is_uniform_at(&self, ctx: &Context, value: Value, user: OpPtr) -> bool {
        let (Flow { cfg, cycles, analyses }, subject) = (&self.flow, self.subject);
        let compute =
            || Uniformity::with_cycles(ctx, subject.function, cfg, cycles.clone(), subject.facts);
        self.shortcut.is_uniform(ctx, value).unwrap_or_else(|| {
            self.whole.get_or_init(|| analyses.get_or(compute)).is_uniform_at(ctx, value, user)
        })
    }
}
