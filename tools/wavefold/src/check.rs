//! `--check`: runs each kernel before and after every pass.

use pliron::{context::Context, result::Result};
use wavefold_dialects::Module;
use wavefold_stage::Settings;

/// The launch flags that `--check` takes.
#[derive(clap::Args, Debug)]
pub(crate) struct Flags {}

pub(crate) struct Checker {}

impl Checker {
    /// Runs the kernels of the input.
    pub fn new(_: &Context, _: &Module, _: &Flags, _: &Settings) -> Result<Self> {
        pliron::input_err_noloc!("--check is not available yet")
    }

    /// Runs them again, and fails at the first difference.
    pub fn after(&mut self, _pass: &str, _: &Context, _: &Module) -> Result<()> {
        Ok(())
    }

    /// What was checked, and what could not be.
    pub fn summary(self) -> String {
        String::new()
    }
}
