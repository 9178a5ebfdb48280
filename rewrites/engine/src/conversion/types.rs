//! What each type becomes.

use std::any::TypeId;

use pliron::{
    builtin::{type_interfaces::FunctionTypeInterface, types::FunctionType},
    context::Context,
    op::Op,
    r#type::TypeHandle,
    value::Value,
};
use wavefold_dialects::{Builder, TypeExt, TypeKind, ty};

type Conversion<'a> = Box<dyn Fn(&Context, TypeHandle) -> Option<TypeHandle> + 'a>;
type Cast<'a> = Box<dyn Fn(&mut Builder, Value, TypeHandle) -> Option<Value> + 'a>;

/// Says what types become in a conversion. Give it to [`Legality::types`](crate::Legality::types).
///
/// Function signatures, block arguments, branches, returns and calls are converted with no pattern.
#[derive(Default)]
pub struct TypeConverter<'a> {
    conversions: Vec<Conversion<'a>>,
    pub(super) carriers: Vec<TypeId>,
    pub(super) cast: Option<Cast<'a>>,
}

impl<'a> TypeConverter<'a> {
    /// A converter that leaves every type alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a conversion. The first that answers wins. Function types, arrays, vectors and structs
    /// with no name are converted part by part.
    #[must_use]
    pub fn with(
        mut self,
        convert: impl Fn(&Context, TypeHandle) -> Option<TypeHandle> + 'a,
    ) -> Self {
        self.conversions.push(Box::new(convert));
        self
    }

    /// Says that ops of this type only carry values, as a load or a select does. Where no pattern
    /// takes one, its types are converted in place.
    #[must_use]
    pub fn carried_by<T: Op>(mut self) -> Self {
        self.carriers.push(TypeId::of::<T>());
        self
    }

    /// Builds real code for the casts that are left at the end, where it knows how.
    #[must_use]
    pub fn casting(
        mut self,
        cast: impl Fn(&mut Builder, Value, TypeHandle) -> Option<Value> + 'a,
    ) -> Self {
        self.cast = Some(Box::new(cast));
        self
    }

    /// What a type becomes, which may be itself.
    pub fn convert(&self, ctx: &Context, from: TypeHandle) -> TypeHandle {
        let answer = self.conversions.iter().find_map(|convert| convert(ctx, from));
        answer.or_else(|| self.convert_parts(ctx, from)).unwrap_or(from)
    }

    pub(super) fn is_legal(&self, ctx: &Context, ty: TypeHandle) -> bool {
        self.convert(ctx, ty) == ty
    }

    fn convert_parts(&self, ctx: &Context, whole: TypeHandle) -> Option<TypeHandle> {
        let one = |part| self.convert(ctx, part);
        let each = |parts: Vec<TypeHandle>| parts.into_iter().map(one).collect();
        Some(match whole.kind(ctx) {
            TypeKind::Array(element, length) => ty::array(ctx, one(element), length),
            TypeKind::Vector(element, length) => ty::vector(ctx, one(element), length),
            TypeKind::Struct if whole.struct_name(ctx).is_none() => {
                let (fields, packed) = whole.fields(ctx)?;
                ty::structure(ctx, each(fields), packed)
            }
            TypeKind::Function => {
                let (result, parameters, variadic) = whole.function_parts(ctx)?;
                ty::function(ctx, one(result), each(parameters), variadic)
            }
            _ => {
                let parts = |it: &FunctionType| (it.arg_types(), it.res_types());
                let (parameters, results) = whole.deref(ctx).downcast_ref().map(parts)?;
                FunctionType::get(ctx, each(parameters), each(results)).into()
            }
        })
    }
}
