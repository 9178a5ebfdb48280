//! The ops that work across lanes. Interfaces tell Wavefold what they are.

use pliron::{
    builtin::attributes::IdentifierAttr,
    derive::{op_interface_impl, pliron_op},
    operation::Operation,
};
use wavefold::{
    interfaces::{AtomicInterface, Lanes, LdsInterface, UniformityInterface},
    pliron_llvm::ops::GepIndex,
    prelude::*,
    rewrite::Builder,
    sim::{Semantics, SimulatedOp},
    target::{AddressSpace, RmwKind},
};

/// `(i32 bin)`: adds 1 to a word of the LDS array that it names. Wavefold lowers it unaided: it
/// hands over the array's address as a second operand, and then takes the op for an atomic.
#[pliron_op(name = "tiny.count", format, attributes = (tiny_bins: IdentifierAttr), verifier = "succ")]
pub struct CountOp;

impl CountOp {
    pub fn build(b: &mut Builder, bins: Identifier, bin: Value) {
        let op = Operation::new(b.ctx, Self::get_concrete_op_info(), vec![], vec![bin], vec![], 0);
        Self { op }.set_attr_tiny_bins(b.ctx, IdentifierAttr::new(bins));
        b.append(op);
    }
}

#[op_interface_impl]
impl LdsInterface for CountOp {
    fn lds_variable(&self, ctx: &Context) -> Option<Identifier> {
        let has_address = self.op.operands(ctx).len() == 2;
        self.get_attr_tiny_bins(ctx).filter(|_| !has_address).map(|bins| bins.clone().into())
    }

    fn use_address(&self, b: &mut Builder, address: Value) {
        Operation::push_operand(self.op, b.ctx, address);
    }
}

#[op_interface_impl]
impl AtomicInterface for CountOp {
    fn access(&self, _: &Context) -> Access {
        Access::rmw(RmwKind::Add, Ordering::Monotonic, "workgroup")
    }

    fn pointer_and_value(&self, b: &mut Builder) -> (Value, Value) {
        let (bin, bins, word) =
            (self.op.operand(b.ctx, 0), self.op.operand(b.ctx, 1), b.int_type(32));
        (b.gep(word, bins, &[GepIndex::Value(bin)], Flags::empty()), b.i32(1))
    }
}

#[op_interface_impl]
impl SimulatedOp for CountOp {
    fn semantics(&self, _: &Context) -> Semantics {
        Box::new(|wave| {
            wave.active_lanes().try_for_each(|lane| {
                let address = wave
                    .operand(1, lane)
                    .zip(wave.operand(0, lane))
                    .map(|(bins, bin)| bins + 4 * bin);
                let count = wave.load(lane, AddressSpace::Lds, address, 4)?;
                wave.store(lane, AddressSpace::Lds, address, 4, count.map(|count| count + 1))
            })
        })
    }
}

/// `(i32) -> i32`: the sum of the operand over this lane and the active lanes below it.
#[pliron_op(name = "tiny.prefix_sum", format, verifier = "succ")]
pub struct PrefixSumOp;

impl PrefixSumOp {
    pub fn build(b: &mut Builder, value: Value) -> Value {
        let ty = b.type_of(value);
        let op =
            Operation::new(b.ctx, Self::get_concrete_op_info(), vec![ty], vec![value], vec![], 0);
        b.append_value(op)
    }
}

#[op_interface_impl]
impl UniformityInterface for PrefixSumOp {
    fn lanes(&self, _: &Context) -> Lanes {
        Lanes::Divergent
    }
}

#[op_interface_impl]
impl SimulatedOp for PrefixSumOp {
    fn semantics(&self, _: &Context) -> Semantics {
        Box::new(|wave| {
            let mut sum = Some(0);
            for lane in wave.active_lanes() {
                sum = sum.zip(wave.operand(0, lane)).map(|(sum, value)| sum + value);
                wave.set_result(0, lane, sum);
            }
            Ok(())
        })
    }
}
