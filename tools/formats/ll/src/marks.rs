//! Facts that the reader leaves on ops for the writer alone.

use pliron::{
    builtin::attr_interfaces::OutlinedAttr,
    derive::{attr_interface_impl, pliron_attr},
    dict_key,
};
use wavefold_dialects::Text;

dict_key!(ATTR_KEY_IN_RANGE, "wavefold_in_range");
dict_key!(ATTR_KEY_UNDECLARED, "wavefold_undeclared");

/// The `inrange(-16, 8)` of a pointer into a table of virtual functions.
#[pliron_attr(name = "llx.in_range", format = "$0", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InRange(pub Text);

#[attr_interface_impl]
impl OutlinedAttr for InRange {}

/// On a call of an intrinsic that the input does not declare. The output leaves it so: the name
/// may lack its suffix, and then stand for several types, which no declaration can say.
#[pliron_attr(name = "llx.undeclared", format, verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Undeclared;

#[attr_interface_impl]
impl OutlinedAttr for Undeclared {}
