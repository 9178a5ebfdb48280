//! The one fact about a constant expression that no pass reads.

use pliron::{
    builtin::attr_interfaces::OutlinedAttr,
    derive::{attr_interface_impl, pliron_attr},
    dict_key,
};
use wavefold_dialects::Text;

dict_key!(ATTR_KEY_IN_RANGE, "wavefold_in_range");

/// The `inrange(-16, 8)` of a pointer into a table of virtual functions.
#[pliron_attr(name = "llx.in_range", format = "$0", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InRange(pub Text);

#[attr_interface_impl]
impl OutlinedAttr for InRange {}
