//! The types of a function's values.

use pliron::{context::Context, r#type::TypeHandle, value::Value};
use rustc_hash::FxHashMap;

use crate::{BlockPtr, value_ext::type_of};

/// Asks once for each argument of a block that has many, since pliron finds one by a search.
#[derive(Default)]
pub(super) struct ValueTypes(FxHashMap<Value, TypeHandle>);

impl ValueTypes {
    pub fn new(ctx: &Context, blocks: &[BlockPtr]) -> Self {
        const MANY: usize = 64;
        let mut types = FxHashMap::default();
        for block in blocks.iter().map(|block| block.deref(ctx)) {
            if block.get_num_arguments() >= MANY {
                types.extend(block.arguments().map(|it| (it, type_of(ctx, it))));
            }
        }
        Self(types)
    }

    #[inline]
    pub fn of(&self, ctx: &Context, value: Value) -> TypeHandle {
        self.0.get(&value).copied().unwrap_or_else(|| type_of(ctx, value))
    }
}
