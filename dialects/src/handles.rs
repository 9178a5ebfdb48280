//! Short names for the pointers into a context.

/// An op in its context.
pub type OpPtr = pliron::context::Ptr<pliron::operation::Operation>;
/// A block in its context.
pub type BlockPtr = pliron::context::Ptr<pliron::basic_block::BasicBlock>;
