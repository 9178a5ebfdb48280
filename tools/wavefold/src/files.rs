//! What both binaries share: inputs, outputs, messages and the programs that they call.

mod diagnostic;
mod input;
mod interrupt;
mod output;
mod paths;
pub(crate) mod programs;

pub(crate) use self::{
    diagnostic::{Diagnostic, Severity, position_of, tell},
    input::Input,
    interrupt::Litter,
    output::Output,
    paths::{Use, check_apart},
};
