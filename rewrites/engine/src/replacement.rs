//! What a short rule may return.

use pliron::value::Value;
use wavefold_dialects::{Builder, Constant, OpExt, OpPtr, build::BuildValues};

/// What takes the place of the op that a [`rule`](crate::rule) matched.
#[diagnostic::on_unimplemented(
    message = "a rule cannot replace its op with a `{Self}`",
    note = "return a `Value`, a `Vec<Value>`, an `i128`, a `bool`, a `Constant`, or `()` after an edit of your own"
)]
pub trait Replacement {
    /// Puts it there.
    fn replace(self, b: &mut Builder, op: OpPtr);
}

impl Replacement for Value {
    fn replace(self, b: &mut Builder, op: OpPtr) {
        match self.defining_op() == Some(op) {
            // Only an op that never runs can be made of its own result.
            true => Constant::Poison.replace(b, op),
            false => b.replace(op, self),
        }
    }
}

/// A value for each result. With none, the op is erased.
impl Replacement for Vec<Value> {
    fn replace(self, b: &mut Builder, op: OpPtr) {
        b.replace_results(op, self);
    }
}

/// A constant of the result's type.
impl Replacement for Constant {
    fn replace(self, b: &mut Builder, op: OpPtr) {
        b.constant(op.result_type(b.ctx), self).replace(b, op);
    }
}

/// An integer of the result's type, or a vector of it.
impl Replacement for i128 {
    fn replace(self, b: &mut Builder, op: OpPtr) {
        b.int(op.result_type(b.ctx), self).replace(b, op);
    }
}

impl Replacement for bool {
    fn replace(self, b: &mut Builder, op: OpPtr) {
        i128::from(self).replace(b, op);
    }
}

/// The rule has edited or replaced the op by itself.
impl Replacement for () {
    fn replace(self, _: &mut Builder, _: OpPtr) {}
}
