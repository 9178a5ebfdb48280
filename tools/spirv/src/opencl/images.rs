//! Images and samplers, and OpenCL's other opaque types.

use pliron::{builtin::attributes::VecAttr, operation::Operation, r#type::Type};
use pliron_spirv::{
    attrs::LiteralIntegerAttr,
    spirv::{AccessQualifier, Dim, ImageOperands},
};
use wavefold_dialects::{llx::TargetType, prelude::*};
use wavefold_rewrite::{Builder, Match};

use super::{Build, Candidate, DEVICE_ENQUEUE, PIPES, Site};
use crate::{
    Version,
    build::{BuildSpirv, Kind, kind},
    ops::*,
};

pub(super) const SAMPLER_INITIALIZER: &str = "__translate_sampler_initializer";
/// OpenCL's numbers for the first channel order and data type. SPIR-V counts both from 0.
const CLK_R: i128 = 0x10B0;
const CLK_SNORM_INT8: i128 = 0x10D0;

/// The operands of `OpTypeImage` after the sampled type, as LLVM's type lists them too.
#[derive(Clone, Copy)]
pub(crate) struct Image(pub [u32; 7]);

impl Image {
    fn of(numbers: &[u32]) -> Option<Self> {
        let numbers: [u32; 7] = numbers.try_into().ok()?;
        matches!(numbers, [0..=2 | 5, 0..=1, 0..=1, 0, 0, 0, 0..=2]).then_some(Self(numbers))
    }

    pub fn dim(self) -> Dim {
        Dim::from_u32(self.0[0]).expect("it was checked")
    }

    pub fn is_read_write(self) -> bool {
        self.0[6] == AccessQualifier::ReadWrite as u32
    }

    fn axes(self) -> u32 {
        if self.dim() == Dim::DimBuffer { 1 } else { self.0[0] + 1 }
    }

    fn is_array(self) -> bool {
        self.0[2] == 1
    }
}

/// A `target(...)` type that SPIR-V for OpenCL has.
#[derive(Clone, Copy)]
pub(crate) enum OpaqueType {
    Image(Image),
    SampledImage(Image),
    Sampler,
    Event,
}

impl OpaqueType {
    pub fn of(ctx: &Context, ty: TypeHandle) -> Match<Self> {
        let unknown = || format!("`{}` is not a type of OpenCL that we support", ty.spelling(ctx));
        let target = ty.as_target(ctx).ok_or_else(unknown)?;
        let image = Image::of(&target.numbers).filter(|_| target.types == [ty::void(ctx)]);
        match (&*target.name, image) {
            ("spirv.Image", Some(image)) => Ok(Self::Image(image)),
            ("spirv.SampledImage", Some(image)) => Ok(Self::SampledImage(image)),
            ("spirv.Sampler", _) => Ok(Self::Sampler),
            ("spirv.Event", _) => Ok(Self::Event),
            ("spirv.Pipe" | "spirv.PipeStorage" | "spirv.ReserveId", _) => Err(PIPES.into()),
            ("spirv.Queue" | "spirv.DeviceEvent", _) => Err(DEVICE_ENQUEUE.into()),
            ("spirv.VulkanBuffer", _) => Err("Vulkan is out of scope".into()),
            _ => Err(unknown().into()),
        }
    }
}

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
                let read = b.emit::<ImageReadOp>(site.ty, &site.arguments);
                set_operands(b, site, read.defining_op()?, extension);
                Some(read)
            }),
        };
    }
    if let Some(texel) = name.strip_prefix("write_image") {
        let extension = integer_extension(texel)?;
        return call.lower(&["__i_"], move |b, site| {
            let (info, operands) = (kind::<ImageWriteOp>()(), site.arguments.clone());
            let write = Operation::new(b.ctx, info, Vec::new(), operands, Vec::new(), 0);
            set_operands(b, site, write, extension);
            b.append(write);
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
        "channel_order" => channel(call, kind::<ImageQueryOrderOp>(), CLK_R),
        "channel_data_type" => channel(call, kind::<ImageQueryFormatOp>(), CLK_SNORM_INT8),
        _ => None,
    }
}

/// Clang packs whether coordinates are normalized, the addressing mode, and the filter from 1.
fn constant_sampler(call: &Candidate, bits: u32) -> Option<Build> {
    let (normalized, addressing, filter) = (bits & 1, bits >> 1 & 7, (bits >> 4).saturating_sub(1));
    let fields = [addressing, normalized, filter].map(|it| Box::new(LiteralIntegerAttr(it)) as _);
    let build = call.lower(&["_i"], |b, site| {
        let sampler = b.emit::<ConstantSamplerOp>(site.ty, &[]);
        sampler.defining_op()?.set_props(b.ctx, VecAttr(fields.into()));
        Some(sampler)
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
fn set_operands(b: &mut Builder, site: &Site, op: OpPtr, mut operands: ImageOperands) {
    if !site.platform.options.asks_for(Version::V1_4) {
        operands.remove(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND);
    }
    if !operands.is_empty() {
        op.set_props(b.ctx, LiteralIntegerAttr(operands.bits()));
    }
}

fn sample(b: &mut Builder, site: &Site, image: Image, extension: ImageOperands) -> Value {
    let x = &site.arguments;
    let sampled =
        b.emit::<SampledImageOp>(target_type(b.ctx, "spirv.SampledImage", Some(image)), &x[..2]);
    let level = b.float(ty::float(b.ctx, FloatKind::Float), 0.0);
    // A sample has four components, even of a depth image.
    let four = ty::vector(b.ctx, site.ty.scalar(b.ctx), 4);
    let texel = b.emit::<ImageSampleExplicitLodOp>(four, &[sampled, x[2], level]);
    set_operands(b, site, texel.defining_op().expect("a result"), ImageOperands::LOD | extension);
    if four == site.ty { texel } else { b.extract_element(texel, 0) }
}

/// The size along each axis, then the number of layers of an array.
fn sizes(b: &mut Builder, site: &Site, image: Image) -> Vec<Value> {
    let (word, count) = (b.int_type(32), image.axes() + u32::from(image.is_array()));
    let ty = if count == 1 { word } else { ty::vector(b.ctx, word, count) };
    let sizes = if image.dim() == Dim::DimBuffer {
        b.emit::<ImageQuerySizeOp>(ty, &site.arguments)
    } else {
        let level = b.i32(0);
        b.emit::<ImageQuerySizeLodOp>(ty, &[site.arguments[0], level])
    };
    b.elements(sizes)
}

fn channel(call: &Candidate, query: Kind, first: i128) -> Option<Build> {
    call.lower(&["i_"], move |b, site| {
        let number = b.emit_kind(query, site.ty, &site.arguments);
        Some(b.binary_const(Opcode::Add, number, first))
    })
}
