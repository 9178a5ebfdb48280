//! From the IR's types to [`Shape`]s.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Convention, Module};
use wavefold_target::{AddressSpace, Target};

use super::emitter::Supported;
use crate::arithmetic::Format;
use crate::parameters::Parameter;
use crate::shape::{Scalar, Shape};

/// The most scalars of one value, and the most bits of one integer.
const MAX_SCALARS: u64 = 1 << 16;

pub(super) fn address_space(module: &Module, number: u32) -> Option<AddressSpace> {
    use AddressSpace::{Constant, Flat, Global, Lds, Private};
    if module.header.is_spirv() {
        return [Private, Global, Constant, Lds, Flat].get(number as usize).copied();
    }
    AddressSpace::from_number(number)
}

pub(super) fn unsupported(ctx: &Context, ty: TypeHandle) -> String {
    format!("a value of type {}", ty.spelling(ctx))
}

pub(super) fn scalar_of(ctx: &Context, module: &Module, ty: TypeHandle) -> Supported<Scalar> {
    Ok(match ty.kind(ctx) {
        TypeKind::Int(width) if u64::from(width) <= MAX_SCALARS => Scalar::Int(width),
        TypeKind::Float(FloatKind::Half) => Scalar::Float(Format::Half),
        TypeKind::Float(FloatKind::BFloat) => Scalar::Float(Format::BFloat),
        TypeKind::Float(FloatKind::Float) => Scalar::Float(Format::Single),
        TypeKind::Float(FloatKind::Double) => Scalar::Float(Format::Double),
        TypeKind::Pointer(number) => Scalar::Pointer {
            space: address_space(module, number).ok_or_else(|| unsupported(ctx, ty))?,
            width: module.layout.pointer_bits(number),
        },
        _ => return Err(unsupported(ctx, ty)),
    })
}

/// The members of an array or a struct, each with its offset.
pub(super) fn members(
    ctx: &Context,
    module: &Module,
    ty: TypeHandle,
) -> Supported<Box<dyn Iterator<Item = (u64, TypeHandle)>>> {
    let members = || -> Option<Box<dyn Iterator<Item = _>>> {
        if let TypeKind::Array(element, length) = ty.kind(ctx) {
            let stride = module.layout.of(ctx, element)?.size;
            return Some(Box::new(
                (0..if stride == 0 { 0 } else { length })
                    .map(move |index| (index * stride, element)),
            ));
        }
        Some(Box::new(module.layout.field_offsets(ctx, ty)?.into_iter().zip(ty.fields(ctx)?.0)))
    };
    members().ok_or_else(|| unsupported(ctx, ty))
}

pub(crate) fn shape_of(ctx: &Context, module: &Module, ty: TypeHandle) -> Supported<Shape> {
    match ty.kind(ctx) {
        TypeKind::Void | TypeKind::Token | TypeKind::Metadata => Ok(Shape::default()),
        TypeKind::Vector(element, length) if u64::from(length) <= MAX_SCALARS => {
            Ok(Shape::vector(scalar_of(ctx, module, element)?, length as usize))
        }
        TypeKind::Array(..) | TypeKind::Struct => {
            let layout = module.layout.of(ctx, ty).filter(|layout| layout.size <= 8 * MAX_SCALARS);
            let mut shape = Shape {
                size: layout.ok_or_else(|| unsupported(ctx, ty))?.store_size,
                ..Shape::default()
            };
            for (offset, member) in members(ctx, module, ty)? {
                shape.append(offset, &shape_of(ctx, module, member)?);
            }
            Ok(shape)
        }
        _ => scalar_of(ctx, module, ty).map(Shape::scalar),
    }
}

/// The parameters of the launched function, laid out as a kernel's arguments.
pub(crate) fn parameters(
    ctx: &Context,
    module: &Module,
    function: Function,
    target: &Target,
) -> Supported<Vec<Parameter>> {
    let signature = function.signature(ctx);
    let is_kernel = Convention::of_keyword(&signature.convention) == Convention::Kernel;
    let mut end = 0;
    let parameter = |(index, value): (usize, Value)| {
        let (ty, attributes) = (value.get_type(ctx), signature.param(index));
        let referent = attributes.type_of("byref").filter(|_| is_kernel);
        let stored = referent.unwrap_or(ty);
        let shape = shape_of(ctx, module, stored)?;
        let layout = module.layout.of(ctx, stored).ok_or_else(|| unsupported(ctx, stored))?;
        let align = referent.and(attributes.number("align")).unwrap_or(layout.align);
        let offset = u64::next_multiple_of(end, align);
        end = offset + layout.size;
        Ok(Parameter {
            shape,
            type_name: stored.spelling(ctx),
            by_reference: referent.is_some(),
            offset: offset + target.first_kernel_argument_offset(),
            size: layout.size,
        })
    };
    function.parameters(ctx).into_iter().enumerate().map(parameter).collect()
}
