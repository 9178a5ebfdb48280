//! What a conversion must not leave, and the error that names it.

use pliron::{
    context::Context,
    input_err,
    operation::Operation,
    printable::Printable,
    result::Result,
    r#type::{TypeHandle, Typed},
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{BlockExt, OpExt, OpPtr, nested_ops_by_type};

use super::{
    casts::CastOp,
    legality::{Legality, Mode},
    retype::{blocks_of, signature_of, types_of},
};
use crate::{index::Misses, miss::Miss};

/// Why a conversion failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConversionError {
    /// An op is left that must go, or a pattern failed at it.
    #[error("cannot lower `{op}`: {reasons}")]
    Leftover {
        /// The op's name.
        op: String,
        /// Why each pattern declined it.
        reasons: String,
    },
    /// A full conversion left a value of a type that must go.
    #[error("cannot lower the type `{ty}` of {holder}")]
    LeftoverType {
        /// The type.
        ty: String,
        /// What has it, and why no pattern took that.
        holder: String,
    },
    /// A full conversion left a cast: a pattern gave a value another type than its users want.
    #[error("a value of type `{from}` is left where `{user}` wants `{to}`")]
    LeftoverCast {
        /// The type that the value has.
        from: String,
        /// The type that the user wants.
        to: String,
        /// The user's name.
        user: String,
    },
    /// Patterns undo each other.
    #[error("the conversion does not end: `{0}` keeps firing")]
    Endless(&'static str),
}

fn name(ctx: &Context, op: OpPtr) -> String {
    Operation::get_opid(op, ctx).to_string()
}

fn reasons(misses: &[(&'static str, Miss)]) -> String {
    let reason = |(pattern, miss): &(&str, Miss)| match &miss.help {
        Some(help) => format!("{miss}; {help} ({pattern})"),
        None => format!("{miss} ({pattern})"),
    };
    match misses {
        [] => "no pattern takes it".into(),
        _ => misses.iter().map(reason).collect::<Vec<_>>().join("; "),
    }
}

/// The error for an op that cannot go, at the place that a failing pattern gave, if one did.
pub(super) fn refuse<T>(ctx: &Context, op: OpPtr, misses: &[(&'static str, Miss)]) -> Result<T> {
    let given = misses.iter().find_map(|(_, miss)| miss.failure.as_deref());
    let location = given.filter(|it| !it.is_unknown()).cloned().unwrap_or_else(|| op.location(ctx));
    input_err!(location, ConversionError::Leftover { op: name(ctx, op), reasons: reasons(misses) })
}

/// Names the first op that is left; or else a type; or else a cast, which those two would explain.
pub(super) fn check(
    ctx: &Context,
    root: OpPtr,
    legality: &Legality,
    mode: Mode,
    declined: &FxHashMap<OpPtr, Misses>,
) -> Result<()> {
    let misses = |op| declined.get(&op).map_or(&[][..], Vec::as_slice);
    let suspects = nested_ops_by_type(ctx, root, &mut |op_type| legality.suspects(op_type, mode));
    let (casts, ops): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|op| op.is::<CastOp>(ctx));
    let must_go = |op: &&OpPtr| !legality.verdict(ctx, **op).unwrap_or(mode == Mode::Partial);
    if let Some(&op) = ops.iter().find(must_go) {
        return refuse(ctx, op, misses(op));
    }
    if mode == Mode::Partial {
        return Ok(());
    }

    let spell = |ty: TypeHandle| ty.disp(ctx).to_string().trim().to_owned();
    let is_left = |ty: &TypeHandle| !legality.accepts_type(ctx, *ty);
    for op in std::iter::once(root).chain(ops).filter(|_| legality.judges_types()) {
        let arguments = blocks_of(ctx, op).into_iter().flat_map(|block| block.arguments(ctx));
        let own = if op == root { Vec::new() } else { types_of(ctx, op) };
        let (ty, holder) = if let Some(ty) = arguments.map(|it| it.get_type(ctx)).find(is_left) {
            (ty, format!("a block argument in `{}`", name(ctx, op)))
        } else if let Some(ty) = own.into_iter().chain(signature_of(ctx, op)).find(is_left) {
            (ty, format!("`{}`: {}", name(ctx, op), reasons(misses(op))))
        } else {
            continue;
        };
        return input_err!(
            op.location(ctx),
            ConversionError::LeftoverType { ty: spell(ty), holder }
        );
    }

    for cast in casts {
        let mut users = cast.result(ctx).uses(ctx).into_iter().map(|r#use| r#use.user_op());
        let Some(user) = users.find(|user| !user.is::<CastOp>(ctx)) else { continue };
        let mut source = cast.operand(ctx, 0);
        while let Some(earlier) = source.defining_op().filter(|op| op.is::<CastOp>(ctx)) {
            source = earlier.operand(ctx, 0);
        }
        let (from, to) = (spell(source.get_type(ctx)), spell(cast.result_type(ctx)));
        let error = ConversionError::LeftoverCast { from, to, user: name(ctx, user) };
        return input_err!(user.location(ctx), error);
    }
    Ok(())
}
