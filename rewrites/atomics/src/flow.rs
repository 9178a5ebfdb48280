//! The analyses of a function's control flow, from a pass's cache or made on the spot.

use std::sync::Arc;

use wavefold_analysis::{Cycles, Uniformity};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::FunctionScope;

#[derive(Clone)]
pub(crate) struct Flow {
    pub cfg: Arc<Cfg>,
    pub cycles: Arc<Cycles>,
    /// Only some plans need it, and those that find none compute it.
    pub uniformity: Option<Arc<Uniformity>>,
}

impl Flow {
    pub fn new(ctx: &Context, function: Function) -> Self {
        let cfg = Arc::new(Cfg::new(ctx, function));
        Self { cycles: Arc::new(Cycles::new(&cfg)), cfg, uniformity: None }
    }

    pub fn of(scope: &FunctionScope) -> Self {
        Self { cfg: scope.analysis(), cycles: scope.analysis(), uniformity: None }
    }
}
