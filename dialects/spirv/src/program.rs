//! The symbols that go into a SPIR-V module.

use std::{collections::BTreeMap, fmt::Display};

use pliron::input_error;
use wavefold_dialects::{Global, Symbol, SymbolId, prelude::*};

use crate::platform::Platform;

/// What a module's writer needs.
pub struct Program<'a> {
    /// The input and the options.
    pub platform: Platform<'a>,
    /// Each after those that its initializer names.
    pub variables: Vec<(&'a Symbol, Global)>,
    /// The definitions, and the declarations that SPIR-V can express.
    pub routines: BTreeMap<SymbolId, Routine<'a>>,
}

/// A function of the output.
pub struct Routine<'a> {
    /// Its name and role.
    pub symbol: &'a Symbol,
    /// Its op.
    pub function: Function,
    /// The types of its parameters in the output.
    pub parameters: Vec<TypeHandle>,
    /// Whether a function of the module calls it.
    pub is_called: bool,
}

/// Turns a reason into an error at an op.
pub trait AtOp<T> {
    /// The error at the op's location.
    fn at(self, ctx: &Context, op: OpPtr) -> pliron::result::Result<T>;
}

impl<T, E: Display> AtOp<T> for Result<T, E> {
    fn at(self, ctx: &Context, op: OpPtr) -> pliron::result::Result<T> {
        self.map_err(|reason| input_error!(op.location(ctx), "{}", reason))
    }
}
