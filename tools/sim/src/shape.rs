//! Values as lists of scalars.

use smallvec::SmallVec;
use wavefold_target::AddressSpace;

use crate::argument::Element;
use crate::arithmetic::Format;
use crate::program::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Int(u32),
    Float(Format),
    Pointer { space: AddressSpace, width: u32 },
}

impl Scalar {
    pub const BOOL: Self = Self::Int(1);

    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) | Self::Pointer { width, .. } => width,
            Self::Float(format) => format.width().into(),
        }
    }

    /// The width of each register that holds it, from the lowest bits up.
    pub fn word_widths(self) -> impl Iterator<Item = u8> {
        (0..self.width()).step_by(64).map(move |first| (self.width() - first).min(64) as u8)
    }

    pub fn element(self) -> Option<Element> {
        match self {
            Self::Float(format) => Some(Element::of_format(format)),
            _ => Element::of_width(self.width()),
        }
    }
}

/// One scalar of a value.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub scalar: Scalar,
    pub words: SmallVec<[Reg; 1]>,
}

impl Part {
    pub fn new(scalar: Scalar, reg: Reg) -> Self {
        Self { scalar, words: [reg].into() }
    }

    /// The register of the lowest 64 bits.
    pub fn reg(&self) -> Reg {
        self.words[0]
    }

    pub fn width(&self) -> u32 {
        self.scalar.width()
    }

    /// The width, if it fits one register.
    pub fn narrow_width(&self) -> Result<u8, String> {
        match self.width() {
            width @ ..=64 => Ok(width as u8),
            width => Err(format!("this operation on an integer of {width} bits")),
        }
    }

    pub fn format(&self) -> Result<Format, String> {
        match self.scalar {
            Scalar::Float(format) => Ok(format),
            _ => Err("a floating-point operation on another type".into()),
        }
    }
}

pub(crate) fn words(parts: &[Part]) -> Vec<Reg> {
    parts.iter().flat_map(|part| &part.words).copied().collect()
}

/// The scalars of a type, and where they lie in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub scalars: Vec<Scalar>,
    /// The scalars in order, in runs that start on a byte.
    pub pieces: Vec<Piece>,
    /// The bytes that a store may touch.
    pub size: u64,
}

/// One scalar, or the elements of a vector that do not fill whole bytes and so share them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub offset: u64,
    pub scalars: usize,
}

impl Shape {
    pub fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    pub fn vector(scalar: Scalar, count: usize) -> Self {
        let width = u64::from(scalar.width());
        let pieces = if width.is_multiple_of(8) {
            (0..count as u64).map(|index| Piece { offset: index * width / 8, scalars: 1 }).collect()
        } else {
            vec![Piece { offset: 0, scalars: count }]
        };
        Self { scalars: vec![scalar; count], pieces, size: (width * count as u64).div_ceil(8) }
    }

    pub fn append(&mut self, offset: u64, member: &Self) {
        self.scalars.extend(&member.scalars);
        self.pieces.extend(
            member.pieces.iter().map(|piece| Piece { offset: offset + piece.offset, ..*piece }),
        );
    }

    /// The element type that all scalars have, if they do.
    pub fn element(&self) -> Option<Element> {
        let first = self.scalars.first()?;
        self.scalars.iter().all(|scalar| scalar == first).then(|| first.element())?
    }

    /// The offset of each pointer that may name global memory.
    pub fn addresses(&self) -> impl Iterator<Item = usize> {
        let is_address = |index| matches!(self.scalars[index], Scalar::Pointer { width: 64, .. });
        self.runs().filter_map(move |(offset, run)| is_address(run.start).then_some(offset))
    }

    /// For each register, its first bit in memory and its width.
    pub fn words(&self) -> impl Iterator<Item = (u64, u8)> {
        self.runs().flat_map(|(offset, run)| {
            let widths = self.scalars[run].iter().flat_map(|scalar| scalar.word_widths());
            widths.scan(8 * offset as u64, |next, width| {
                Some((std::mem::replace(next, *next + u64::from(width)), width))
            })
        })
    }

    /// Each piece's offset and the range of its scalars.
    pub fn runs(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
        self.pieces.iter().scan(0, |next, piece| {
            let start = std::mem::replace(next, *next + piece.scalars);
            Some((piece.offset as usize, start..*next))
        })
    }
}
