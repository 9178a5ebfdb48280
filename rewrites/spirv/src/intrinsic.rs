//! Calls of LLVM's intrinsics, as the tables of their lowerings see them.

use wavefold_dialects::{Intrinsic, llx::Template, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, require};
use wavefold_spirv_dialect::{is_odd_vector, odd_width};

/// The name of the intrinsic that is called, without `llvm.` and without its types.
pub(crate) fn stem(ctx: &Context, call: Call) -> Match<String> {
    let name = call.intrinsic(ctx).ok_or_else(Miss::unrelated)?;
    Ok(Intrinsic::named(&name).stem().into())
}

/// The string of an argument such as `metadata !"round.upward"`.
pub(crate) fn metadata_string(ctx: &Context, argument: Value) -> Option<String> {
    let Template(pieces) = argument.defined_by(ctx, Opcode::Metadata)?.try_props(ctx)?;
    pieces.first()?.split('"').nth(1).map(String::from)
}

/// Checks what the verifier does not, such as a call of a built-in. The signature has a letter for
/// the result and for each argument that is not metadata. `T` is the type of the first argument.
///
/// | Letter | Type |
/// |---|---|
/// | `i`, `f`, `p`, `_` | integers, floats, a pointer, anything |
/// | `I`, `F`, `P`, `T` | the same, and `T` |
/// | `s`, `b` | an element of `T`; a boolean for each element |
pub(crate) fn check_signature(ctx: &Context, call: Call, signature: &str) -> Match<()> {
    let arguments = call.arguments(ctx).into_iter().map(|argument| argument.get_type(ctx));
    let arguments = arguments.filter(|ty| ty.kind(ctx) != TypeKind::Metadata);
    let types: Vec<_> = [call.op.result_type(ctx)].into_iter().chain(arguments).collect();
    let fits = |(letter, ty): (char, &TypeHandle)| {
        let has_kind = match (letter.to_ascii_lowercase(), ty.shape(ctx)) {
            ('i', (TypeKind::Int(_), _)) | ('f', (TypeKind::Float(_), _)) => true,
            ('p', (TypeKind::Pointer(_), None)) | ('_' | 't', _) => true,
            ('s', _) => *ty == types[1].scalar(ctx),
            ('b', _) => *ty == types[1].with_scalar(ctx, ty::int(ctx, 1)),
            _ => false,
        };
        has_kind && (!letter.is_ascii_uppercase() || *ty == types[1])
    };
    require!(
        types.len() == signature.len() && signature.chars().zip(&types).all(fits),
        "the call does not have the types that its callee takes"
    );
    Ok(())
}

/// Checks that SPIR-V has the types of an op's result and of its first operand.
pub(crate) fn check_native(ctx: &Context, op: OpPtr) -> Match<()> {
    for ty in [op.result_type(ctx), op.operand(ctx, 0).get_type(ctx)] {
        require!(
            !is_odd_vector(ctx, ty) && odd_width(ctx, ty).is_none(),
            format!("it has no lowering for `{}`", ty.spelling(ctx))
        );
    }
    Ok(())
}

/// What builds the result of a call from its type and its arguments.
pub(crate) type Recipe = fn(&mut Builder, TypeHandle, &[Value]) -> Value;
