//! Short questions about MLIR's ops.

use melior::{
    Context,
    ir::{
        Attribute, BlockLike, BlockRef, RegionLike,
        attribute::{IntegerAttribute, StringAttribute},
        operation::OperationLike,
    },
};

use crate::ffi::{Op, handle};

pub(crate) fn name(op: Op) -> String {
    op.name().as_string_ref().as_str().unwrap_or_default().into()
}

/// The blocks of an op's first region.
pub(crate) fn blocks<'c>(op: Op<'c>) -> impl Iterator<Item = BlockRef<'c, 'c>> {
    let first = op.first_region().and_then(|region| region.first_block());
    std::iter::successors(first, BlockRef::next_in_region)
}

/// The ops directly inside a module.
pub(crate) fn children<'c>(module: Op<'c>) -> Vec<Op<'c>> {
    let first = blocks(module).next().and_then(|block| block.first_operation());
    std::iter::successors(first, OperationLike::next_in_block).map(|op| handle(&op)).collect()
}

/// The name of a symbol, as MLIR quotes it: any bytes may be in it.
pub(crate) fn symbol(op: Op) -> Option<String> {
    op.attribute("sym_name").ok().map(|name| name.to_string())
}

pub(crate) fn integer(op: Op, attribute: &str) -> Option<i64> {
    Some(IntegerAttribute::try_from(op.attribute(attribute).ok()?).ok()?.value())
}

pub(crate) fn string<'c>(context: &'c Context, text: &str) -> Attribute<'c> {
    StringAttribute::new(context, text).into()
}

/// An attribute whose text is ours.
pub(crate) fn parsed<'c>(context: &'c Context, text: &str) -> Attribute<'c> {
    Attribute::parse(context, text).expect("a well-formed attribute")
}
