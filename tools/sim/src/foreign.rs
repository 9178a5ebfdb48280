//! Running the ops of other dialects.

use pliron::context::Context;
use pliron::derive::op_interface;
use pliron::op::Op;

use crate::arithmetic::Word;
use crate::fault::FaultKind;
use crate::lanes::Lanes;
use wavefold_target::AddressSpace;

/// What an op does when a wave reaches it.
pub type Semantics = Box<dyn Fn(&mut Wave) -> Result<(), FaultKind>>;

/// Lets an op of your own dialect run in the simulator, so that a kernel can be compared before
/// and after you lower it. An `if` or a `for` with regions needs only `ControlInterface`.
///
/// The op has no regions or successors, and its operands and results have
/// types of the LLVM dialect. If it names an LDS variable through `LdsInterface`, the variable's
/// address follows its operands.
///
/// ```
/// use pliron::context::Context;
/// use pliron::derive::{op_interface_impl, pliron_op};
/// use wavefold_sim::{Semantics, SimulatedOp};
///
/// /// The sum of the operand over the active lanes.
/// #[pliron_op(name = "dsl.wave_sum", format, verifier = "succ")]
/// struct WaveSumOp;
///
/// #[op_interface_impl]
/// impl SimulatedOp for WaveSumOp {
///     fn semantics(&self, _ctx: &Context) -> Semantics {
///         Box::new(|wave| {
///             let values = wave.active_lanes().map(|lane| wave.operand(0, lane));
///             let sum = values.sum::<Option<u64>>();
///             wave.active_lanes().for_each(|lane| wave.set_result(0, lane, sum));
///             Ok(())
///         })
///     }
/// }
/// ```
#[op_interface]
pub trait SimulatedOp {
    /// Called once before a launch: read the op's attributes here.
    fn semantics(&self, ctx: &Context) -> Semantics;

    /// Any op may implement the interface.
    fn verify(_op: &dyn Op, _ctx: &Context) -> pliron::result::Result<()>
    where
        Self: Sized,
    {
        Ok(())
    }
}

/// A wave at a [`SimulatedOp`].
///
/// A value is its bits, zero-extended, and `None` is poison. A vector, an aggregate or an integer
/// of more than 64 bits has several *parts*: its scalars in order, the lowest 64 bits first.
/// Results that are not set are poison. Methods panic on an index that the op does not have.
pub struct Wave<'a> {
    pub(crate) lanes: Lanes,
    pub(crate) host: &'a mut dyn Host,
}

/// What the machine does for a [`Wave`].
pub(crate) trait Host {
    fn operand(&self, index: usize, part: usize, lane: u32) -> Word;

    fn set_result(&mut self, index: usize, part: usize, lane: u32, value: Option<u64>);

    /// Stores, or else loads.
    fn access(
        &mut self,
        lane: u32,
        space: AddressSpace,
        address: u64,
        bytes: u8,
        stored: Option<Word>,
    ) -> Result<Word, FaultKind>;
}

impl Wave<'_> {
    /// The lanes that run the op, from the lowest up.
    pub fn active_lanes(&self) -> impl Iterator<Item = u32> + use<> {
        self.lanes.into_iter()
    }

    /// A scalar operand in one lane.
    pub fn operand(&self, index: usize, lane: u32) -> Option<u64> {
        self.operand_part(index, 0, lane)
    }

    /// One part of an operand in one lane.
    pub fn operand_part(&self, index: usize, part: usize, lane: u32) -> Option<u64> {
        self.host.operand(index, part, lane).known()
    }

    /// Sets a scalar result in one lane, cutting `value` to its width.
    pub fn set_result(&mut self, index: usize, lane: u32, value: Option<u64>) {
        self.set_result_part(index, 0, lane, value);
    }

    /// Sets one part of a result in one lane, cutting `value` to its width.
    pub fn set_result_part(&mut self, index: usize, part: usize, lane: u32, value: Option<u64>) {
        self.host.set_result(index, part, lane, value);
    }

    /// Reads 1 to 8 bytes, as `lane` would.
    ///
    /// # Errors
    /// If the address is poison or out of bounds, or the space is not one of plain addresses.
    pub fn load(
        &mut self,
        lane: u32,
        space: AddressSpace,
        address: Option<u64>,
        bytes: u8,
    ) -> Result<Option<u64>, FaultKind> {
        Ok(self.host.access(lane, space, known(address)?, bytes, None)?.known())
    }

    /// Writes 1 to 8 bytes, as `lane` would. No other wave runs during an op, so a
    /// [`load`](Self::load) and a store together are atomic. Neither is searched for races.
    ///
    /// # Errors
    /// As for [`load`](Self::load), or if the memory is read-only.
    pub fn store(
        &mut self,
        lane: u32,
        space: AddressSpace,
        address: Option<u64>,
        bytes: u8,
        value: Option<u64>,
    ) -> Result<(), FaultKind> {
        self.host.access(lane, space, known(address)?, bytes, Some(value.into())).map(drop)
    }
}

fn known(address: Option<u64>) -> Result<u64, FaultKind> {
    address.ok_or_else(|| FaultKind::Poison("an address".into()))
}
