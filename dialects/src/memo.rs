//! What a context remembers, so that it is worked out once. None of it can go stale.

use std::{any::Any, cell::RefCell};

use pliron::context::Context;

/// Lets `ctx` remember a `T`, unless it does already.
pub(crate) fn install<T: Any + Send>(ctx: &mut Context, new: impl FnOnce() -> T) {
    if find::<T>(ctx).is_none() {
        ctx.aux_data.insert(Box::new(RefCell::new(new())));
    }
}

/// What [`install`] left in `ctx`.
pub(crate) fn find<T: Any>(ctx: &Context) -> Option<&RefCell<T>> {
    ctx.aux_data.values().find_map(|data| data.downcast_ref())
}
