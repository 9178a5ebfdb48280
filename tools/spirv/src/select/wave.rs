//! The `gpu` dialect's wave ops as subgroup instructions. None assumes a subgroup size.

use std::any::TypeId;

use pliron_spirv::{
    ops::*,
    spirv::{BuiltIn, GroupOperation, MemorySemantics, Scope},
};
use wavefold_dialects::{
    OpcodeSet,
    gpu::{self, Barrier, Combiner, Id, Reduction, Scan, Shuffle, Vote},
    prelude::*,
};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern, require};

use super::atomics::SHARED;
use crate::{
    build::{BuildSpirv, scalar_bits},
    platform::{Platform, container_bits},
};

const WAVE: Scope = Scope::Subgroup;

/// The four words of a ballot.
pub(crate) fn ballot_words(b: &mut Builder, condition: Value) -> Value {
    let words = ty::vector(b.ctx, ty::int(b.ctx, 32), 4);
    b.make_value(|ctx| GroupNonUniformBallotOp::new(ctx, words, WAVE, condition))
}

pub(super) struct Ballots;

impl Pattern for Ballots {
    const NAME: &'static str = "select-ballot";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::Ballot, Opcode::LaneCount).op_types()
    }

    fn check(&self, _: &Context, _: AnyOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let ty = op.result_type(b.ctx);
        let condition = op.operands(b.ctx).pop().unwrap_or_else(|| b.bool(true));
        let result = match op.opcode(b.ctx) {
            Opcode::Elect => b.make_value(|ctx| GroupNonUniformElectOp::new(ctx, ty, WAVE)),
            Opcode::Vote => match op.props(b.ctx) {
                Vote::All => {
                    b.make_value(|ctx| GroupNonUniformAllOp::new(ctx, ty, WAVE, condition))
                }
                Vote::Any => {
                    b.make_value(|ctx| GroupNonUniformAnyOp::new(ctx, ty, WAVE, condition))
                }
            },
            Opcode::Ballot => {
                let words = ballot_words(b, condition);
                let low = match ty.bits(b.ctx) {
                    Some(32) => b.extract_element(words, 0),
                    _ => b.shuffle_vector(words, words, vec![0, 1]),
                };
                b.bitcast(low, ty)
            }
            opcode => {
                let active = ballot_words(b, condition);
                let lanes = match opcode {
                    Opcode::LaneRank => GroupOperation::ExclusiveScan,
                    _ => GroupOperation::Reduce,
                };
                b.make_value(|ctx| {
                    GroupNonUniformBallotBitCountOp::new(ctx, ty, WAVE, lanes, active)
                })
            }
        };
        b.finish(op, Some(result));
    }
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

pub(super) struct ReadLanes<'a>(pub &'a Platform<'a>);

impl Pattern for ReadLanes<'_> {
    const NAME: &'static str = "select-lane-read";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::ReadLane, Opcode::Shuffle).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        let scalar = op.result_type(ctx).shape(ctx).0;
        require!(
            matches!(scalar, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_)),
            "only numbers and pointers cross lanes"
        );
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let (operands, mode) = (op.operands(b.ctx), op.try_props::<Shuffle>(b.ctx));
        let result = for_each_scalar(b, operands[0], false, |b, element| {
            let value = self.0.as_number(b, element);
            let ty = b.type_of(value);
            macro_rules! read {
                ($op:ty $(, $lane:expr)?) => {
                    b.make_value(|ctx| <$op>::new(ctx, ty, WAVE, value $(, $lane)?))
                };
            }
            let read = match (operands.get(1).copied(), mode) {
                (None, _) => read!(GroupNonUniformBroadcastFirstOp),
                // Before SPIR-V 1.5, a broadcast takes only a constant lane.
                (Some(lane), None) if lane.as_uint(b.ctx).is_some() => {
                    read!(GroupNonUniformBroadcastOp, lane)
                }
                (Some(lane), None | Some(Shuffle::Index)) => read!(GroupNonUniformShuffleOp, lane),
                (Some(mask), Some(Shuffle::Xor)) => read!(GroupNonUniformShuffleXorOp, mask),
                (Some(delta), Some(Shuffle::Up)) => read!(GroupNonUniformShuffleUpOp, delta),
                (Some(delta), Some(Shuffle::Down)) => read!(GroupNonUniformShuffleDownOp, delta),
            };
            self.0.number_as(b, read, element.get_type(b.ctx))
        });
        b.finish(op, Some(result));
    }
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
    macro_rules! by {
        ($op:ty) => {
            b.make_value(|ctx| <$op>::new(ctx, ty, WAVE, lanes, value, cluster))
        };
    }
    match combiner {
        Combiner::Add => by!(GroupNonUniformIAddOp),
        Combiner::Mul => by!(GroupNonUniformIMulOp),
        Combiner::And => by!(GroupNonUniformBitwiseAndOp),
        Combiner::Or => by!(GroupNonUniformBitwiseOrOp),
        Combiner::Xor => by!(GroupNonUniformBitwiseXorOp),
        Combiner::SMin => by!(GroupNonUniformSMinOp),
        Combiner::SMax => by!(GroupNonUniformSMaxOp),
        Combiner::UMin => by!(GroupNonUniformUMinOp),
        Combiner::UMax => by!(GroupNonUniformUMaxOp),
        Combiner::FAdd => by!(GroupNonUniformFAddOp),
        Combiner::FMul => by!(GroupNonUniformFMulOp),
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
            b.bitcast(raw, ty)
        }
    }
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
        OpcodeSet::range(Opcode::Reduce, Opcode::Scan).op_types()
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

pub(super) struct Ids<'a>(pub &'a Platform<'a>);

impl Pattern for Ids<'_> {
    const NAME: &'static str = "select-id";
    type Root = gpu::IdOp;
    /// The input variable, and the dimension if it is a vector.
    type Plan = (BuiltIn, Option<u32>);

    fn check(&self, ctx: &Context, root: gpu::IdOp) -> Match<Self::Plan> {
        Ok(match root.get_operation().props(ctx) {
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

    fn rewrite(&self, b: &mut Builder, root: gpu::IdOp, (built_in, dimension): Self::Plan) {
        let word = b.int_type(32);
        let result = match dimension {
            None => b.built_in(built_in, word),
            Some(dimension) => {
                let all = b.built_in(built_in, ty::vector(b.ctx, self.0.size_type(b.ctx), 3));
                let one = b.extract_element(all, dimension);
                b.resize(one, word)
            }
        };
        b.finish(root.get_operation(), Some(result));
    }
}

/// Every barrier is fenced: OpenCL's consumers order memory by a barrier's own semantics alone.
pub(super) struct Barriers;

impl Pattern for Barriers {
    const NAME: &'static str = "select-barrier";
    type Root = gpu::BarrierOp;
    type Plan = Scope;

    fn check(&self, ctx: &Context, root: gpu::BarrierOp) -> Match<Scope> {
        Ok(match root.get_operation().props(ctx) {
            Barrier::Wave | Barrier::WaveFenced => WAVE,
            Barrier::Workgroup | Barrier::WorkgroupFenced => Scope::Workgroup,
        })
    }

    fn rewrite(&self, b: &mut Builder, root: gpu::BarrierOp, scope: Scope) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | SHARED;
        b.make(|ctx| ControlBarrierOp::new(ctx, scope, scope, semantics));
        b.finish(root.get_operation(), None);
    }
}
