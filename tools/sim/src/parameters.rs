//! Giving a function its arguments.

use wavefold_target::{AddressSpace, Target};

use crate::abi::{DescriptorLayout, KERNEL_ARGUMENTS, LDS_APERTURE};
use crate::argument::{Argument, Buffer, Element};
use crate::arithmetic::{Word, low_bits};
use crate::bytes::Bytes;
use crate::image::{Home, Image};
use crate::memory::Region;
use crate::outcome::Output;
use crate::shape::{Scalar, Shape};

/// A parameter of the function that is launched.
pub(crate) struct Parameter {
    pub shape: Shape,
    /// The type as LLVM writes it.
    pub type_name: String,
    /// Whether it is a pointer to its bytes in the argument segment.
    pub by_reference: bool,
    /// Its place in the argument segment.
    pub offset: u64,
    pub size: u64,
}

impl Parameter {
    pub fn scalar(&self) -> Option<Scalar> {
        match self.shape.scalars[..] {
            [scalar] if !self.by_reference => Some(scalar),
            _ => None,
        }
    }

    pub fn space(&self) -> Option<AddressSpace> {
        match self.scalar()? {
            Scalar::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    /// Whether it can hold a buffer descriptor.
    pub fn is_descriptor(&self) -> bool {
        self.shape.scalars == [Scalar::Int(32); 4]
            || self.space().is_some() && self.shape.size >= 16
    }

    /// The bytes of the parameter, after putting any memory that it names into `image`.
    fn encode(
        &self,
        index: usize,
        argument: &Argument,
        target: &Target,
        image: &mut Image,
    ) -> Result<Vec<u8>, String> {
        let address = |address: u64| Ok(address.to_le_bytes().into());
        match (argument, self.scalar(), self.space()) {
            (&Argument::Scalar(element, bits), Some(scalar), _) if fits(element, scalar) => {
                let extended = match element.number(bits) {
                    crate::Number::Int(value) => value,
                    _ => bits.into(),
                };
                Ok((0..self.size).map(|byte| (extended >> (8 * byte).min(127)) as u8).collect())
            }
            (&Argument::Lds(size), _, Some(space @ (AddressSpace::Lds | AddressSpace::Flat))) => {
                let base = image.reserve(Home::Lds, size.into(), 1)?;
                image.place(
                    Home::Lds,
                    Region::new(format!("argument {index}"), base, Bytes::undefined(size as usize)),
                    None,
                );
                address(if space == AddressSpace::Flat { LDS_APERTURE + base } else { base })
            }
            (Argument::Buffer(buffer), ..) if self.is_descriptor() => {
                let base = place_buffer(index, buffer, Home::Global, image)?;
                let descriptor = DescriptorLayout::of(target)
                    .describe(base, (buffer.bytes.len() - buffer.start) as u64);
                Ok([&vec![0; self.shape.size as usize - 16][..], &descriptor.to_le_bytes()]
                    .concat())
            }
            (Argument::Buffer(buffer), _, Some(space)) => {
                address(place_buffer(index, buffer, home(space), image)?)
            }
            (Argument::Bytes(bytes), ..) => self.require_size(bytes.len()).map(|()| bytes.clone()),
            (Argument::Buffer(Buffer { bytes, .. }), ..) => {
                self.require_size(bytes.len()).map(|()| bytes.to_vec())
            }
            _ => Err(format!("give {}", self.advice())),
        }
    }

    fn require_size(&self, size: usize) -> Result<(), String> {
        let least = if self.by_reference { self.size } else { self.shape.size };
        if (least..=self.size).contains(&(size as u64)) {
            return Ok(());
        }
        Err(format!("it has {size} bytes, but the parameter takes {}", self.size))
    }

    fn advice(&self) -> String {
        match (self.space(), self.scalar().and_then(Scalar::element)) {
            (Some(AddressSpace::Lds), _) => "LDS such as lds[256]".into(),
            (Some(_), _) => "a buffer such as i32[64]".into(),
            (None, Some(element)) => format!("a scalar such as {element}:1"),
            (None, None) => format!("its {} bytes as bytes:HEX", self.size),
        }
    }

    /// The parameter's registers, given the argument segment.
    fn decode(&self, segment: &Bytes) -> Vec<Word> {
        if self.by_reference {
            return vec![Word::new(KERNEL_ARGUMENTS + self.offset)];
        }
        let read = |(bit, width): (u64, u8)| {
            let at = (self.offset + bit / 8) as usize;
            let window = u128::from(segment.read(at + 8, 8).bits) << 64
                | u128::from(segment.read(at, 64).bits);
            Word::new((window >> (bit % 8)) as u64 & low_bits(width))
        };
        self.shape.words().map(read).collect()
    }
}

/// An integer of an odd width, or a raw address, can be given as any integer.
fn fits(element: Element, scalar: Scalar) -> bool {
    match scalar {
        Scalar::Float(format) => element.format() == Some(format),
        Scalar::Int(width) if Element::of_width(width).is_some() => {
            element.format().is_none() && u32::from(element.width()) == width
        }
        _ => element.format().is_none(),
    }
}

fn home(space: AddressSpace) -> Home {
    match space {
        AddressSpace::Lds => Home::Lds,
        AddressSpace::Private => Home::Private,
        AddressSpace::Constant32 | AddressSpace::Region => Home::NearGlobal,
        _ => Home::Global,
    }
}

fn place_buffer(
    index: usize,
    buffer: &Buffer,
    home: Home,
    image: &mut Image,
) -> Result<u64, String> {
    let base = image.reserve(home, buffer.bytes.len() as u64, 1)?;
    image.place_buffer(home, base, Output::Argument(index), buffer);
    Ok(base + buffer.start as u64)
}

/// The bytes of the explicit arguments, up to where the implicit ones start.
pub(crate) fn segment_size(parameters: &[Parameter]) -> u64 {
    parameters.last().map_or(0, |last| last.offset + last.size).next_multiple_of(8)
}

/// Gives the explicit part of the argument segment, and the registers of the parameters.
pub(crate) fn bind(
    parameters: &[Parameter],
    arguments: &[Argument],
    target: &Target,
    image: &mut Image,
) -> Result<(Vec<u8>, Vec<Word>), String> {
    if parameters.len() != arguments.len() {
        let types: Vec<_> =
            parameters.iter().map(|parameter| parameter.type_name.as_str()).collect();
        return Err(format!(
            "it has {} parameters ({}), but {} arguments are given",
            types.len(),
            types.join(", "),
            arguments.len()
        ));
    }
    let mut segment = vec![0; segment_size(parameters) as usize];
    for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
        let bytes = (parameter.encode(index, argument, target, image)).map_err(|cause| {
            format!("argument {index} does not fit the type {}: {cause}", parameter.type_name)
        })?;
        let size = bytes.len().min(parameter.size as usize);
        segment[parameter.offset as usize..][..size].copy_from_slice(&bytes[..size]);
    }
    let bytes = Bytes::defined(&segment);
    let words = parameters.iter().flat_map(|parameter| parameter.decode(&bytes)).collect();
    Ok((segment, words))
}
