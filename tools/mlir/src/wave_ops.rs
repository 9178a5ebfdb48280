//! The wave ops of MLIR's `gpu` dialect, which cross LLVM IR as calls and then become ours.

use std::collections::HashMap;

use wavefold_dialects::{
    Module, Name,
    gpu::{Combiner, Id, Shuffle},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, Remarks, apply_once};

/// One result of an op. The call has the op's operands.
#[derive(Clone, Copy)]
pub(crate) enum WaveOp {
    /// `gpu.subgroup_reduce`. `add` and `mul` stand for their float forms too.
    Reduce { combiner: Combiner, size: Option<u32>, stride: u32 },
    /// The value of `gpu.shuffle`.
    Shuffle(Shuffle),
    /// Its `valid` flag.
    ShuffleIsValid(Shuffle),
}

/// The function that stands for each op.
#[derive(Default)]
pub(crate) struct Markers(Vec<WaveOp>);

fn marker_name(index: usize) -> String {
    format!("wavefold.wave_op.{index}")
}

impl Markers {
    /// The name of a new function that stands for `op`.
    pub fn add(&mut self, op: WaveOp) -> String {
        self.0.push(op);
        marker_name(self.0.len() - 1)
    }

    /// Replaces the calls with our ops, and removes the functions.
    pub fn raise(&self, ctx: &mut Context, module: &mut Module) {
        let find = |index| module.find(&Name::Text(marker_name(index).into()));
        let symbols: Vec<_> =
            self.0.iter().enumerate().filter_map(|(index, op)| Some((find(index)?, *op))).collect();
        let by_identifier =
            symbols.iter().map(|(id, op)| (module[*id].identifier.clone(), *op)).collect();
        let patterns = PatternSet::new().with(RaiseMarker(by_identifier));
        apply_once(ctx, module.operation(), &patterns, &mut Remarks::new());
        for (id, _) in symbols {
            module.erase(ctx, id);
        }
        module.refresh_references(ctx);
    }
}

/// A call of a marker  =>  the `gpu` ops that it stands for.
struct RaiseMarker(HashMap<Identifier, WaveOp>);

impl Pattern for RaiseMarker {
    const NAME: &'static str = "raise-mlir-wave-op";
    type Root = Call;
    type Plan = WaveOp;

    fn check(&self, ctx: &Context, call: Call) -> Match<WaveOp> {
        let Callee::Direct(callee) = call.callee(ctx) else { return Err(Miss::unrelated()) };
        self.0.get(&callee).copied().ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, op: WaveOp) {
        let arguments = call.arguments(b.ctx);
        let result = match op {
            WaveOp::Reduce { combiner, size, stride } => {
                reduce(b, combiner, arguments[0], size, stride)
            }
            WaveOp::Shuffle(mode) => b.shuffle(mode, arguments[0], arguments[1]),
            WaveOp::ShuffleIsValid(mode) => shuffle_is_valid(b, mode, arguments[1], arguments[2]),
        };
        b.replace(call.op, result);
    }
}

fn reduce(
    b: &mut Builder,
    combiner: Combiner,
    value: Value,
    size: Option<u32>,
    stride: u32,
) -> Value {
    let combiner = match (combiner, value.get_type(b.ctx).shape(b.ctx).0) {
        (Combiner::Add, TypeKind::Float(_)) => Combiner::FAdd,
        (Combiner::Mul, TypeKind::Float(_)) => Combiner::FMul,
        _ => combiner,
    };
    match (size, stride) {
        (None, _) => b.reduce(combiner, value),
        (Some(size), 1) => b.reduce_clusters(combiner, value, size),
        (Some(size), _) => reduce_strided(b, combiner, value, size, stride),
    }
}

/// Each lane reads the active members of its cluster in the same order, so all get the same bits.
fn reduce_strided(
    b: &mut Builder,
    combiner: Combiner,
    value: Value,
    size: u32,
    stride: u32,
) -> Value {
    let (ty, mask_type, bool_type) = (b.type_of(value), b.int_type(64), b.int_type(1));
    let (identity, always, lane) = (b.identity(combiner, ty), b.bool(true), b.id(Id::Lane));
    let active = b.ballot(always, 64);
    let first = b.binary_const(Opcode::And, lane, !i128::from((size - 1) * stride));
    (0..size).fold(identity, |total, member| {
        let source = b.binary_const(Opcode::Or, first, (member * stride).into());
        let theirs = b.shuffle(Shuffle::Index, value, source);
        let distance = b.resize(source, mask_type);
        let shifted = b.binary(Opcode::LShr, active, distance);
        let is_active = b.resize(shifted, bool_type);
        let term = b.select(is_active, theirs, identity);
        b.combine(combiner, total, term)
    })
}

/// Both this lane and its source must be among the first `width`.
fn shuffle_is_valid(b: &mut Builder, mode: Shuffle, offset: Value, width: Value) -> Value {
    let lane = b.id(Id::Lane);
    let source = match mode {
        Shuffle::Index => offset,
        Shuffle::Xor => b.binary(Opcode::Xor, lane, offset),
        Shuffle::Up => b.binary(Opcode::Sub, lane, offset),
        Shuffle::Down => b.binary(Opcode::Add, lane, offset),
    };
    let takes_part = b.icmp(ICmp::ULT, lane, width);
    let has_source = b.icmp(ICmp::ULT, source, width);
    b.binary(Opcode::And, takes_part, has_source)
}
