//! The module's LDS variables, and the aliases that stand for them.

use pliron::{input_err, result::Result};
use pliron_llvm::attributes::LinkageAttr;
use rustc_hash::FxHashMap;
use wavefold_dialects::{
    Convention, Gep, Global, Initializer, Module, SymbolId, SymbolKind, prelude::*,
};
use wavefold_target::Os;

use crate::layout::Extent;
use crate::plan::Kind;
use crate::symbols::{PROMOTION_GUARD, absolute_address, extent_of, lds_variables};

/// Whether a variable is ours to place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Unplaced,
    /// It has an `!absolute_symbol` already.
    Placed(u32),
    /// It starts with a value, which hardware cannot give it.
    Initialized,
    /// It is left to `llc` or to the loader.
    PassedOver,
}

pub(crate) struct LdsVariable {
    pub id: SymbolId,
    pub global: Global,
    pub kind: Kind,
    pub extent: Extent,
    pub status: Status,
}

/// Every LDS variable, in the module's order.
pub(super) fn variables(
    ctx: &mut Context,
    module: &mut Module,
    as_llvm: bool,
) -> Result<Vec<LdsVariable>> {
    let ids = lds_variables(module);
    // Mesa links the parts of a shader, and places their external variables by name.
    let has_loader = Os::of_triple(&module.header.triple) == Os::Mesa3d
        && module.symbols().all(|(_, symbol)| symbol.convention != Convention::Kernel);
    let describe = |id| {
        let global = Global(module.load(ctx, id)?);
        let extent = extent_of(ctx, module, global)?;
        let has_no_value = matches!(
            global.initializer(ctx),
            Initializer::None | Initializer::Constant(Constant::Poison | Constant::Undef)
        );
        let kind = match extent.size {
            0 => Kind::Dynamic,
            _ if is_barrier(ctx, global.value_type(ctx)) => Kind::Barrier,
            _ => Kind::Static,
        };
        let status = match absolute_address(ctx, module, global) {
            Some(address) => Status::Placed(address),
            None if has_loader && global.linkage(ctx) == LinkageAttr::ExternalLinkage => {
                Status::PassedOver
            }
            None if module[id].name.as_text() == Some(PROMOTION_GUARD) => Status::PassedOver,
            None if kind == Kind::Dynamic => Status::Unplaced,
            None if !has_no_value => Status::Initialized,
            None if as_llvm && global.is_constant(ctx) => Status::PassedOver,
            None => Status::Unplaced,
        };
        Ok(LdsVariable { id, global, kind, extent, status })
    };
    let mut variables: Vec<LdsVariable> = ids.into_iter().map(describe).collect::<Result<_>>()?;
    if as_llvm && is_lowered(&variables) {
        let unplaced = variables.iter_mut().filter(|it| it.status == Status::Unplaced);
        unplaced.for_each(|dynamic| dynamic.status = Status::PassedOver);
    }
    Ok(variables)
}

/// Whether the variables are as `opt` leaves them: placed, apart from some dynamic ones.
fn is_lowered(variables: &[LdsVariable]) -> bool {
    variables.iter().any(|it| it.kind == Kind::Static && matches!(it.status, Status::Placed(_)))
        && variables.iter().all(|it| it.status != Status::Unplaced || it.kind == Kind::Dynamic)
}

/// Whether `ty` is a named barrier, or an array or struct of nothing else.
fn is_barrier(ctx: &Context, mut ty: TypeHandle) -> bool {
    while let Some(first) = ty.member(ctx, 0) {
        if ty.fields(ctx).is_some_and(|(fields, _)| fields.iter().any(|&field| field != first)) {
            return false;
        }
        ty = first;
    }
    ty.as_target(ctx).is_some_and(|target| &*target.name == "amdgcn.named.barrier")
}

/// How far into its variable each of `aliases` points.
pub(super) fn alias_offsets(
    ctx: &mut Context,
    module: &mut Module,
    aliases: &[SymbolId],
) -> Result<FxHashMap<SymbolId, i64>> {
    let mut offsets = FxHashMap::default();
    for mut id in aliases.iter().copied() {
        let mut chain = Vec::new();
        while module[id].kind == SymbolKind::Alias && !offsets.contains_key(&id) {
            let alias = Global(module.load(ctx, id)?);
            let Some((next, step)) = alias_step(ctx, module, alias) else {
                return input_err!(
                    alias.0.location(ctx),
                    "alias @{} must be an LDS pointer at a constant offset into its variable",
                    module[id].name
                );
            };
            chain.push((id, step));
            id = next;
        }
        let mut offset = offsets.get(&id).copied().unwrap_or(0i64);
        for (alias, step) in chain.into_iter().rev() {
            offset = offset.wrapping_add(step);
            offsets.insert(alias, offset);
        }
    }
    Ok(offsets)
}

/// The symbol that an alias is written in terms of, and the bytes that it adds.
fn alias_step(ctx: &Context, module: &Module, alias: Global) -> Option<(SymbolId, i64)> {
    let mut offset = 0i64;
    let base = match alias.initializer(ctx) {
        Initializer::None => None,
        Initializer::Constant(constant) => Some(constant),
        Initializer::Computed(mut value) => {
            while let Some(gep) = value.defined_by(ctx, Opcode::Gep) {
                let step =
                    Gep(gep).offset(ctx, &module.layout).filter(|it| it.scaled.is_empty())?;
                offset = offset.wrapping_add(step.constant);
                value = gep.operand(ctx, 0);
            }
            Constant::of(ctx, value)
        }
    };
    match base? {
        Constant::Symbol(symbol) => Some((module.id(&symbol)?, offset)),
        _ => None,
    }
}
