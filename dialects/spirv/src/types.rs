//! Typed pointers, OpenCL's opaque types, and the shapes of numbers that SPIR-V has.

use pliron::{derive::pliron_type, r#type::Type};
use spirv::{AccessQualifier, Dim, StorageClass};
use wavefold_dialects::prelude::*;

/// Why pipes are refused.
pub const PIPES: &str = "pipes are out of scope";
/// Why queues and their events are refused.
pub const DEVICE_ENQUEUE: &str = "device enqueue is out of scope";

#[pliron_type(name = "spirv.ptr", format = "`<` $pointee `, ` $class `>`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct PointerType {
    pointee: TypeHandle,
    class: u32,
}

/// The width of an integer or a float, or of a vector's elements.
pub fn scalar_bits(ctx: &Context, ty: TypeHandle) -> u32 {
    ty.scalar(ctx).bits(ctx).expect("a number") as u32
}

/// The width of the SPIR-V integer that holds one of this width.
pub fn container_bits(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

/// Whether the type is a vector that SPIR-V has no vector type for.
pub fn is_odd_vector(ctx: &Context, ty: TypeHandle) -> bool {
    match ty.shape(ctx) {
        (_, None) | (TypeKind::Int(_) | TypeKind::Float(_), Some(2 | 3 | 4 | 8 | 16)) => false,
        (_, Some(_)) => true,
    }
}

/// The width of an integer, or of a vector's elements, if it is 1 or odd.
pub fn odd_width(ctx: &Context, ty: TypeHandle) -> Option<u32> {
    match ty.shape(ctx).0 {
        TypeKind::Int(bits) if bits != container_bits(bits) => Some(bits),
        _ => None,
    }
}

/// The pointee and the class of a pointer that has them.
pub fn typed_pointer(ctx: &Context, ty: TypeHandle) -> Option<(TypeHandle, StorageClass)> {
    let ty = ty.deref(ctx);
    ty.downcast_ref::<PointerType>().map(|pointer| {
        (pointer.pointee, StorageClass::from_u32(pointer.class).expect("it was made from one"))
    })
}

/// A pointer with a pointee.
pub fn pointer_to(ctx: &Context, pointee: TypeHandle, class: StorageClass) -> TypeHandle {
    Type::instantiate(PointerType { pointee, class: class as u32 }, ctx).into()
}

/// The operands of `OpTypeImage` after the sampled type, as LLVM's type lists them too.
#[derive(Clone, Copy)]
pub struct Image(pub [u32; 7]);

impl Image {
    fn of(numbers: &[u32]) -> Option<Self> {
        let numbers: [u32; 7] = numbers.try_into().ok()?;
        // Only two dimensions have depth, and only one or two have layers.
        let has_shape = matches!(numbers[..3], [0, 0, 0..=1] | [1, 0..=1, 0..=1] | [2 | 5, 0, 0]);
        (has_shape && matches!(numbers[3..], [0, 0, 0, 0..=2])).then_some(Self(numbers))
    }

    /// Its dimensions.
    pub fn dim(self) -> Dim {
        Dim::from_u32(self.0[0]).expect("it was checked")
    }

    /// Whether a kernel both reads and writes it.
    pub fn is_read_write(self) -> bool {
        self.0[6] == AccessQualifier::ReadWrite as u32
    }

    /// The number of its coordinates, without the layer.
    pub fn axes(self) -> u32 {
        if self.dim() == Dim::DimBuffer { 1 } else { self.0[0] + 1 }
    }

    /// Whether it has layers.
    pub fn is_array(self) -> bool {
        self.0[2] == 1
    }
}

/// A `target(...)` type that SPIR-V for OpenCL has.
#[derive(Clone, Copy)]
pub enum OpaqueType {
    /// An image.
    Image(Image),
    /// An image with its sampler.
    SampledImage(Image),
    /// A sampler.
    Sampler,
    /// The event of an asynchronous copy.
    Event,
}

impl OpaqueType {
    /// Fails on any other type.
    pub fn of(ctx: &Context, ty: TypeHandle) -> Result<Self, String> {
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
            _ => Err(unknown()),
        }
    }
}
