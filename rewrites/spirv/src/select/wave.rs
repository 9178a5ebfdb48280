//! The `gpu` dialect's wave ops as subgroup instructions. None assumes a subgroup size.

use std::any::TypeId;

use spirv::{BuiltIn, GroupOperation, MemorySemantics, Scope};
use wavefold_dialects::{
    Form, OpcodeSet,
    gpu::{Barrier, Combiner, Id, Reduction, Scan, Shuffle, Vote},
    prelude::*,
};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern, require};
use wavefold_spirv_dialect::{
    BuildSpirv, Core, Operand, Platform, container_bits, operands, scalar_bits,
};

use super::atomics::SHARED;

const WAVE: Scope = Scope::Subgroup;

/// The four words of a ballot.
pub(crate) fn ballot_words(b: &mut Builder, condition: Value) -> Value {
    let words = ty::vector(b.ctx, ty::int(b.ctx, 32), 4);
    b.emit(Core::GroupNonUniformBallot, words, operands![WAVE, condition])
}

pub(super) fn poll(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let ty = op.result_type(b.ctx);
    let condition = op.operands(b.ctx).first().copied().unwrap_or_else(|| b.bool(true));
    Some(match op.form(b.ctx).opcode() {
        Opcode::Elect => b.emit(Core::GroupNonUniformElect, ty, [WAVE]),
        Opcode::Vote => match op.props(b.ctx) {
            Vote::All => b.emit(Core::GroupNonUniformAll, ty, operands![WAVE, condition]),
            Vote::Any => b.emit(Core::GroupNonUniformAny, ty, operands![WAVE, condition]),
        },
        Opcode::Ballot => {
            let words = ballot_words(b, condition);
            if ty.bits(b.ctx) <= Some(32) {
                let low = b.extract_element(words, 0);
                return Some(b.resize(low, ty));
            }
            let low = b.shuffle_vector(words, words, vec![0, 1]);
            let low = b.bitcast(low, ty::int(b.ctx, 64));
            b.resize(low, ty)
        }
        opcode => {
            let active = ballot_words(b, condition);
            let lanes = match opcode {
                Opcode::LaneRank => GroupOperation::ExclusiveScan,
                _ => GroupOperation::Reduce,
            };
            b.emit(Core::GroupNonUniformBallotBitCount, ty, operands![WAVE, lanes, active])
        }
    })
}

/// Applies `cross` to each element of a value, as a float or an integer of a width that SPIR-V has.
fn for_each_scalar(
    b: &mut Builder,
    value: Value,
    is_signed: bool,
    mut cross: impl FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let ty = b.type_of(value);
    let (scalar, mut elements) = (ty.scalar(b.ctx), b.elements(value));
    for element in &mut elements {
        *element = match scalar.kind(b.ctx) {
            TypeKind::Int(bits) => {
                let extend = if is_signed { Opcode::SExt } else { Opcode::ZExt };
                let wide = b.cast(extend, *element, ty::int(b.ctx, container_bits(bits)));
                let crossed = cross(b, wide);
                b.resize(crossed, scalar)
            }
            _ => cross(b, *element),
        };
    }
    b.gather(ty, &elements)
}

pub(super) fn check_read(ctx: &Context, _: &Platform, op: OpPtr) -> Match<()> {
    let scalar = op.result_type(ctx).shape(ctx).0;
    require!(
        matches!(scalar, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_)),
        "only numbers and pointers cross lanes"
    );
    Ok(())
}

pub(super) fn read(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let has_lane = op.form(b.ctx).opcode() != Opcode::ReadFirstLane;
    let (value, lane) = (op.operand(b.ctx, 0), has_lane.then(|| op.operand(b.ctx, 1)));
    let code = match (lane, op.try_props::<Shuffle>(b.ctx)) {
        (None, _) => Core::GroupNonUniformBroadcastFirst,
        // Before SPIR-V 1.5, a broadcast takes only a constant lane.
        (Some(lane), None) if lane.as_uint(b.ctx).is_some() => Core::GroupNonUniformBroadcast,
        (_, None | Some(Shuffle::Index)) => Core::GroupNonUniformShuffle,
        (_, Some(Shuffle::Xor)) => Core::GroupNonUniformShuffleXor,
        (_, Some(Shuffle::Up)) => Core::GroupNonUniformShuffleUp,
        (_, Some(Shuffle::Down)) => Core::GroupNonUniformShuffleDown,
    };
    Some(for_each_scalar(b, value, false, |b, element| {
        let number = platform.as_number(b, element);
        let operands = operands![WAVE, number].into_iter().chain(lane.map(Operand::from));
        let read = b.emit(code, number.get_type(b.ctx), operands);
        platform.number_as(b, read, element.get_type(b.ctx))
    }))
}

/// One subgroup instruction on a scalar.
fn combine(
    b: &mut Builder,
    combiner: Combiner,
    lanes: GroupOperation,
    value: Value,
    cluster: Option<Value>,
) -> Value {
    let ty = b.type_of(value);
    let code = match combiner {
        Combiner::Add => Core::GroupNonUniformIAdd,
        Combiner::Mul => Core::GroupNonUniformIMul,
        Combiner::And => Core::GroupNonUniformBitwiseAnd,
        Combiner::Or => Core::GroupNonUniformBitwiseOr,
        Combiner::Xor => Core::GroupNonUniformBitwiseXor,
        Combiner::SMin => Core::GroupNonUniformSMin,
        Combiner::SMax => Core::GroupNonUniformSMax,
        Combiner::UMin => Core::GroupNonUniformUMin,
        Combiner::UMax => Core::GroupNonUniformUMax,
        Combiner::FAdd => Core::GroupNonUniformFAdd,
        Combiner::FMul => Core::GroupNonUniformFMul,
        // SPIR-V leaves the least of NaNs undefined, so floats compare as integer keys instead.
        _ => {
            let is_min = matches!(combiner, Combiner::FMin | Combiner::FMinimum);
            let nan_wins = matches!(combiner, Combiner::FMinimum | Combiner::FMaximum);
            let bits = scalar_bits(b.ctx, ty);
            let (keys, highest) = (b.int_type(bits), (1 << (bits - 1)) - 1);
            let nan_key = b.int(keys, if is_min == nan_wins { !highest } else { highest });
            let (is_nan, raw) = (b.fcmp(FCmp::UNO, value, value), b.bitcast(value, keys));
            let key = flip_negatives(b, raw);
            let key = b.select(is_nan, nan_key, key);
            let by_key = if is_min { Combiner::SMin } else { Combiner::SMax };
            let best = combine(b, by_key, lanes, key, cluster);
            let raw = flip_negatives(b, best);
            return b.bitcast(raw, ty);
        }
    };
    b.emit(code, ty, operands![WAVE, lanes, value].into_iter().chain(cluster.map(Operand::from)))
}

/// Maps the bits of floats to signed integers in the same order, and back.
fn flip_negatives(b: &mut Builder, raw: Value) -> Value {
    let bits = scalar_bits(b.ctx, raw.get_type(b.ctx));
    let sign = b.binary_const(Opcode::AShr, raw, (bits - 1).into());
    let magnitude = b.binary_const(Opcode::LShr, sign, 1);
    b.xor(raw, magnitude)
}

pub(super) struct CombineLanes;

impl Pattern for CombineLanes {
    const NAME: &'static str = "select-scan";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::FOLDS.op_types()
    }

    fn check(&self, _: &Context, _: AnyOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let (value, ty) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
        let over = |b: &mut Builder, combiner, lanes, cluster| {
            let is_signed = matches!(combiner, Combiner::SMin | Combiner::SMax);
            for_each_scalar(b, value, is_signed, |b, it| combine(b, combiner, lanes, it, cluster))
        };
        if let Some(Reduction { combiner, cluster }) = op.try_props(b.ctx) {
            let whole = |b: &mut Builder| vec![over(b, combiner, GroupOperation::Reduce, None)];
            let Some(cluster) = cluster else {
                let total = whole(b);
                return b.replace_results(op, total);
            };
            // A cluster that is larger than the subgroup is undefined, so that case reduces it all.
            let (cluster, size) = (b.i32(cluster.cast_signed()), b.id(Id::WaveSize));
            let fits = b.icmp(ICmp::ULT, cluster, size);
            let clustered = |b: &mut Builder| {
                vec![over(b, combiner, GroupOperation::ClusteredReduce, Some(cluster))]
            };
            let total = b.if_else(fits, vec![ty], clustered, whole);
            return b.replace_results(op, total);
        }

        let Scan { combiner, inclusive } = op.props(b.ctx);
        let lanes =
            if inclusive { GroupOperation::InclusiveScan } else { GroupOperation::ExclusiveScan };
        let mut results: Vec<_> = op.deref(b.ctx).results().collect();
        for (result, lanes) in results.iter_mut().zip([lanes, GroupOperation::Reduce]) {
            *result =
                if result.is_used(b.ctx) { over(b, combiner, lanes, None) } else { b.poison(ty) };
        }
        // SPIR-V's identities are not ours for floats, nor for integers in a wider container.
        let bits = scalar_bits(b.ctx, ty);
        if !inclusive && (combiner.is_float() || bits != container_bits(bits)) {
            let (is_first, identity) = (b.elect(), b.identity(combiner, ty));
            results[0] = b.select(is_first, identity, results[0]);
        }
        b.replace_results(op, results);
    }
}

/// The input variable of an id, and the dimension if it is a vector.
fn variable(form: Form) -> Match<(BuiltIn, Option<u32>)> {
    let Form::Id(id) = form else { unreachable!("only ids come here") };
    Ok(match id {
        Id::WorkItemX => (BuiltIn::LocalInvocationId, Some(0)),
        Id::WorkItemY => (BuiltIn::LocalInvocationId, Some(1)),
        Id::WorkItemZ => (BuiltIn::LocalInvocationId, Some(2)),
        Id::WorkgroupX => (BuiltIn::WorkgroupId, Some(0)),
        Id::WorkgroupY => (BuiltIn::WorkgroupId, Some(1)),
        Id::WorkgroupZ => (BuiltIn::WorkgroupId, Some(2)),
        Id::Lane => (BuiltIn::SubgroupLocalInvocationId, None),
        Id::WaveSize => (BuiltIn::SubgroupMaxSize, None),
        other => return Err(format!("OpenCL has no id `{}`", other.keyword()).into()),
    })
}

pub(super) fn check_id(ctx: &Context, _: &Platform, op: OpPtr) -> Match<()> {
    variable(op.form(ctx)).map(drop)
}

pub(super) fn id(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let (built_in, dimension) = variable(op.form(b.ctx)).expect("it was checked");
    let word = b.int_type(32);
    let result = match dimension {
        None => b.built_in(built_in, word),
        Some(dimension) => {
            let all = b.built_in(built_in, ty::vector(b.ctx, platform.size_type(b.ctx), 3));
            let one = b.extract_element(all, dimension);
            b.resize(one, word)
        }
    };
    Some(result)
}

pub(crate) fn is_wave_barrier(ctx: &Context, op: OpPtr) -> bool {
    matches!(op.form(ctx), Form::Barrier(Barrier::Wave | Barrier::WaveFenced))
}

/// Every barrier is fenced: OpenCL's consumers order memory by a barrier's own semantics alone.
pub(super) fn barrier(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let scope = if is_wave_barrier(b.ctx, op) { WAVE } else { Scope::Workgroup };
    b.perform(
        Core::ControlBarrier,
        operands![scope, scope, MemorySemantics::ACQUIRE_RELEASE | SHARED],
    );
    None
}
