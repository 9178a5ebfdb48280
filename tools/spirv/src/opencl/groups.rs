//! Functions of a whole workgroup or subgroup, and of a subgroup's active lanes.

use pliron_spirv::{
    ops::*,
    spirv::{GroupOperation, Scope},
};
use wavefold_dialects::{
    gpu::{Combiner, Scan, Shuffle, Vote},
    prelude::*,
};

use super::{Build, Candidate, mangling::Class};
use crate::{build::BuildSpirv, select::ballot_words};

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    if let Some(name) = call.builtin.name.strip_prefix("work_group_") {
        return all_together(call, name, Scope::Workgroup);
    }
    let name = call.builtin.name.strip_prefix("sub_group_")?;
    all_together(call, name, Scope::Subgroup).or_else(|| active_lanes(call, name))
}

/// Reads a name such as `scan_inclusive_min`.
fn combination(call: &Candidate, name: &str) -> Option<(GroupOperation, Combiner)> {
    let (lanes, operation) = name.rsplit_once('_')?;
    let lanes = match lanes {
        "reduce" => GroupOperation::Reduce,
        "scan_inclusive" => GroupOperation::InclusiveScan,
        "scan_exclusive" => GroupOperation::ExclusiveScan,
        _ => return None,
    };
    let combiner = match (operation, call.builtin.class()?) {
        (_, Class::Float) => format!("f{operation}"),
        ("min" | "max", Class::Signed) => format!("s{operation}"),
        ("min" | "max", Class::Unsigned) => format!("u{operation}"),
        _ => operation.into(),
    };
    Some((lanes, Combiner::from_keyword(&combiner)?))
}

/// The functions that every member of the group must reach.
fn all_together(call: &Candidate, name: &str, scope: Scope) -> Option<Build> {
    macro_rules! vote {
        ($op:ty) => {
            call.lower(&["ii"], move |b, site| {
                let holds = b.icmp_const(ICmp::NE, site.arguments[0], 0);
                let answer = b.make_value(|ctx| <$op>::new(ctx, holds.get_type(ctx), scope, holds));
                Some(b.resize(answer, site.ty))
            })
        };
    }
    match name {
        "all" => return vote!(GroupAllOp),
        "any" => return vote!(GroupAnyOp),
        "broadcast" => {
            return call.lower(&["T_i", "T_ii", "T_iii"], move |b, site| {
                let (value, ids) = (site.arguments[0], &site.arguments[1..]);
                let id = match ids.len() as u32 {
                    1 => ids[0],
                    count => b.construct(ty::vector(b.ctx, ids[0].get_type(b.ctx), count), ids),
                };
                Some(b.make_value(|ctx| GroupBroadcastOp::new(ctx, site.ty, scope, value, id)))
            });
        }
        _ => {}
    }
    let (lanes, combiner) = combination(call, name)?;
    macro_rules! by {
        ($op:ty) => {
            call.lower(&["T_"], move |b, site| {
                Some(b.make_value(|ctx| <$op>::new(ctx, site.ty, scope, lanes, site.arguments[0])))
            })
        };
    }
    match combiner {
        Combiner::Add => by!(GroupIAddOp),
        Combiner::SMin => by!(GroupSMinOp),
        Combiner::SMax => by!(GroupSMaxOp),
        Combiner::UMin => by!(GroupUMinOp),
        Combiner::UMax => by!(GroupUMaxOp),
        Combiner::FAdd => by!(GroupFAddOp),
        Combiner::FMin => by!(GroupFMinOp),
        Combiner::FMax => by!(GroupFMaxOp),
        _ => None,
    }
}

fn active_lanes(call: &Candidate, name: &str) -> Option<Build> {
    let shuffle = |mode| {
        call.lower(&["T_i"], move |b, site| {
            Some(b.shuffle(mode, site.arguments[0], site.arguments[1]))
        })
    };
    let vote = |vote| {
        call.lower(&["ii"], move |b, site| {
            let holds = b.icmp_const(ICmp::NE, site.arguments[0], 0);
            let answer = b.vote(vote, holds);
            Some(b.resize(answer, site.ty))
        })
    };
    let count = |lanes: GroupOperation| {
        call.lower(&["ii"], move |b, site| {
            let (ty, scope, mask) = (site.ty, Scope::Subgroup, site.arguments[0]);
            Some(b.make_value(|ctx| {
                GroupNonUniformBallotBitCountOp::new(ctx, ty, scope, lanes, mask)
            }))
        })
    };
    match name {
        "elect" => call.lower(&["i"], |b, site| {
            let is_first = b.elect();
            Some(b.resize(is_first, site.ty))
        }),
        "ballot" => call.lower(&["ii"], |b, site| {
            let holds = b.icmp_const(ICmp::NE, site.arguments[0], 0);
            Some(ballot_words(b, holds))
        }),
        "ballot_bit_count" => count(GroupOperation::Reduce),
        "ballot_inclusive_scan" => count(GroupOperation::InclusiveScan),
        "ballot_exclusive_scan" => count(GroupOperation::ExclusiveScan),
        "non_uniform_all" => vote(Vote::All),
        "non_uniform_any" => vote(Vote::Any),
        "broadcast_first" => {
            call.lower(&["T_"], |b, site| Some(b.read_first_lane(site.arguments[0])))
        }
        "shuffle" | "non_uniform_broadcast" => shuffle(Shuffle::Index),
        "shuffle_xor" => shuffle(Shuffle::Xor),
        "shuffle_up" => shuffle(Shuffle::Up),
        "shuffle_down" => shuffle(Shuffle::Down),
        _ => combine_active_lanes(call, name.strip_prefix("non_uniform_")?),
    }
}

fn combine_active_lanes(call: &Candidate, name: &str) -> Option<Build> {
    let (lanes, combiner) = combination(call, name)?;
    call.lower(&[if combiner.is_float() { "Ff" } else { "Ii" }], move |b, site| {
        let (value, inclusive) = (site.arguments[0], lanes == GroupOperation::InclusiveScan);
        if lanes == GroupOperation::Reduce {
            return Some(b.reduce(combiner, value));
        }
        let (prefix, _) = b.scan(Scan { combiner, inclusive }, value);
        // OpenCL starts these from an infinity, where `gpu.scan` starts from a NaN.
        let start = match combiner {
            Combiner::FMin if !inclusive => b.float(site.ty, f64::INFINITY),
            Combiner::FMax if !inclusive => b.float(site.ty, f64::NEG_INFINITY),
            _ => return Some(prefix),
        };
        Some(b.combine(combiner, start, prefix))
    })
}
