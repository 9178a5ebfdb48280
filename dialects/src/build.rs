//! Helpers on the [`Builder`](crate::Builder) that append ops and return values.
//!
//! Name each intermediate value: Rust rejects nested calls that both borrow the builder.

mod control;
mod memory;
mod values;
mod wave;

pub use control::BuildControl;
pub use memory::BuildMemory;
pub use values::BuildValues;
pub use wave::BuildWave;

/// Gives the helper traits their builder. Only `Builder` implements it.
pub trait AsBuilder<'a> {
    /// The builder itself.
    fn builder(&mut self) -> &mut crate::Builder<'a>;
}

impl<'a> AsBuilder<'a> for crate::Builder<'a> {
    fn builder(&mut self) -> &mut Self {
        self
    }
}
