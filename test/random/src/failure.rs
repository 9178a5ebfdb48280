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

impl Failure {
    /// Whether both are of one stage and start alike, apart from their numbers.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let start = |failure: &Self| {
            failure.cause.chars().filter(char::is_ascii_alphabetic).take(24).collect::<String>()
        };
        self.stage == other.stage && start(self) == start(other)
    }
}

pub(crate) fn failure(stage: &str, cause: impl fmt::Display) -> Failure {
    Failure { stage: stage.into(), cause: cause.to_string() }
}
