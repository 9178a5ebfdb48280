//! Running the ops of other dialects.

use pliron::context::Context;
use pliron::derive::op_interface;
use pliron::op::Op;

use crate::arithmetic::{Word, low_bits};
use crate::fault::FaultKind;
use crate::machine::{Lanes, Memories, Registers};
use crate::program::{Reg, Space};
use wavefold_target::AddressSpace;

/// What an op does when a wave reaches it.
pub type Semantics = Box<dyn Fn(&mut Wave) -> Result<(), FaultKind>>;

/// Lets an op of your own dialect run in the simulator, so that a kernel can be compared before
/// and after you lower it. The op has no regions or successors, and its operands and results have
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
    pub(crate) regs: Registers<'a>,
    pub(crate) lanes: Lanes,
    pub(crate) memories: Memories<'a>,
    pub(crate) operands: &'a [Vec<Reg>],
    pub(crate) results: &'a [Vec<(Reg, u8)>],
}

impl Wave<'_> {
    pub(crate) fn run(mut self, semantics: &Semantics) -> Result<(), (u32, FaultKind)> {
        for &(result, _) in self.results.iter().flatten() {
            self.regs.at(result).fill(self.lanes, Word::POISON);
        }
        semantics(&mut self).map_err(|kind| (self.lanes.lowest(), kind))
    }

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
        self.regs.at(self.operands[index][part]).get(lane).known()
    }

    /// Sets a scalar result in one lane, cutting `value` to its width.
    pub fn set_result(&mut self, index: usize, lane: u32, value: Option<u64>) {
        self.set_result_part(index, 0, lane, value);
    }

    /// Sets one part of a result in one lane, cutting `value` to its width.
    pub fn set_result_part(&mut self, index: usize, part: usize, lane: u32, value: Option<u64>) {
        let (result, width) = self.results[index][part];
        self.regs.at(result).set(lane, value.map(|bits| bits & low_bits(width)).into());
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
        let (space, address) = locate(space, address)?;
        Ok(self.memories.read(space, address, 8 * bytes, lane)?.known())
    }

    /// Writes 1 to 8 bytes, as `lane` would. No other wave runs during an op, so a
    /// [`load`](Self::load) and a store together are atomic.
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
        let (space, address) = locate(space, address)?;
        self.memories.write(space, address, 8 * bytes, lane, value.into())
    }
}

fn locate(space: AddressSpace, address: Option<u64>) -> Result<(Space, u64), FaultKind> {
    let unsupported =
        || FaultKind::Unsupported(format!("an access to address space {}", space.number()));
    let address = address.ok_or_else(|| FaultKind::Poison("an address".into()))?;
    Ok((Space::of(space).ok_or_else(unsupported)?, address))
}
