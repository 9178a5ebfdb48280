//! How variables are declared.

use wavefold_dialects::{Global, Initializer, prelude::*};

use crate::platform::Platform;

impl Platform<'_> {
    /// The type that a variable is declared with. One instruction cannot list a long initializer,
    /// so that becomes rows of bytes.
    pub fn variable_type(&self, ctx: &Context, global: Global) -> TypeHandle {
        const ROW_BYTES: u64 = 1024;
        let ty = self.storage_type(ctx, global.value_type(ctx));
        if let Some(size) = self.padded_size(ctx, global) {
            return ty::array(ctx, ty::int(ctx, 8), size);
        }
        if !self.has_long_list(ctx, global, ty) {
            return ty;
        }
        let size = self.module.layout.of(ctx, ty).map_or(0, |layout| layout.size);
        ty::array(ctx, ty::array(ctx, ty::int(ctx, 8), ROW_BYTES), size.div_ceil(ROW_BYTES))
    }

    /// An atomic of 8 or 16 bits accesses its whole word, which must lie inside the variable.
    fn padded_size(&self, ctx: &Context, global: Global) -> Option<u64> {
        if !self.has_narrow_atomics || global.is_constant(ctx) {
            return None;
        }
        let symbol = self.module.symbol(&global.identifier(ctx))?;
        let size = self.module.layout.of(ctx, global.value_type(ctx))?.size;
        let can_be_bytes = symbol.is_definition
            && symbol.references.addresses.is_empty()
            && global.initializer_block(ctx).is_none()
            && size < MOST_LISTED as u64;
        (can_be_bytes && size % 4 != 0).then(|| size.next_multiple_of(4))
    }

    /// The alignment that a variable is declared with.
    pub fn variable_alignment(&self, ctx: &Context, global: Global) -> Option<u32> {
        let natural = || Some(self.module.layout.of(ctx, global.value_type(ctx))?.align as u32);
        let least = if self.has_narrow_atomics { 4 } else { 1 };
        global.0.alignment(ctx).or_else(natural).map(|align| align.max(least))
    }

    /// Reading a long initializer takes time, so the answer is kept.
    fn has_long_list(&self, ctx: &Context, global: Global, storage: TypeHandle) -> bool {
        *self.long_lists.borrow_mut().entry(global.0).or_insert_with(|| {
            let Initializer::Constant(constant) = global.initializer(ctx) else { return false };
            let becomes_bytes = storage != global.value_type(ctx)
                && !matches!(constant, Constant::Zero | Constant::Undef | Constant::Poison);
            match storage.kind(ctx) {
                TypeKind::Array(_, size) if becomes_bytes => size > MOST_LISTED as u64,
                _ => is_long_list(&constant),
            }
        })
    }
}

/// The members of a constant that one instruction has room for.
const MOST_LISTED: usize = 65_000;

fn is_long_list(constant: &Constant) -> bool {
    match constant {
        Constant::Bytes(bytes) => bytes.len() > MOST_LISTED,
        Constant::Aggregate(members) => {
            members.len() > MOST_LISTED || members.iter().any(is_long_list)
        }
        _ => false,
    }
}
