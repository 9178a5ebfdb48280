//! Registers, as instructions name them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reg {
    /// A register of the current call.
    Local(u32),
    /// An index into the program's constants.
    Constant(u32),
}
