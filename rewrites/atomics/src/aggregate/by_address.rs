//! Lanes with addresses of their own: those that share one issue one atomic.
//!
//! ```text
//! if many lanes are at the first few addresses:
//!     until no lane waits, or too many addresses had only one:
//!         the waiting lanes at the first one's address merge their operands, and stop waiting
//! each group's leader, and each lane that still waits, issues the atomic
//! each lane gets its old value from its leader
//! ```
//!
//! Atomics on different addresses are independent, and each group is combined as a whole wave
//! would be. The loop touches no memory, and all lanes leave it together: wave operations on the
//! way out of a divergent loop could see the lanes of several rounds at once.

use rustc_hash::FxHashSet;
use wavefold_dialects::{
    gpu::{Combiner, Id, Shuffle},
    prelude::*,
};
use wavefold_rewrite::Builder;

use super::shares::Sharing;
use crate::update::Update;

/// How many distinct addresses the probe looks at.
const PROBED_ADDRESSES: u32 = 4;
/// Grouping starts when more lanes than this are at those addresses.
const FEW_LANES: i128 = 8;
/// Grouping stops after this many addresses that only one lane has.
const LONE_ADDRESSES: i128 = 4;

/// The parts of an address that differ between lanes.
pub(super) struct Keys {
    pub parts: Vec<usize>,
    /// The width of each.
    pub bits: u32,
}

/// A lane's part in the atomic.
#[derive(Clone, Copy)]
struct Role {
    issues: Value,
    total: Value,
    /// If the result is used: the leader's lane, and the merged operands of the group's lower lanes.
    follows: Option<[Value; 2]>,
}

impl Role {
    fn values(self) -> Vec<Value> {
        [self.issues, self.total].into_iter().chain(self.follows.into_iter().flatten()).collect()
    }

    fn of(values: &[Value]) -> Self {
        Self { issues: values[0], total: values[1], follows: values[2..].try_into().ok() }
    }
}

/// Returns this lane's old value, if that is used.
pub(super) fn combine(
    b: &mut Builder,
    update: Update,
    sharing: Sharing,
    keys: &Keys,
) -> Option<Value> {
    let (operand, address) = (update.operand(b.ctx), update.address(b.ctx));
    let words = keys.numbers(b, &address, 32);
    let is_probed = probe(b, &words, PROBED_ADDRESSES);
    let crowd = count_lanes(b, is_probed, sharing);
    let repeats = b.icmp_const(ICmp::UGT, crowd, FEW_LANES);

    let follows = sharing.result_is_used.then(|| [b.i32(0), operand]);
    let alone = Role { issues: b.bool(true), total: operand, follows };
    let role = Role::of(&b.if_then(repeats, alone.values(), |b| {
        let keys = keys.numbers(b, &address, keys.bits);
        form_groups(b, &keys, sharing, alone).values()
    }));

    let found =
        sharing.issue_if(b, role.issues, operand, |b| update.reissue(b, &address, role.total))?;
    let [leader_lane, before] = role.follows?;
    let old = b.if_then(repeats, vec![found], |b| {
        let first = b.shuffle(Shuffle::Index, found, leader_lane);
        let old = b.apply(sharing.kind, first, before);
        vec![b.select(role.issues, found, old)]
    });
    Some(old[0])
}

impl Keys {
    /// The parts as integers. A pointer is cut to `bits`.
    fn numbers(&self, b: &mut Builder, address: &[Value], bits: u32) -> Vec<Value> {
        let ty = b.int_type(bits);
        self.parts.iter().map(|part| b.cast(Opcode::PtrToInt, address[*part], ty)).collect()
    }
}

/// Compares this lane's keys with the first active lane's, for equality or its opposite.
fn compare_with_first(b: &mut Builder, keys: &[Value], predicate: ICmp) -> Value {
    let join = if predicate == ICmp::EQ { Opcode::And } else { Opcode::Or };
    let compare = |key: &Value| {
        let first = b.read_first_lane(*key);
        b.icmp(predicate.clone(), *key, first)
    };
    let answers: Vec<_> = keys.iter().map(compare).collect();
    answers.into_iter().reduce(|left, right| b.binary(join, left, right)).expect("a part differs")
}

/// Whether this lane has one of the first `addresses` distinct keys.
fn probe(b: &mut Builder, keys: &[Value], addresses: u32) -> Value {
    if addresses == 1 {
        return compare_with_first(b, keys, ICmp::EQ);
    }
    let (differs, yes) = (compare_with_first(b, keys, ICmp::NE), b.bool(true));
    b.if_then(differs, vec![yes], |b| vec![probe(b, keys, addresses - 1)])[0]
}

fn count_lanes(b: &mut Builder, condition: Value, sharing: Sharing) -> Value {
    let word = b.int_type(32);
    let Some(bits) = sharing.wave_size else {
        let one_if = b.resize(condition, word);
        return b.reduce(Combiner::Add, one_if);
    };
    let (mask, ty) = (b.ballot(condition, bits), b.int_type(bits));
    let count = b.overloaded("llvm.ctpop", ty, &[mask]);
    b.resize(count, word)
}

fn form_groups(b: &mut Builder, keys: &[Value], sharing: Sharing, alone: Role) -> Role {
    let start = [vec![b.lane_count(), b.i32(0), b.bool(true)], alone.values()].concat();
    let end = b.repeat_until(start, |b, carried| {
        let [were_waiting, lone, lane @ ..] = carried else { unreachable!("as in `start`") };
        let lane = b.if_then(lane[0], lane.to_vec(), |b| {
            let is_in_group = compare_with_first(b, keys, ICmp::EQ);
            b.if_then(is_in_group, lane.to_vec(), |b| {
                [vec![b.bool(false)], join_group(b, sharing, alone.total).values()].concat()
            })
        });

        let waiting = count_lanes(b, lane[0], sharing);
        let size = b.sub(*were_waiting, waiting);
        let (is_lone, word) = (b.icmp_const(ICmp::EQ, size, 1), b.int_type(32));
        let one_if_lone = b.resize(is_lone, word);
        let lone = b.add(*lone, one_if_lone);
        let finished = b.icmp_const(ICmp::EQ, waiting, 0);
        let gives_up = b.icmp_const(ICmp::EQ, lone, LONE_ADDRESSES);
        (b.or(finished, gives_up), [vec![waiting, lone], lane].concat())
    });
    Role::of(&end[3..])
}

/// The role of a lane while exactly its group is active.
fn join_group(b: &mut Builder, sharing: Sharing, operand: Value) -> Role {
    let shares = sharing.shares(b, operand);
    let follows = shares.before.map(|before| {
        let lane = b.id(Id::Lane);
        [b.read_first_lane(lane), before]
    });
    Role { issues: shares.leader, total: shares.total, follows }
}

/// The pointers and offsets that a probe already compares across lanes.
pub(super) fn probed_addresses(ctx: &Context, ops: &[OpPtr]) -> FxHashSet<Value> {
    let probed = |op: &OpPtr| {
        if op.opcode(ctx) != Opcode::ICmp {
            return None;
        }
        let (key, first) = (op.operand(ctx, 0), op.operand(ctx, 1));
        let read = first.defining_op()?;
        let is_read = read.form(ctx).opcode() == Opcode::ReadFirstLane;
        let pointer = key.defined_by(ctx, Opcode::PtrToInt).map(|cast| cast.operand(ctx, 0));
        (is_read && read.operand(ctx, 0) == key).then(|| [key, pointer.unwrap_or(key)])
    };
    ops.iter().filter_map(probed).flatten().collect()
}
