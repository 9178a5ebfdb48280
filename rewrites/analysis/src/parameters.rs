//! The parameters of a function, found by their values.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use wavefold_dialects::{Param, prelude::*};

/// The table is made at the first question, since a search for each would be quadratic.
pub(crate) struct Parameters {
    function: Function,
    table: OnceCell<FxHashMap<Value, (usize, Param)>>,
}

impl Parameters {
    pub fn of(function: Function) -> Self {
        Self { function, table: OnceCell::new() }
    }

    /// The place and the attributes of `value`, if it is a parameter.
    pub fn get(&self, ctx: &Context, value: Value) -> Option<&(usize, Param)> {
        let tabulate = || {
            let signature = self.function.signature(ctx);
            let numbered = self.function.parameters(ctx).into_iter().enumerate();
            numbered.map(|(index, value)| (value, (index, signature.param(index)))).collect()
        };
        let is_parameter = value.defining_block()? == self.function.entry(ctx)?;
        is_parameter.then(|| self.table.get_or_init(tabulate).get(&value))?
    }
}
