//! Functions of a whole workgroup or subgroup, and of a subgroup's active lanes.

use spirv::{GroupOperation, Scope};
use wavefold_dialects::{
    gpu::{Combiner, Scan, Shuffle, Vote},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, Operand, operands};

use super::{
    candidate::{Build, Candidate},
    mangling::Class,
};
use crate::select::ballot_words;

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
    let vote = |code: Core| {
        call.lower(&["ii"], move |b, site| {
            let holds = b.icmp_const(ICmp::NE, site.arguments[0], 0);
            let answer = b.emit(code, holds.get_type(b.ctx), operands![scope, holds]);
            Some(b.resize(answer, site.ty))
        })
    };
    match name {
        "all" => return vote(Core::GroupAll),
        "any" => return vote(Core::GroupAny),
        "broadcast" => {
            return call.lower(&["T_i", "T_ii", "T_iii"], move |b, site| {
                let (value, ids) = (site.arguments[0], &site.arguments[1..]);
                let id = match ids.len() as u32 {
                    1 => ids[0],
                    count => b.construct(ty::vector(b.ctx, ids[0].get_type(b.ctx), count), ids),
                };
                Some(b.emit(Core::GroupBroadcast, site.ty, operands![scope, value, id]))
            });
        }
        _ => {}
    }
    let (lanes, combiner) = combination(call, name)?;
    let code = match combiner {
        Combiner::Add => Core::GroupIAdd,
        Combiner::SMin => Core::GroupSMin,
        Combiner::SMax => Core::GroupSMax,
        Combiner::UMin => Core::GroupUMin,
        Combiner::UMax => Core::GroupUMax,
        Combiner::FAdd => Core::GroupFAdd,
        Combiner::FMin => Core::GroupFMin,
        Combiner::FMax => Core::GroupFMax,
        _ => return None,
    };
    call.lower(&["T_"], move |b, site| {
        Some(b.emit(code, site.ty, operands![scope, lanes, site.arguments[0]]))
    })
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
            let operands = operands![Scope::Subgroup, lanes, site.arguments[0]];
            Some(b.emit(Core::GroupNonUniformBallotBitCount, site.ty, operands))
        })
    };
    let ask = |code: Core, signature, bits| {
        call.lower(&[signature], move |b, site| {
            let operands = operands![Scope::Subgroup]
                .into_iter()
                .chain(site.arguments.iter().map(Operand::from));
            let answer = b.emit(code, ty::int(b.ctx, bits), operands);
            Some(b.resize(answer, site.ty))
        })
    };
    match name {
        "inverse_ballot" => ask(Core::GroupNonUniformInverseBallot, "ii", 1),
        "ballot_bit_extract" => ask(Core::GroupNonUniformBallotBitExtract, "iii", 1),
        "ballot_find_lsb" => ask(Core::GroupNonUniformBallotFindLSB, "ii", 32),
        "ballot_find_msb" => ask(Core::GroupNonUniformBallotFindMSB, "ii", 32),
        "non_uniform_all_equal" => ask(Core::GroupNonUniformAllEqual, "i_", 1),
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
        _ => match name.split_once('_')? {
            ("clustered", name) => {
                let lanes = call.call.arguments(call.ctx).get(1)?.as_uint(call.ctx)?;
                let lanes = u32::try_from(lanes).ok().filter(|lanes| lanes.is_power_of_two())?;
                combine_active_lanes(call, name, Some(lanes))
            }
            _ => combine_active_lanes(call, name.strip_prefix("non_uniform_")?, None),
        },
    }
}

fn combine_active_lanes(call: &Candidate, name: &str, cluster: Option<u32>) -> Option<Build> {
    let is_logical = name.contains("_logical");
    let (lanes, combiner) = combination(call, &name.replace("_logical", ""))?;
    let number = if combiner.is_float() { "Ff" } else { "Ii" };
    let signature = format!("{number}{}", if cluster.is_some() { "i" } else { "" });
    call.lower(&[&signature], move |b, site| {
        let mut value = site.arguments[0];
        if is_logical {
            let holds = b.icmp_const(ICmp::NE, value, 0);
            value = b.resize(holds, site.ty);
        }
        let result = match (lanes, cluster) {
            (GroupOperation::Reduce, None) => b.reduce(combiner, value),
            (GroupOperation::Reduce, Some(lanes)) => b.reduce_clusters(combiner, value, lanes),
            _ => scan(b, combiner, lanes == GroupOperation::InclusiveScan, value),
        };
        Some(if is_logical { b.binary_const(Opcode::And, result, 1) } else { result })
    })
}

fn scan(b: &mut Builder, combiner: Combiner, inclusive: bool, value: Value) -> Value {
    let (ty, (prefix, _)) = (b.type_of(value), b.scan(Scan { combiner, inclusive }, value));
    // OpenCL starts these from an infinity, where `gpu.scan` starts from a NaN.
    let start = match combiner {
        Combiner::FMin if !inclusive => b.float(ty, f64::INFINITY),
        Combiner::FMax if !inclusive => b.float(ty, f64::NEG_INFINITY),
        _ => return prefix,
    };
    b.combine(combiner, start, prefix)
}
