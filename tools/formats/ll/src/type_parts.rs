//! The types within a type, and those that an op names.

use pliron::{
    builtin::attributes::TypeAttr,
    context::Context,
    operation::Operation,
    r#type::{TypeHandle, Typed},
};
use wavefold_dialects::{Signature, TypeExt, TypeKind};

/// The types that `ty` is made of. A function's result is first.
pub fn of(ctx: &Context, ty: TypeHandle) -> Vec<TypeHandle> {
    match ty.kind(ctx) {
        TypeKind::Array(element, _) | TypeKind::Vector(element, _) => vec![element],
        TypeKind::Struct => ty.fields(ctx).unwrap_or_default().0,
        TypeKind::Target => ty.as_target(ctx).map(|target| target.types).unwrap_or_default(),
        _ => ty
            .function_parts(ctx)
            .map(|(result, params, _)| [vec![result], params].concat())
            .unwrap_or_default(),
    }
}

/// The types of an op's results, and those in its attributes.
pub fn named_by<'a>(ctx: &'a Context, op: &'a Operation) -> impl Iterator<Item = TypeHandle> + 'a {
    let attributes = || op.attributes.0.values();
    let stated = attributes()
        .filter_map(|attribute| Some(attribute.downcast_ref::<TypeAttr>()?.get_type(ctx)));
    let signatures = attributes().filter_map(|attribute| attribute.downcast_ref::<Signature>());
    let of_params = signatures.flat_map(|signature| &signature.params).filter_map(|param| param.ty);
    op.result_types().chain(stated).chain(of_params)
}
