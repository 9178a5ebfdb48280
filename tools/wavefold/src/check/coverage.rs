//! Which rewrites the launches ran.

use std::collections::BTreeMap;

use pliron::identifier::Identifier;
use wavefold_dialects::Module;
use wavefold_pipeline::{Log, Logged};
use wavefold_rewrite::Outcome;

use crate::files::position_of;

pub(super) struct Coverage {
    pub ran: usize,
    /// A line of the summary for each rewrite that did not run.
    pub missed: Vec<String>,
}

impl Coverage {
    /// A rewrite is what a pass did to one op of the input, and said so in a remark.
    pub fn new(
        module: &Module,
        log: &Log,
        input: &str,
        counts: impl Fn(&Identifier) -> bool,
        was_reached: impl Fn((u32, u32)) -> bool,
    ) -> Self {
        let rewrites =
            log.remarks.iter().filter_map(|Logged { pass, function, remark, .. }| {
                function.as_ref().filter(|function| counts(function))?;
                let is_instruction = remark.subject != "llvm.func";
                let position = position_of(&remark.location)?;
                (remark.outcome == Outcome::Applied && is_instruction)
                    .then_some(((position, *pass), remark))
            });
        let rewrites: BTreeMap<_, _> = rewrites.collect();
        let missed = rewrites.iter().filter(|((position, _), _)| !was_reached(*position));
        let missed = missed.map(|(((line, _), pass), remark)| {
            let source =
                remark.debug_location.as_ref().and_then(|it| module.metadata.user_position(it));
            let source =
                source.map(|(file, line, _)| format!(" ({file}:{line})")).unwrap_or_default();
            format!("check: the rewrite by `{pass}` at {input}:{line}{source} was not reached\n")
        });
        let missed: Vec<_> = missed.collect();
        Self { ran: rewrites.len() - missed.len(), missed }
    }
}
