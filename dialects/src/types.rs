//! A view of LLVM's types to match on, and their constructors.

use std::any::{Any, TypeId};

use pliron::{
    builtin::{
        type_interfaces::FunctionTypeInterface,
        types::{BF16Type, FP16Type, FP32Type, FP64Type, IntegerType},
    },
    context::Context,
    printable::Printable,
    r#type::TypeHandle,
};
use pliron_llvm::types::{ArrayType, FuncType, PointerType, StructType, VectorType, VoidType};

use crate::{
    FloatKind, Name,
    llx::{MetadataType, TargetType, TokenType, WideFloatType},
    text,
};

/// What a type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// No value. A stock call that returns nothing still has a result of this type.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// A float.
    Float(FloatKind),
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector, with its element type and length.
    Vector(TypeHandle, u32),
    /// An array, with its element type and length.
    Array(TypeHandle, u64),
    /// A struct; see [`TypeExt::fields`].
    Struct,
    /// A function; see [`TypeExt::function_parts`].
    Function,
    /// `token`.
    Token,
    /// `metadata`.
    Metadata,
    /// A [`TargetType`].
    Target,
    /// A type of another dialect.
    Other,
}

/// Questions about a type.
pub trait TypeExt: Copy + Into<TypeHandle> {
    /// What the type is.
    fn kind(self, ctx: &Context) -> TypeKind {
        let this = self.into().deref(ctx);
        let this: &dyn Any = &*this;
        let id = this.type_id();
        // A downcast is a second virtual call, so only a type with parts gets one.
        macro_rules! cases {
            ($($kind:ty $(as $name:ident)? => $result:expr,)+) => {
                $(if id == TypeId::of::<$kind>() $(&& let Some($name) = this.downcast_ref::<$kind>())? {
                    return $result;
                })+
            };
        }
        cases! {
            IntegerType as int => TypeKind::Int(int.width()),
            PointerType as pointer => TypeKind::Pointer(pointer.address_space()),
            FP32Type => TypeKind::Float(FloatKind::Float),
            VectorType as vector => match vector.is_scalable() {
                true => TypeKind::Other,
                false => TypeKind::Vector(vector.elem_type(), vector.num_elements()),
            },
            FP64Type => TypeKind::Float(FloatKind::Double),
            VoidType => TypeKind::Void,
            FP16Type => TypeKind::Float(FloatKind::Half),
            ArrayType as array => TypeKind::Array(array.elem_type(), array.size()),
            StructType => TypeKind::Struct,
            FuncType => TypeKind::Function,
            BF16Type => TypeKind::Float(FloatKind::BFloat),
            TokenType => TypeKind::Token,
            MetadataType => TypeKind::Metadata,
            TargetType => TypeKind::Target,
            WideFloatType as wide => TypeKind::Float(wide.kind),
        }
        TypeKind::Other
    }

    /// The element type of a vector, or the type itself.
    fn scalar(self, ctx: &Context) -> TypeHandle {
        match self.kind(ctx) {
            TypeKind::Vector(element, _) => element,
            _ => self.into(),
        }
    }

    /// The kind of the scalar or element, and the length if it is a vector.
    fn shape(self, ctx: &Context) -> (TypeKind, Option<u32>) {
        match self.kind(ctx) {
            TypeKind::Vector(element, length) => (element.kind(ctx), Some(length)),
            kind => (kind, None),
        }
    }

    /// `scalar`, as a vector if this type is one.
    fn with_scalar(self, ctx: &Context, scalar: TypeHandle) -> TypeHandle {
        match self.kind(ctx) {
            TypeKind::Vector(_, length) => ty::vector(ctx, scalar, length),
            _ => scalar,
        }
    }

    /// The address space of a pointer or a vector of pointers.
    fn address_space(self, ctx: &Context) -> Option<u32> {
        match self.shape(ctx).0 {
            TypeKind::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// The width of an integer, a float or a vector of them. Pointers need a data layout.
    fn bits(self, ctx: &Context) -> Option<u64> {
        let (kind, length) = self.shape(ctx);
        let bits = match kind {
            TypeKind::Int(bits) => bits,
            TypeKind::Float(float) => float.bits(),
            _ => return None,
        };
        Some(u64::from(bits) * u64::from(length.unwrap_or(1)))
    }

    /// The fields of a struct, and whether it is packed. `None` for an opaque struct.
    fn fields(self, ctx: &Context) -> Option<(Vec<TypeHandle>, bool)> {
        let this = self.into().deref(ctx);
        let this = this.downcast_ref::<StructType>().filter(|this| !this.is_opaque())?;
        Some((this.fields().collect(), this.layout().into()))
    }

    /// The type of one field or element.
    fn member(self, ctx: &Context, index: u64) -> Option<TypeHandle> {
        match self.kind(ctx) {
            TypeKind::Array(element, length) => (index < length).then_some(element),
            TypeKind::Vector(element, length) => (index < length.into()).then_some(element),
            _ => {
                let this = self.into().deref(ctx);
                let this = this.downcast_ref::<StructType>().filter(|this| !this.is_opaque())?;
                (index < this.num_fields() as u64).then(|| this.field_type(index as usize))
            }
        }
    }

    /// The name of a named struct.
    fn struct_name(self, ctx: &Context) -> Option<Name> {
        Some(text::struct_name(&self.into().deref(ctx).downcast_ref::<StructType>()?.name()?))
    }

    /// The result, the parameters, and whether the function is variadic.
    fn function_parts(self, ctx: &Context) -> Option<(TypeHandle, Vec<TypeHandle>, bool)> {
        let this = self.into().deref(ctx);
        let this = this.downcast_ref::<FuncType>()?;
        Some((this.result_type(), this.arg_types(), this.is_var_arg()))
    }

    /// The parts of a `target(...)` type.
    fn as_target(self, ctx: &Context) -> Option<TargetType> {
        self.into().deref(ctx).downcast_ref::<TargetType>().cloned()
    }

    /// The suffix that overloads an intrinsic on this type, such as `v2f16` or `p3`.
    fn mangled(self, ctx: &Context) -> String {
        match self.kind(ctx) {
            TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
            TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".into(),
            TypeKind::Float(float) => format!("f{}", float.bits()),
            TypeKind::Pointer(space) => format!("p{space}"),
            TypeKind::Vector(element, length) => format!("v{length}{}", element.mangled(ctx)),
            TypeKind::Array(element, length) => format!("a{length}{}", element.mangled(ctx)),
            _ => self.spelling(ctx),
        }
    }

    /// The type as LLVM writes it.
    fn spelling(self, ctx: &Context) -> String {
        let list = |types: &[TypeHandle]| types.iter().map(|t| t.spelling(ctx)).collect::<Vec<_>>();
        match self.kind(ctx) {
            TypeKind::Void => "void".into(),
            TypeKind::Int(bits) => format!("i{bits}"),
            TypeKind::Float(float) => float.keyword().into(),
            TypeKind::Pointer(0) => "ptr".into(),
            TypeKind::Pointer(space) => format!("ptr addrspace({space})"),
            TypeKind::Vector(element, length) => format!("<{length} x {}>", element.spelling(ctx)),
            TypeKind::Array(element, length) => format!("[{length} x {}]", element.spelling(ctx)),
            TypeKind::Struct => match self.struct_name(ctx) {
                Some(name) => format!("%{name}"),
                None => self.body_spelling(ctx),
            },
            TypeKind::Function => {
                let (result, params, variadic) = self.function_parts(ctx).expect("a function");
                let mut params = list(&params);
                params.extend(variadic.then(|| "...".into()));
                format!("{} ({})", result.spelling(ctx), params.join(", "))
            }
            TypeKind::Token => "token".into(),
            TypeKind::Metadata => "metadata".into(),
            TypeKind::Target => {
                let target = self.as_target(ctx).expect("a target type");
                let mut parts = vec![text::quoted(&target.name)];
                parts.extend(list(&target.types));
                parts.extend(target.numbers.iter().map(u32::to_string));
                format!("target({})", parts.join(", "))
            }
            TypeKind::Other => self.into().disp(ctx).to_string(),
        }
    }

    /// The body of a struct as LLVM writes it.
    fn body_spelling(self, ctx: &Context) -> String {
        let Some((fields, packed)) = self.fields(ctx) else { return "opaque".into() };
        let fields: Vec<_> = fields.iter().map(|field| field.spelling(ctx)).collect();
        let body =
            if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", fields.join(", ")) };
        if packed { format!("<{body}>") } else { body }
    }
}

impl TypeExt for TypeHandle {}

/// Constructors of types.
pub mod ty {
    use pliron::{builtin::types::Signedness, r#type::Type};
    use pliron_llvm::types::VectorTypeKind;

    use super::*;

    /// `void`.
    pub fn void(ctx: &Context) -> TypeHandle {
        VoidType::get(ctx).into()
    }

    /// An integer type.
    pub fn int(ctx: &Context, bits: u32) -> TypeHandle {
        IntegerType::get(ctx, bits, Signedness::Signless).into()
    }

    /// A floating-point type.
    pub fn float(ctx: &Context, kind: FloatKind) -> TypeHandle {
        match kind {
            FloatKind::Half => FP16Type::get(ctx).into(),
            FloatKind::BFloat => BF16Type::get(ctx).into(),
            FloatKind::Float => FP32Type::get(ctx).into(),
            FloatKind::Double => FP64Type::get(ctx).into(),
            _ => Type::instantiate(WideFloatType { kind }, ctx).into(),
        }
    }

    /// A pointer type.
    pub fn pointer(ctx: &Context, address_space: u32) -> TypeHandle {
        PointerType::get(ctx, address_space).into()
    }

    /// A vector type.
    pub fn vector(ctx: &Context, element: TypeHandle, length: u32) -> TypeHandle {
        VectorType::get(ctx, element, length, VectorTypeKind::Fixed).into()
    }

    /// An array type.
    pub fn array(ctx: &Context, element: TypeHandle, length: u64) -> TypeHandle {
        ArrayType::get(ctx, element, length).into()
    }

    /// A struct type with no name.
    pub fn structure(ctx: &Context, fields: Vec<TypeHandle>, packed: bool) -> TypeHandle {
        StructType::get_unnamed(ctx, (fields, packed.into())).into()
    }

    /// A named struct type, or `None` if the name already has another body.
    pub fn named_structure(
        ctx: &Context,
        name: &Name,
        body: Option<(Vec<TypeHandle>, bool)>,
    ) -> Option<TypeHandle> {
        let body = body.map(|(fields, packed)| (fields, packed.into()));
        StructType::get_named(ctx, text::struct_identifier(name), body).ok().map(Into::into)
    }

    /// A function type.
    pub fn function(
        ctx: &Context,
        result: TypeHandle,
        params: Vec<TypeHandle>,
        variadic: bool,
    ) -> TypeHandle {
        FuncType::get(ctx, result, params, variadic).into()
    }
}
