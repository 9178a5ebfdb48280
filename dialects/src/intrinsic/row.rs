//! What the table says of an intrinsic.

use crate::{Meaning, form::Form};

/// Intrinsics that have one signature and one meaning.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Names without their types. `x.*` is every other name under `x`; `x.+` too, if none of
    /// them is overloaded.
    pub names: &'static str,
    /// In the notation of [`signature`](crate::signature). Empty if calls are not checked.
    pub signature: &'static str,
    pub meaning: Meaning,
    /// The bits of the last argument that make the access volatile.
    pub volatile: u128,
    pub form: Option<Form>,
}

pub(super) const fn row(names: &'static str, signature: &'static str, meaning: Meaning) -> Row {
    Row { names, signature, meaning, volatile: 0, form: None }
}

/// An intrinsic that is one of our ops, and so has the meaning of that.
pub(super) const fn op(name: &'static str, signature: &'static str, form: Form) -> Row {
    Row { form: Some(form), ..row(name, signature, form.meaning()) }
}

impl Row {
    pub const fn volatile_if(self, volatile: u128) -> Self {
        Self { volatile, ..self }
    }
}
