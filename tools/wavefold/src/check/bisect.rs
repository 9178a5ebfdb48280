//! Finding the firing of a pattern that made a check fail.

use pliron::{context::Context, input_error_noloc};
use wavefold_dialects::Module;
use wavefold_pass::Settings;
use wavefold_pipeline::{Execution, Log, Pipeline};
use wavefold_rewrite::{Limit, Remark};

use crate::files::Input;

/// What it takes to lower the input again.
pub(crate) struct Replay<'a> {
    pub input: &'a Input,
    pub triple: Option<&'a str>,
    pub pipeline: &'a Pipeline,
    pub settings: &'a Settings,
}

impl Replay<'_> {
    /// A firing within the first `passes` without which the module is right, and with which it is not.
    pub(super) fn culprit(
        &self,
        passes: usize,
        mut is_right: impl FnMut(&Context, &Module) -> bool,
    ) -> Option<Remark> {
        let all = Limit::new(usize::MAX);
        self.judge(passes, &all, &mut |_, _| true)?;
        self.judge(passes, &Limit::new(0), &mut is_right).filter(|&right| right)?;
        let (mut right, mut wrong, mut culprit) = (0, all.used() + 1, None);
        while wrong - right > 1 {
            let middle = right.midpoint(wrong);
            let limit = Limit::new(middle);
            match self.judge(passes, &limit, &mut is_right)? {
                true => right = middle,
                false => (wrong, culprit) = (middle, limit.last()),
            }
        }
        culprit
    }

    fn judge(
        &self,
        passes: usize,
        limit: &Limit,
        is_right: &mut dyn FnMut(&Context, &Module) -> bool,
    ) -> Option<bool> {
        let (ctx, mut log) = (&mut Context::new(), Log::default());
        let mut module = self.input.module(ctx, self.triple).ok()?;
        log.limit = Some(limit.clone());
        let (mut left, mut verdict) = (passes, None);
        let mut execution = Execution::new(self.pipeline, self.settings);
        let _stopped = execution.run_whole(ctx, &mut module, &mut log, &mut |_, ctx, module| {
            left -= 1;
            if left > 0 {
                return Ok(());
            }
            verdict = Some(is_right(ctx, module));
            Err(input_error_noloc!("the later passes are not needed"))
        });
        verdict
    }
}
