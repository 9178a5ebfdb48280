//! What a launch passes to a kernel.

use std::fmt;

use half::{bf16, f16};

use crate::arithmetic::{Format, low_bits, sign_extend};
use crate::bytes::Bytes;

/// The value of one parameter. It parses from `wavefold-run`'s text form, such as `i32[64]:7`, and
/// converts from Rust's numbers and from vectors and slices of them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// A number, as its type and bits. For a pointer parameter, an integer is a raw address.
    Scalar(Element, u64),
    /// Memory for a pointer or buffer descriptor to name, which the outcome gives back.
    Buffer(Buffer),
    /// This many bytes of LDS, for a pointer parameter.
    Lds(u32),
    /// A struct or vector as it lies in memory, passed by value or `byref`.
    Bytes(Vec<u8>),
}

/// The type of a scalar argument, or of the elements of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Element {
    I1,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
}

impl Element {
    pub(crate) const ALL: [Self; 13] = {
        use Element::*;
        [I1, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64]
    };

    pub(crate) fn width(self) -> u8 {
        match self {
            Self::I1 => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    pub(crate) fn size(self) -> usize {
        self.width().div_ceil(8).into()
    }

    pub(crate) fn format(self) -> Option<Format> {
        match self {
            Self::F16 => Some(Format::Half),
            Self::BF16 => Some(Format::BFloat),
            Self::F32 => Some(Format::Single),
            Self::F64 => Some(Format::Double),
            _ => None,
        }
    }

    pub(crate) fn of_format(format: Format) -> Self {
        match format {
            Format::Half => Self::F16,
            Format::BFloat => Self::BF16,
            Format::Single => Self::F32,
            Format::Double => Self::F64,
        }
    }

    /// The signed type of exactly this width.
    pub(crate) fn of_width(width: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|element| u32::from(element.width()) == width)
    }

    pub(crate) fn number(self, bits: u64) -> Number {
        match (self, self.format()) {
            (_, Some(format)) => Number::Float(format.decode(bits)),
            (Self::I8 | Self::I16 | Self::I32 | Self::I64, _) => {
                Number::Int(sign_extend(bits, self.width()).into())
            }
            _ => Number::Int(bits.into()),
        }
    }

    /// The bits of the element nearest to a small integer.
    pub(crate) fn encode(self, value: i64) -> u64 {
        self.format()
            .map_or(value as u64 & low_bits(self.width()), |format| format.encode(value as f64))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The value of one element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, signed or not as its [`Element`] is.
    Int(i128),
    /// A float of any width, exactly.
    Float(f64),
    /// Poison, or bits that nothing defined.
    Undefined,
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Undefined => f.write_str("poison"),
        }
    }
}

/// An array of one [`Element`] type.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub(crate) element: Element,
    pub(crate) bytes: Bytes,
    /// The byte that the kernel is pointed to. A made-up buffer may reach back before that.
    pub(crate) start: usize,
}

impl Buffer {
    /// A copy of `values`.
    pub fn new<T: Scalar>(values: &[T]) -> Self {
        Self::from_bits(T::ELEMENT, values.iter().map(|value| value.to_bits()))
    }

    pub(crate) fn of_bytes(element: Element, bytes: Bytes) -> Self {
        Self { element, bytes, start: 0 }
    }

    pub(crate) fn from_bits(element: Element, bits: impl IntoIterator<Item = u64>) -> Self {
        let bytes =
            bits.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(element.size()));
        Self::of_bytes(element, Bytes::defined(&bytes.collect::<Vec<_>>()))
    }

    /// The elements over and over, to make `length` of them.
    pub(crate) fn cycled(&self, length: usize) -> Self {
        Self::of_bytes(self.element, self.bytes.cycled(length * self.element.size()))
    }

    /// The type of the elements.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The contents, read as `T` whatever the buffer's own type is.
    pub fn to_vec<T: Scalar>(&self) -> Vec<T> {
        let offsets =
            (0..self.bytes.len() / T::ELEMENT.size()).map(|index| index * T::ELEMENT.size());
        offsets
            .map(|offset| T::from_bits(self.bytes.read(offset, T::ELEMENT.width()).bits))
            .collect()
    }

    /// The value of each element.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        let size = self.element.size();
        (0..self.bytes.len() / size).map(move |index| {
            let word = self.bytes.read(index * size, self.element.width());
            word.known().map_or(Number::Undefined, |bits| self.element.number(bits))
        })
    }
}

/// A Rust type that is one [`Element`].
pub trait Scalar: Copy {
    /// The element that the type is.
    const ELEMENT: Element;

    /// The bits of the value, zero-extended.
    fn to_bits(self) -> u64;

    /// The inverse of [`to_bits`](Self::to_bits).
    fn from_bits(bits: u64) -> Self;
}

macro_rules! scalars {
    ($($type:ty = $element:ident),*) => {$(
        impl Scalar for $type {
            const ELEMENT: Element = Element::$element;

            fn to_bits(self) -> u64 {
                self.to_le_bytes().into_iter().rfold(0, |bits, byte| bits << 8 | u64::from(byte))
            }

            fn from_bits(bits: u64) -> Self {
                Self::from_le_bytes(std::array::from_fn(|byte| (bits >> (8 * byte)) as u8))
            }
        }
    )*};
}

scalars!(i8 = I8, i16 = I16, i32 = I32, i64 = I64, u8 = U8, u16 = U16, u32 = U32, u64 = U64);
scalars!(f16 = F16, bf16 = BF16, f32 = F32, f64 = F64);

impl Scalar for bool {
    const ELEMENT: Element = Element::I1;

    fn to_bits(self) -> u64 {
        self.into()
    }

    fn from_bits(bits: u64) -> Self {
        bits != 0
    }
}

impl<T: Scalar> From<T> for Argument {
    fn from(value: T) -> Self {
        Self::Scalar(T::ELEMENT, value.to_bits())
    }
}

impl<T: Scalar> From<&[T]> for Argument {
    fn from(values: &[T]) -> Self {
        Self::Buffer(Buffer::new(values))
    }
}

impl<T: Scalar> From<Vec<T>> for Argument {
    fn from(values: Vec<T>) -> Self {
        values.as_slice().into()
    }
}

impl From<Buffer> for Argument {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer)
    }
}
