//! How large and how deep an input may be. Past a limit, it is refused at once.

/// Levels of types, constants or metadata within each other. Named types count too.
pub const NESTING: u32 = 256;
/// The bytes of one file.
pub const FILE_BYTES: usize = i32::MAX as usize;
/// The width of an integer type.
pub const INTEGER_BITS: u32 = 1 << 16;
/// The elements of a vector type.
pub const VECTOR_LENGTH: u32 = 1 << 16;
/// The types that one alias such as `%row = type [4 x i32]` stands for, when written out.
pub const ALIAS_PARTS: u64 = 1 << 12;
/// An alignment, in bytes.
pub const ALIGNMENT: u32 = 1 << 31;
