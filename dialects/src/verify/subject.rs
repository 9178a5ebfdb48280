//! What the rules of all ops are given, and what they answer.

use pliron::{context::Context, r#type::TypeHandle};

use crate::{OpPtr, Opcode};

/// An op under test, with its types at hand.
pub(super) struct Subject<'a> {
    pub ctx: &'a Context,
    pub op: OpPtr,
    pub opcode: Opcode,
    pub operands: &'a [TypeHandle],
    pub results: &'a [TypeHandle],
}

/// The rule that an op breaks.
pub(super) type Verdict = Result<(), &'static str>;

pub(super) fn rule(holds: bool, text: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(text) }
}
