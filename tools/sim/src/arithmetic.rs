//! What one lane computes, as LLVM's language reference defines it.

mod float;
mod integer;
mod scalar;
mod undefined;
mod wide;
mod word;

pub(crate) use float::{FloatOp, Format, Relations};
pub(crate) use integer::{IntOp, Promises, low_bits, sign_extend};
pub(crate) use scalar::ScalarOp;
pub(crate) use wide::WideOp;
pub(crate) use word::Word;

#[cfg(test)]
mod tests;
