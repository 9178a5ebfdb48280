//! How a trial fails.

use std::fmt;

/// What went wrong in a trial.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The pass to blame, or the step of the trial that failed.
    pub stage: String,
    /// The difference, fault, error or panic.
    pub cause: String,
}

pub(crate) fn failure(stage: &str, cause: impl fmt::Display) -> Failure {
    Failure { stage: stage.into(), cause: cause.to_string() }
}
