//! Tells the accesses to a variable what its placement shows.

use wavefold_dialects::{Conduct, Gep, Md, Meaning, MemoryEffect, ModuleInfo, prelude::*};
use wavefold_target::{AddressSpace, alignment_after};

use super::direct_loads::join_scopes;
use super::placement::Scopes;

/// Each access gets a copy of a list that ours is joined to, so one with more text is left alone.
const LONGEST_JOINED_LIST: usize = 512;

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
                _ if Call::of(ctx, user)
                    .is_some_and(|it| is_only_way_to_lds(ctx, it, position)) =>
                {
                    add_scopes(ctx, module, user, scopes);
                }
                _ => {}
            }
        }
    }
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

/// Whether `call` is an intrinsic that gets to LDS through this argument alone.
fn is_only_way_to_lds(ctx: &Context, call: Call, position: usize) -> bool {
    let is_elsewhere = |effect: &MemoryEffect| {
        let typed =
            effect.operand.and_then(|it| call.op.operand(ctx, it).get_type(ctx).address_space(ctx));
        let space = typed.map_or(Some(effect.space), AddressSpace::from_number);
        !matches!(space, None | Some(AddressSpace::Lds | AddressSpace::Flat))
    };
    let Meaning { conduct, memory, .. } = call.op.meaning(ctx);
    let is_ours = |effect: &MemoryEffect| effect.operand == Some(position);
    conduct == Conduct::Accesses
        && memory.iter().any(is_ours)
        && memory.iter().all(|effect| is_ours(effect) || is_elsewhere(effect))
}

/// Ours have a domain of their own, so the scopes that are there already keep their meaning.
fn add_scopes(ctx: &Context, module: &ModuleInfo, access: OpPtr, scopes: Option<&Scopes>) {
    let Some(Scopes { own, others }) = scopes else { return };
    for (kind, ours) in [("alias.scope", own), ("noalias", others)] {
        let is_long = matches!(access.metadata(ctx, kind), Some(Md::Ref(list))
            if module.metadata.text(list).is_some_and(|text| text.len() > LONGEST_JOINED_LIST));
        if !is_long {
            join_scopes(ctx, module, access, kind, ours);
        }
    }
}
