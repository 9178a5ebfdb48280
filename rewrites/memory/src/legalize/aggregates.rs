//! Accesses of structs and arrays.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};

use super::access::{MOST_BYTES, Plain, TOO_LARGE, VOLATILE};

/// An access of a struct or an array  =>  one for each member. Padding is not touched.
pub(super) struct SplitAggregate<'a>(pub &'a DataLayout);

pub(super) struct Member {
    index: u32,
    offset: u64,
    ty: TypeHandle,
}

impl Pattern for SplitAggregate<'_> {
    const NAME: &'static str = "split-aggregate";
    type Root = Plain;
    type Plan = Vec<Member>;

    fn check(&self, ctx: &Context, access: Plain) -> Match<Vec<Member>> {
        let whole = access.value_type(ctx);
        require!(matches!(whole.kind(ctx), TypeKind::Struct | TypeKind::Array(..)));
        require!(!access.is_volatile(ctx), VOLATILE);
        let size = |ty| self.0.of(ctx, ty).map(|room| room.size).ok_or_else(Miss::unrelated);
        require!(size(whole)? <= MOST_BYTES, TOO_LARGE);
        let offsets = match whole.kind(ctx) {
            _ if size(whole)? == 0 => Vec::new(),
            TypeKind::Array(element, _) => {
                (0..size(whole)?).step_by(size(element)? as usize).collect()
            }
            _ => self.0.field_offsets(ctx, whole).ok_or_else(Miss::unrelated)?,
        };
        let member = |(index, offset): (u32, u64)| {
            Some(Member { index, offset, ty: whole.member(ctx, index.into())? })
        };
        Ok((0..).zip(offsets).filter_map(member).collect())
    }

    fn rewrite(&self, b: &mut Builder, access: Plain, members: Vec<Member>) {
        if access.is_store {
            for Member { index, offset, .. } in members {
                let member = b.extract_value(access.op.operand(b.ctx, 0), index);
                access.store_part(b, self.0, offset, member);
            }
            return b.erase(access.op);
        }
        let mut whole = b.poison(access.value_type(b.ctx));
        for Member { index, offset, ty } in members {
            let member = access.load_part(b, self.0, offset, ty);
            whole = b.insert_value(whole, member, index);
        }
        b.replace(access.op, whole);
    }
}
