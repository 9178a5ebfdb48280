//! Shuffles, by the cheapest means that reaches the source lane.

use wavefold_analysis::Uniformity;
use wavefold_dialects::{
    gpu::{Id, Shuffle, ShuffleOp},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Pattern};
use wavefold_target::{Dpp, Target};

use crate::{
    exchange::{Exchange, HALF, dpp_or_zero},
    is_uniform, masks,
    words::by_words,
};

/// How the value travels, cheapest first.
pub(crate) enum Route {
    Stay,
    Exchange(Exchange),
    Shift(Dpp),
    Broadcast,
    Permute,
    PermuteBothHalves,
    Loop,
}

/// `gpu.shuffle`  =>  a DPP move, a `read_lane`, a permute or a loop.
pub(crate) struct LowerShuffle<'a> {
    pub target: Target,
    pub uniformity: Option<&'a Uniformity>,
}

impl LowerShuffle<'_> {
    fn fixed_route(&self, mode: Shuffle, distance: u32) -> Option<Route> {
        let shift = |control| self.target.supports_dpp(control).then_some(Route::Shift(control));
        match (mode, distance) {
            (Shuffle::Index, _) => None,
            (_, 0) => Some(Route::Stay),
            (Shuffle::Xor, mask) => Exchange::of(self.target, mask).map(Route::Exchange),
            (Shuffle::Up, 1) => shift(Dpp::WaveShr),
            (Shuffle::Down, 1) => shift(Dpp::WaveShl),
            _ => None,
        }
    }
}

impl Pattern for LowerShuffle<'_> {
    const NAME: &'static str = "lower-shuffle";
    type Root = ShuffleOp;
    type Plan = Route;

    fn check(&self, ctx: &Context, shuffle: ShuffleOp) -> Match<Route> {
        let (op, target) = (shuffle.get_operation(), self.target);
        let (mode, lanes) = (op.props(ctx), op.operand(ctx, 1));
        let fixed = lanes.as_uint(ctx).and_then(|distance| self.fixed_route(mode, distance as u32));
        Ok(match fixed {
            Some(route) => route,
            None if mode == Shuffle::Index && is_uniform(ctx, self.uniformity, lanes, op) => {
                Route::Broadcast
            }
            None if target.is_generic() => Route::Loop,
            None if target.bpermute_reach() >= target.wave_size() => Route::Permute,
            None if target.has_permlane64() => Route::PermuteBothHalves,
            None => Route::Loop,
        })
    }

    fn rewrite(&self, b: &mut Builder, shuffle: ShuffleOp, route: Route) {
        let op = shuffle.get_operation();
        let value = op.operand(b.ctx, 0);
        let result = match route {
            Route::Stay => value,
            Route::Exchange(exchange) => exchange.build(b, value),
            Route::Shift(control) => dpp_or_zero(b, value, control),
            Route::Broadcast => {
                let source = wrap(b, op.operand(b.ctx, 1), self.target);
                b.read_lane(value, source)
            }
            Route::Permute => {
                let source = source_lane(b, op);
                let address = b.binary_const(Opcode::Shl, source, 2);
                permute(b, value, address)
            }
            Route::PermuteBothHalves => {
                let source = source_lane(b, op);
                permute_both_halves(b, value, source)
            }
            Route::Loop => {
                let source = source_lane(b, op);
                read_each_source(b, self.target, value, source)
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
    match source.as_uint(b.ctx) {
        Some(lane) => b.i32((lane as u32 % target.wave_size()) as i32),
        None => b.binary_const(Opcode::And, source, (target.wave_size() - 1).into()),
    }
}

/// `ds_bpermute`, which takes a lane's number times four and wraps it around.
fn permute(b: &mut Builder, value: Value, address: Value) -> Value {
    let word = b.int_type(32);
    by_words(b, value, |b, part| b.intrinsic("llvm.amdgcn.ds.bpermute", word, &[address, part]))
}

/// For a permute that stays within its half of the wave: permutes the value and its swapped halves,
/// and picks one. The lane that relays a swapped value may be inactive, so all lanes are switched on.
fn permute_both_halves(b: &mut Builder, value: Value, source: Value) -> Value {
    let address = b.binary_const(Opcode::Shl, source, 2);
    let ty = b.type_of(value);
    let (no_value, no_address) = (b.constant(ty, Constant::Zero), b.i32(0));
    let (whole, whole_address) =
        (b.set_inactive(value, no_value), b.set_inactive(address, no_address));
    let swapped = b.permlane64(whole);
    let far = permute(b, swapped, whole_address);
    let far = b.strict_wwm(far);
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
