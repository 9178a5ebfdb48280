//! Tells the accesses to a variable what its placement shows.

use wavefold_dialects::{Gep, Md, ModuleInfo, prelude::*};

use super::placement::Scopes;

/// Raises the alignment of each access whose address is `pointer` plus an offset, and gives it
/// `scopes`. An op that only stores or compares the pointer is no such access.
pub(super) fn refine(
    ctx: &Context,
    module: &ModuleInfo,
    pointer: Value,
    align: u64,
    scopes: Option<&Scopes>,
) {
    let mut work = vec![(pointer, align)];
    while let Some((pointer, align)) = work.pop() {
        for r#use in pointer.uses(ctx) {
            let (user, position) = (r#use.user_op(), r#use.find_index(ctx));
            match (user.opcode(ctx), position) {
                (Opcode::AddrSpaceCast, 0) => work.push((user.result(ctx), align)),
                (Opcode::Gep, 0) => work.push((user.result(ctx), after(ctx, module, user, align))),
                (Opcode::Load, 0) | (Opcode::Store, 1) => {
                    raise_alignment(ctx, module, user, align);
                    add_scopes(ctx, module, user, scopes);
                }
                _ if Atomic::of(ctx, user).is_some_and(|it| it.pointer_index() == position) => {
                    add_scopes(ctx, module, user, scopes);
                }
                _ => {}
            }
        }
    }
}

/// What is left of `align` after adding `offset`.
pub(super) fn alignment_after(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

fn after(ctx: &Context, module: &ModuleInfo, gep: OpPtr, align: u64) -> u64 {
    let Some(offset) = Gep(gep).offset(ctx, &module.layout) else { return 1 };
    let strides = offset.scaled.iter().map(|&(_, stride)| stride);
    strides.chain([offset.constant as u64]).fold(align, alignment_after)
}

fn raise_alignment(ctx: &Context, module: &ModuleInfo, access: OpPtr, align: u64) {
    let of_type = || {
        let value = access.value(ctx).unwrap_or_else(|| access.operand(ctx, 0));
        Some(module.layout.of(ctx, value.get_type(ctx))?.align)
    };
    if access.alignment(ctx).map(u64::from).or_else(of_type).is_some_and(|known| known < align) {
        access.set_alignment(ctx, align as u32);
    }
}

/// Ours have a domain of their own, so the scopes that are there already keep their meaning.
fn add_scopes(ctx: &Context, module: &ModuleInfo, access: OpPtr, scopes: Option<&Scopes>) {
    let Some(Scopes { own, others }) = scopes else { return };
    let mut attachments = access.attachments(ctx);
    for (kind, ours) in [("alias.scope", own), ("noalias", others)] {
        let joined = attachments.get(kind).map(|theirs| {
            let [theirs, ours] = [theirs, ours].map(|list| module.metadata.resolve(list));
            Md::Tuple([theirs.operands(), ours.operands()].concat())
        });
        attachments.set(kind, joined.unwrap_or_else(|| ours.clone()));
    }
    access.set_attachments(ctx, attachments);
}
