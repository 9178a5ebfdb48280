//! Calls of LLVM's intrinsics, as the tables of their lowerings see them.

use wavefold_dialects::{llx::Template, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, require};
use wavefold_spirv_dialect::{is_odd_vector, odd_width};

/// The name of the intrinsic that is called, without `llvm.` and without its types.
pub(crate) fn stem(ctx: &Context, call: Call) -> Match<String> {
    let name = call.intrinsic(ctx).ok_or_else(Miss::unrelated)?;
    let is_type = |part: &str| {
        let rest = part.strip_prefix("bf").or_else(|| part.strip_prefix(['i', 'f', 'v', 'p', 'a']));
        rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let parts: Vec<_> = name.split('.').skip(1).take_while(|part| !is_type(part)).collect();
    Ok(parts.join("."))
}

/// The string of an argument such as `metadata !"round.upward"`.
pub(crate) fn metadata_string(ctx: &Context, argument: Value) -> Option<String> {
    let Template(pieces) = argument.defined_by(ctx, Opcode::Metadata)?.try_props(ctx)?;
    pieces.first()?.split('"').nth(1).map(String::from)
}

/// Checks a call against a signature, which has a letter for the result and for each argument that
/// is not metadata. `T` stands for the type of the first argument.
///
/// | Letter | Type |
/// |---|---|
/// | `i`, `f`, `p`, `_` | integers, floats, a pointer, anything |
/// | `I`, `F`, `P`, `T` | the same, and `T` |
/// | `w`, `c` | an `i32`; an `i1` |
/// | `s`, `b` | an element of `T`; a boolean for each element |
/// | `o`, `e`, `d` | a pair of `T` and: booleans, `i32`s, another `T` |
pub(crate) fn check_signature(ctx: &Context, call: Call, signature: &str) -> Match<()> {
    let arguments = call.arguments(ctx).into_iter().map(|argument| argument.get_type(ctx));
    let arguments = arguments.filter(|ty| ty.kind(ctx) != TypeKind::Metadata);
    let types: Vec<_> = [call.op.result_type(ctx)].into_iter().chain(arguments).collect();
    let ints = |bits| types[1].with_scalar(ctx, ty::int(ctx, bits));
    let fits = |(letter, ty): (char, &TypeHandle)| {
        let is_pair =
            |second| ty.fields(ctx).is_some_and(|(fields, _)| fields == [types[1], second]);
        let has_kind = match (letter.to_ascii_lowercase(), ty.shape(ctx)) {
            ('i', (TypeKind::Int(_), _)) | ('f', (TypeKind::Float(_), _)) => true,
            ('p', (TypeKind::Pointer(_), None)) | ('_' | 't', _) => true,
            ('w', (TypeKind::Int(32), None)) | ('c', (TypeKind::Int(1), None)) => true,
            ('s', _) => *ty == types[1].scalar(ctx),
            ('b', _) => *ty == ints(1),
            ('o', _) => is_pair(ints(1)),
            ('e', _) => is_pair(ints(32)),
            ('d', _) => is_pair(types[1]),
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

/// A lowering of calls: their signature, and what builds their result from its type and arguments.
pub(crate) type Recipe = (&'static str, fn(&mut Builder, TypeHandle, &[Value]) -> Value);
