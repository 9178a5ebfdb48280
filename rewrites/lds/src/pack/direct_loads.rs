//! Keeps the waits after loads that go straight from memory into LDS.
//!
//! Before an LDS access that has any aliasing metadata, `llc` waits only for the direct loads that
//! have an `!alias.scope`, and only if it cannot tell the two apart. LLVM 22 also takes such a load
//! to write just its first lane's bytes. So each gets a scope, and a destination that only scopes
//! say anything about. That holds wherever inlining brings the two together.

use wavefold_dialects::{Md, ModuleInfo, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::AddressSpace;

use crate::symbols::{LDS, annotate};

const SCOPES: &str = "alias.scope";
const HIDE: &str = "llvm.ptr.annotation";

/// The argument through which `call` loads into LDS.
fn destination(ctx: &Context, call: Call) -> Option<usize> {
    let effects = call.op.meaning(ctx).memory;
    let store = effects.iter().find(|it| it.space == AddressSpace::Lds && it.writes && !it.reads);
    store?.operand
}

/// Whether it hands an LDS pointer to a declaration, which may come to be inlined with a direct load.
pub(super) fn lends_lds(ctx: &Context, module: &ModuleInfo, function: Function) -> bool {
    let is_lds = |value: &Value| {
        let cast = value.defined_by(ctx, Opcode::AddrSpaceCast);
        cast.map_or(*value, |it| it.operand(ctx, 0)).get_type(ctx).address_space(ctx) == Some(LDS)
    };
    let lends = |call: Call| {
        matches!(call.callee(ctx), Callee::Direct(callee)
            if module.symbol(&callee).is_some_and(|it| !it.is_definition))
            && call.arguments(ctx).iter().any(is_lds)
    };
    let symbol = module.symbol(&function.identifier(ctx));
    symbol.is_some_and(|it| it.references.calls.iter().any(|&id| !module[id].is_definition))
        && function.ops(ctx).into_iter().filter_map(|op| Call::of(ctx, op)).any(lends)
}

/// Adds the list `ours` to the scopes of one kind that `op` has.
pub(super) fn join_scopes(ctx: &Context, module: &ModuleInfo, op: OpPtr, kind: &str, ours: &Md) {
    let joined = op.metadata(ctx, kind).map(|theirs| {
        let [theirs, ours] = [&theirs, ours].map(|list| module.metadata.resolve(list));
        Md::Tuple([theirs.operands(), ours.operands()].concat())
    });
    op.set_metadata(ctx, kind, joined.unwrap_or_else(|| ours.clone()));
}

/// `load.to.lds(from, to)`  =>  `load.to.lds(from, ptr.annotation(to))`, in a scope that no
/// `!noalias` names.
pub(super) struct TrackDirectLoad<'a> {
    pub module: &'a ModuleInfo,
    /// Whether accesses in this module get scopes from us.
    pub has_scopes: bool,
}

impl Pattern for TrackDirectLoad<'_> {
    const NAME: &'static str = "track-direct-load";
    type Root = Call;
    type Plan = usize;

    fn check(&self, ctx: &Context, call: Call) -> Match<usize> {
        let position = destination(ctx, call).ok_or_else(Miss::unrelated)?;
        // A producer that wrote all the scopes has chosen its waits.
        require!(self.has_scopes || call.op.metadata(ctx, SCOPES).is_none());
        let source = call.op.operand(ctx, position).defining_op().and_then(|op| Call::of(ctx, op));
        require!(
            !source.is_some_and(|it| it.is_intrinsic(ctx, HIDE))
                || call.op.metadata(ctx, SCOPES).is_none()
        );
        Ok(position)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, position: usize) {
        let destination = call.op.operand(b.ctx, position);
        let pointer = b.type_of(destination);
        let hidden = annotate(b, HIDE, pointer, destination);
        pliron::operation::Operation::replace_operand(call.op, b.ctx, position, hidden);
        let domain = Md::Tuple(vec![Md::String("wavefold.direct.loads".into())]);
        let scope = Md::Tuple(vec![Md::String("wavefold.direct.load".into()), domain]);
        join_scopes(b.ctx, self.module, call.op, SCOPES, &Md::Tuple(vec![scope]));
    }
}
