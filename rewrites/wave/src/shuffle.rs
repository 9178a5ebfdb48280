//! Shuffles, by the cheapest means that reaches the source lane.

use wavefold_dialects::{
    gpu::{Id, Shuffle, ShuffleOp},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Pattern};
use wavefold_target::Target;

use crate::{
    lowering::{Lowering, Presence},
    masks,
    moves::{Granted, HALF, permute},
    route::Route,
    sources::Sources,
    whole_wave::{Filled, WholeWave},
};

/// How the value travels, cheapest first.
pub(crate) enum Means {
    Fixed(Route),
    Broadcast,
    Permute,
    PermuteBothHalves,
    Loop,
}

/// `gpu.shuffle`  =>  a DPP move, a `read_lane`, a permute or a loop.
pub(crate) struct LowerShuffle<'a>(pub Lowering<'a>);

/// The lane that `lane` reads, which may lie outside the wave.
pub(crate) fn source_of(mode: Shuffle, lane: u32, number: u32) -> u32 {
    match mode {
        Shuffle::Index => number,
        Shuffle::Xor => lane ^ number,
        Shuffle::Up => lane.wrapping_sub(number),
        Shuffle::Down => lane.wrapping_add(number),
    }
}

impl Pattern for LowerShuffle<'_> {
    const NAME: &'static str = "lower-shuffle";
    type Root = ShuffleOp;
    type Plan = Means;

    fn check(&self, ctx: &Context, shuffle: ShuffleOp) -> Match<Means> {
        let (op, target) = (shuffle.get_operation(), self.0.target);
        let (mode, lanes) = (op.props(ctx), op.operand(ctx, 1));
        let fixed = lanes.as_uint(ctx).and_then(|number| {
            let sources =
                Sources::new(target.wave_size(), |lane| Some(source_of(mode, lane, number as u32)));
            // An inactive source may give anything, so all count as active.
            Route::find(
                target,
                &sources,
                Granted {
                    active: u64::MAX,
                    has_no_holes: self.0.presence(ctx, op) != Presence::Any,
                },
            )
        });
        Ok(match fixed {
            Some(route) => Means::Fixed(route),
            None if mode == Shuffle::Index && self.0.is_uniform(ctx, lanes, op) => Means::Broadcast,
            None if !target.is_generic() && target.bpermute_reach() >= target.wave_size() => {
                Means::Permute
            }
            None if target.has_permlane64() => Means::PermuteBothHalves,
            None => self.0.require_loops(ctx, op).map(|()| Means::Loop)?,
        })
    }

    fn rewrite(&self, b: &mut Builder, shuffle: ShuffleOp, means: Means) {
        let op = shuffle.get_operation();
        let value = op.operand(b.ctx, 0);
        let result = match means {
            Means::Fixed(route) => route.build(b, value),
            Means::Broadcast => {
                let source = wrap(b, op.operand(b.ctx, 1), self.0.target);
                b.read_lane(value, source)
            }
            Means::Permute => {
                let source = source_lane(b, op);
                let address = b.binary_const(Opcode::Shl, source, 2);
                permute(b, value, address)
            }
            Means::PermuteBothHalves => {
                let source = source_lane(b, op);
                let mode = self.0.whole_wave(b.ctx, op);
                permute_both_halves(b, mode, value, source)
            }
            Means::Loop => {
                let source = source_lane(b, op);
                read_each_source(b, self.0.target, value, source)
            }
        };
        b.replace(op, result);
    }
}

/// The lane that each lane reads, which may lie outside the wave.
fn source_lane(b: &mut Builder, shuffle: OpPtr) -> Value {
    let lanes = shuffle.operand(b.ctx, 1);
    let opcode = match shuffle.props(b.ctx) {
        Shuffle::Index => return lanes,
        Shuffle::Xor => Opcode::Xor,
        Shuffle::Up => Opcode::Sub,
        Shuffle::Down => Opcode::Add,
    };
    let lane = b.id(Id::Lane);
    b.binary(opcode, lane, lanes)
}

/// A lane of the wave, as `read_lane` takes it.
fn wrap(b: &mut Builder, source: Value, target: Target) -> Value {
    b.binary_const(Opcode::And, source, (target.wave_size() - 1).into())
}

/// For a permute that stays within its half of the wave: permutes the value and its swapped halves,
/// and picks one. The lane that relays a swapped value may be inactive, so all lanes are switched on.
fn permute_both_halves(b: &mut Builder, mode: WholeWave, value: Value, source: Value) -> Value {
    let address = b.binary_const(Opcode::Shl, source, 2);
    let ty = b.type_of(value);
    let inputs = [
        Filled { value, fill: b.constant(ty, Constant::Zero) },
        Filled { value: address, fill: b.i32(0) },
    ];
    let far = mode.build(b, inputs, |b, [whole, address]| {
        let swapped = b.permlane64(whole.value);
        vec![permute(b, swapped, address.value)]
    })[0];
    let near = permute(b, value, address);

    let lane = b.id(Id::Lane);
    let distance = b.xor(lane, source);
    let crossing = b.binary_const(Opcode::And, distance, HALF.into());
    let is_near = b.icmp_const(ICmp::EQ, crossing, 0);
    b.select(is_near, near, far)
}

/// Serves all lanes that share a source in one iteration, until none waits.
fn read_each_source(b: &mut Builder, target: Target, value: Value, source: Value) -> Value {
    // A lane must equal its own source for the loop to end.
    let source = b.freeze(source);
    let source = wrap(b, source, target);
    let everyone = masks::active_lanes(b, target);
    b.repeat_until(vec![everyone, value], |b, carried| {
        let (waiting, result) = (carried[0], carried[1]);
        let (first, _) = masks::lowest(b, waiting);
        let wanted = b.read_lane(source, first);
        let (read, is_mine) = (b.read_lane(value, wanted), b.icmp(ICmp::EQ, source, wanted));
        let result = b.select(is_mine, read, result);
        let served = b.ballot(is_mine, target.wave_size());
        let waiting = b.xor(waiting, served);
        (b.icmp_const(ICmp::EQ, waiting, 0), vec![waiting, result])
    })[1]
}
