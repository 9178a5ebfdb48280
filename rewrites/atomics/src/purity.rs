//! Which ops only compute.

use wavefold_dialects::prelude::*;

/// The words after `llvm.` of intrinsics whose result depends on their arguments alone.
const GENERIC: &str = "abs bitreverse bswap canonicalize ceil copysign cos ctlz ctpop cttz exp \
    exp10 exp2 expect fabs floor fma fmuladd fptosi fptoui frexp fshl fshr is ldexp log log10 log2 \
    maximum maximumnum maxnum minimum minimumnum minnum nearbyint pow powi ptrmask rint round \
    roundeven sadd scmp sin smax smin smul sqrt ssub trunc uadd ucmp umax umin umul usub vector";

/// The same after `llvm.amdgcn.`, with those that are fixed for a work-item.
const AMDGCN: &str = "alignbyte class cos cvt dispatch div exp2 fdot2 fmed3 fract frexp \
    implicitarg is kernarg log make mbcnt mul mulhi perm rcp rsq sbfe sdot2 sdot4 sdot8 sin sqrt \
    ubfe udot2 udot4 udot8 wavefrontsize workgroup workitem";

/// Whether an op gives a work-item the same result for the same operands wherever it stands, and
/// does nothing else. A division may still be undefined.
pub(crate) fn is_pure(ctx: &Context, op: OpPtr) -> bool {
    let opcode = op.opcode(ctx);
    let listed = |list: &str, name: &str| {
        let word = name.split('.').next();
        list.split(' ').any(|known| Some(known) == word)
    };
    let name = Call::of(ctx, op).and_then(|call| call.intrinsic(ctx));
    match name.as_deref().and_then(|name| name.strip_prefix("llvm.")) {
        Some(name) => match name.strip_prefix("amdgcn.") {
            Some(name) => listed(AMDGCN, name),
            None => listed(GENERIC, name),
        },
        None => opcode.is_pure() || opcode == Opcode::Id,
    }
}

/// Whether an op is pure and may run where the program would not have run it.
pub(crate) fn is_speculatable(ctx: &Context, op: OpPtr) -> bool {
    use Opcode::{SDiv, SRem, UDiv, URem};
    match op.opcode(ctx) {
        UDiv | SDiv | URem | SRem => op.operand(ctx, 1).as_int(ctx).is_some_and(|by| by > 0),
        _ => is_pure(ctx, op),
    }
}

/// Prepares an op to run where the program would not have: what would have been undefined
/// behaviour there becomes at worst poison.
pub(crate) fn forget_promises(ctx: &Context, op: OpPtr) {
    let is_fatal = |word: &str| word == "noundef" || word.starts_with("dereferenceable");
    let mut attachments = op.attachments(ctx);
    attachments
        .retain(|kind| matches!(kind, "range" | "nonnull" | "align" | "fpmath" | "annotation"));
    op.set_attachments(ctx, attachments);

    let Some(call) = Call::of(ctx, op) else { return };
    let mut signature = call.signature(ctx);
    let params = signature.params.iter_mut().map(|param| &mut param.words);
    for words in params.chain([&mut signature.result]) {
        let kept: Vec<_> = words.split(' ').filter(|word| !is_fatal(word)).collect();
        *words = kept.join(" ").into();
    }
    if signature != call.signature(ctx) {
        call.set_signature(ctx, signature);
    }
}

pub(crate) fn is_debug(ctx: &Context, op: OpPtr) -> bool {
    matches!(op.opcode(ctx), Opcode::DebugRecord | Opcode::Metadata)
        || Call::of(ctx, op).is_some_and(|call| call.is_intrinsic(ctx, "llvm.dbg"))
}
