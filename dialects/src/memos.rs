//! The memos that make walks, layouts and the checks of signatures fast.

use pliron::context::Context;

use crate::{layout::PlacedStructs, memo, signature::Fits, walk::OpTypes};

/// Lets later questions in this context reuse what earlier ones learnt.
#[doc(hidden)]
pub fn install_memos(ctx: &mut Context) {
    memo::install(ctx, OpTypes::default);
    memo::install(ctx, Fits::default);
    memo::install(ctx, PlacedStructs::default);
}
