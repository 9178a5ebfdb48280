//! Images and samplers.

use pliron::r#type::Type;
use spirv::{Dim, ImageOperands};
use wavefold_dialects::{llx::TargetType, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, Image, OpaqueType, Operand, Version, operands};

use super::candidate::{Build, Candidate, Site};

pub(super) const SAMPLER_INITIALIZER: &str = "__translate_sampler_initializer";
/// OpenCL's numbers for the first channel order and data type. SPIR-V counts both from 0.
const CLK_R: i128 = 0x10B0;
const CLK_SNORM_INT8: i128 = 0x10D0;

pub(super) fn target_type(ctx: &Context, name: &str, image: Option<Image>) -> TypeHandle {
    let (types, numbers) = image.map(|it| (vec![ty::void(ctx)], it.0.to_vec())).unwrap_or_default();
    Type::instantiate(TargetType { name: name.into(), types, numbers }, ctx).into()
}

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    let (ctx, name, arguments) = (call.ctx, call.builtin.name, call.call.arguments(call.ctx));
    if name == SAMPLER_INITIALIZER {
        return constant_sampler(call, arguments.first()?.as_uint(ctx)? as u32);
    }
    let is_target =
        |index: usize| arguments.get(index).is_some_and(|it| it.type_kind(ctx) == TypeKind::Target);
    let first = is_target(0).then(|| OpaqueType::of(ctx, arguments[0].get_type(ctx)));
    let Some(Ok(OpaqueType::Image(image))) = first else { return None };

    if let Some(texel) = name.strip_prefix("read_image") {
        let extension = integer_extension(texel)?;
        return match is_target(1) {
            true => call.lower(&["____"], move |b, site| Some(sample(b, site, image, extension))),
            false => call.lower(&["__i"], move |b, site| {
                Some(b.emit(Core::ImageRead, site.ty, with_mask(site, &site.arguments, extension)))
            }),
        };
    }
    if let Some(texel) = name.strip_prefix("write_image") {
        let extension = integer_extension(texel)?;
        return call.lower(&["__i_"], move |b, site| {
            b.perform(Core::ImageWrite, with_mask(site, &site.arguments, extension));
            None
        });
    }
    let one_size = |index: u32| {
        call.lower(&["i_"], move |b, site| {
            let size = sizes(b, site, image)[index as usize];
            Some(b.resize(size, site.ty))
        })
    };
    match name.strip_prefix("get_image_")? {
        "width" => one_size(0),
        "height" if image.axes() > 1 => one_size(1),
        "depth" if image.axes() > 2 => one_size(2),
        "array_size" if image.is_array() => one_size(image.axes()),
        "dim" => call.lower(&["i_"], move |b, site| {
            let mut sizes = sizes(b, site, image);
            sizes.truncate(image.axes() as usize);
            sizes.resize_with(site.ty.shape(b.ctx).1.unwrap_or(1) as usize, || b.i32(0));
            Some(b.gather(site.ty, &sizes))
        }),
        "channel_order" => channel(call, Core::ImageQueryOrder, CLK_R),
        "channel_data_type" => channel(call, Core::ImageQueryFormat, CLK_SNORM_INT8),
        _ => None,
    }
}

/// Clang packs whether coordinates are normalized, the addressing mode, and the filter from 1.
fn constant_sampler(call: &Candidate, bits: u32) -> Option<Build> {
    let (normalized, addressing, filter) = (bits & 1, bits >> 1 & 7, (bits >> 4).saturating_sub(1));
    let build = call.lower(&["_i"], move |b, site| {
        Some(b.emit(Core::ConstantSampler, site.ty, [addressing, normalized, filter]))
    });
    build.filter(|_| addressing <= 4 && filter <= 1 && call.gives_opaque_type())
}

/// How the texels of `read_imageui` and its like extend.
fn integer_extension(suffix: &str) -> Option<ImageOperands> {
    match suffix {
        "f" | "h" => Some(ImageOperands::empty()),
        "i" => Some(ImageOperands::SIGN_EXTEND),
        "ui" => Some(ImageOperands::ZERO_EXTEND),
        _ => None,
    }
}

/// Before SPIR-V 1.4, the image's format alone says how integers extend.
fn with_mask(site: &Site, values: &[Value], mut mask: ImageOperands) -> Vec<Operand> {
    if !site.platform.options.asks_for(Version::V1_4) {
        mask.remove(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND);
    }
    let mask = (!mask.is_empty()).then(|| mask.bits().into());
    values.iter().map(Operand::from).chain(mask).collect()
}

fn sample(b: &mut Builder, site: &Site, image: Image, extension: ImageOperands) -> Value {
    let x = &site.arguments;
    let sampled =
        b.emit(Core::SampledImage, target_type(b.ctx, "spirv.SampledImage", Some(image)), &x[..2]);
    let level = b.float(ty::float(b.ctx, FloatKind::Float), 0.0);
    // A sample has four components, even of a depth image.
    let four = ty::vector(b.ctx, site.ty.scalar(b.ctx), 4);
    let operands =
        [with_mask(site, &[sampled, x[2]], ImageOperands::LOD | extension), operands![level]];
    let texel = b.emit(Core::ImageSampleExplicitLod, four, operands.concat());
    if four == site.ty { texel } else { b.extract_element(texel, 0) }
}

/// The size along each axis, then the number of layers of an array.
fn sizes(b: &mut Builder, site: &Site, image: Image) -> Vec<Value> {
    let (word, count) = (b.int_type(32), image.axes() + u32::from(image.is_array()));
    let ty = if count == 1 { word } else { ty::vector(b.ctx, word, count) };
    let sizes = if image.dim() == Dim::DimBuffer {
        b.emit(Core::ImageQuerySize, ty, &site.arguments)
    } else {
        let level = b.i32(0);
        b.emit(Core::ImageQuerySizeLod, ty, [site.arguments[0], level])
    };
    b.elements(sizes)
}

fn channel(call: &Candidate, query: Core, first: i128) -> Option<Build> {
    call.lower(&["i_"], move |b, site| {
        let number = b.emit(query, site.ty, &site.arguments);
        Some(b.binary_const(Opcode::Add, number, first))
    })
}
