//! Where a variable's type has pointers.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub(crate) enum Pointers {
    #[default]
    None,
    /// A pointer of this many bytes.
    One(usize),
    /// Elements this many bytes apart.
    Each(usize, Box<Self>),
    /// Fields, by rising offset.
    Fields(Vec<(usize, Self)>),
}

impl Pointers {
    /// The bytes of the pointer that holds this byte.
    pub fn around(&self, byte: usize) -> Option<Range<usize>> {
        let (start, member) = match self {
            Self::None => return None,
            Self::One(size) => return (byte < *size).then_some(0..*size),
            Self::Each(stride, element) => (byte - byte.checked_rem(*stride)?, &**element),
            Self::Fields(fields) => {
                let (start, field) = fields.iter().rfind(|(start, _)| *start <= byte)?;
                (*start, field)
            }
        };
        member.around(byte - start).map(|bytes| start + bytes.start..start + bytes.end)
    }
}
