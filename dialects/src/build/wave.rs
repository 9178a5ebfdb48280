//! Operations across the lanes of a wave.

use crate::Builder;
use pliron::{attribute::Attribute, r#type::TypeHandle, value::Value};

use super::BuildValues;
use crate::{
    OpExt, OpPtr, Opcode,
    amdgpu::{DppMove, Permlane},
    gpu::{Barrier, Combiner, Id, Reduction, Scan, Shuffle, Vote},
};

fn append(
    b: &mut Builder,
    opcode: Opcode,
    props: impl Attribute,
    results: Vec<TypeHandle>,
    operands: Vec<Value>,
) -> OpPtr {
    let op = opcode.create(b.ctx, results, operands);
    op.set_props(b.ctx, props);
    b.append(op)
}

/// An op whose result has the type of its first operand.
fn same_type(b: &mut Builder, opcode: Opcode, operands: Vec<Value>) -> Value {
    let ty = b.type_of(operands[0]);
    b.simple(opcode, ty, operands)
}

fn nullary(b: &mut Builder, opcode: Opcode, bits: u32) -> Value {
    let ty = b.int_type(bits);
    b.simple(opcode, ty, Vec::new())
}

/// Builds the ops of [`gpu`](crate::gpu) and [`amdgpu`](crate::amdgpu), whose pages say what they mean.
pub trait BuildWave<'a>: BuildValues<'a> {
    /// An op with one result and its attribute.
    fn with_props(
        &mut self,
        opcode: Opcode,
        props: impl Attribute,
        result: TypeHandle,
        operands: Vec<Value>,
    ) -> Value {
        let b = self.builder();
        append(b, opcode, props, vec![result], operands).result(b.ctx)
    }

    /// `gpu.ballot`, as an integer of 32 or 64 bits.
    fn ballot(&mut self, condition: Value, bits: u32) -> Value {
        let mask = self.int_type(bits);
        self.simple(Opcode::Ballot, mask, vec![condition])
    }

    /// `gpu.elect`.
    fn elect(&mut self) -> Value {
        nullary(self.builder(), Opcode::Elect, 1)
    }

    /// `gpu.vote`.
    fn vote(&mut self, vote: Vote, condition: Value) -> Value {
        let flag = self.int_type(1);
        self.with_props(Opcode::Vote, vote, flag, vec![condition])
    }

    /// `gpu.lane_rank`.
    fn lane_rank(&mut self) -> Value {
        nullary(self.builder(), Opcode::LaneRank, 32)
    }

    /// `gpu.lane_count`.
    fn lane_count(&mut self) -> Value {
        nullary(self.builder(), Opcode::LaneCount, 32)
    }

    /// `gpu.read_lane`.
    fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        same_type(self.builder(), Opcode::ReadLane, vec![value, lane])
    }

    /// `gpu.read_first_lane`.
    fn read_first_lane(&mut self, value: Value) -> Value {
        same_type(self.builder(), Opcode::ReadFirstLane, vec![value])
    }

    /// `gpu.shuffle`.
    fn shuffle(&mut self, mode: Shuffle, value: Value, lanes: Value) -> Value {
        let ty = self.type_of(value);
        self.with_props(Opcode::Shuffle, mode, ty, vec![value, lanes])
    }

    /// `gpu.reduce` over the wave.
    fn reduce(&mut self, combiner: Combiner, value: Value) -> Value {
        let ty = self.type_of(value);
        self.with_props(Opcode::Reduce, Reduction { combiner, cluster: None }, ty, vec![value])
    }

    /// `gpu.reduce` over clusters of this many lanes.
    fn reduce_clusters(&mut self, combiner: Combiner, value: Value, lanes: u32) -> Value {
        let ty = self.type_of(value);
        self.with_props(
            Opcode::Reduce,
            Reduction { combiner, cluster: Some(lanes) },
            ty,
            vec![value],
        )
    }

    /// `gpu.scan`. Returns this lane's prefix and the total.
    fn scan(&mut self, scan: Scan, value: Value) -> (Value, Value) {
        let (ty, b) = (self.type_of(value), self.builder());
        let op = append(b, Opcode::Scan, scan, vec![ty, ty], vec![value]).deref(b.ctx);
        (op.get_result(0), op.get_result(1))
    }

    /// A scan whose prefix leaves this lane's value out.
    fn exclusive_scan(&mut self, combiner: Combiner, value: Value) -> (Value, Value) {
        self.scan(Scan { combiner, inclusive: false }, value)
    }

    /// A scan whose prefix holds this lane's value.
    fn inclusive_scan(&mut self, combiner: Combiner, value: Value) -> (Value, Value) {
        self.scan(Scan { combiner, inclusive: true }, value)
    }

    /// `gpu.id`.
    fn id(&mut self, id: Id) -> Value {
        let word = self.int_type(32);
        self.with_props(Opcode::Id, id, word, Vec::new())
    }

    /// `gpu.barrier`.
    fn barrier(&mut self, barrier: Barrier) -> OpPtr {
        append(self.builder(), Opcode::Barrier, barrier, Vec::new(), Vec::new())
    }

    /// `amdgpu.dpp`. A bare `Dpp` control writes every lane that has a source.
    fn dpp(&mut self, old: Value, value: Value, control: impl Into<DppMove>) -> Value {
        let ty = self.type_of(value);
        self.with_props(Opcode::Dpp, control.into(), ty, vec![old, value])
    }

    /// `amdgpu.permlanex16`, with its two constant selectors as one number.
    fn permlanex16(&mut self, old: Value, value: Value, selectors: u64, mode: Permlane) -> Value {
        let (ty, low, high) =
            (self.type_of(value), self.i32(selectors as i32), self.i32((selectors >> 32) as i32));
        self.with_props(Opcode::PermlaneX16, mode, ty, vec![old, value, low, high])
    }

    /// `amdgpu.permlane64`.
    fn permlane64(&mut self, value: Value) -> Value {
        same_type(self.builder(), Opcode::Permlane64, vec![value])
    }

    /// `amdgpu.write_lane`.
    fn write_lane(&mut self, value: Value, lane: Value, old: Value) -> Value {
        same_type(self.builder(), Opcode::WriteLane, vec![value, lane, old])
    }

    /// `amdgpu.set_inactive`.
    fn set_inactive(&mut self, value: Value, fill: Value) -> Value {
        same_type(self.builder(), Opcode::SetInactive, vec![value, fill])
    }

    /// `amdgpu.strict_wwm`.
    fn strict_wwm(&mut self, value: Value) -> Value {
        same_type(self.builder(), Opcode::StrictWwm, vec![value])
    }

    /// `amdgpu.live`.
    fn live(&mut self) -> Value {
        nullary(self.builder(), Opcode::Live, 1)
    }
}

impl<'a> BuildWave<'a> for Builder<'a> {}
