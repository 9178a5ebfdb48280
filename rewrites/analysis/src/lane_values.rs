//! What is known of integers, lane by lane.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Cfg, gpu::Id, phi_inputs, prelude::*};
use wavefold_pass::Facts;

use crate::integers::Known;

/// The claim that a value equals the lane's number, in its lowest bits.
///
/// That holds for the x id in most workgroups, but not in all. Whoever relies on it tests it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numbering {
    /// The value. If it is an x id, the claim is for all of those.
    pub value: Value,
    /// How many bits.
    pub bits: u32,
}

/// One entry if all lanes have the same, and one for each lane otherwise.
type Table = Box<[Known]>;

/// The bits of each integer that follow from constants, the lane's number and the workgroup's shape.
///
/// They hold whichever lanes are active, unless the value is poison.
#[derive(Clone, Debug)]
pub struct LaneValues {
    wave_size: u32,
    tables: FxHashMap<Value, Table>,
}

impl LaneValues {
    /// Evaluates each op of a raised function once. What a loop carries is unknown.
    pub fn new(ctx: &Context, cfg: &Cfg, facts: &Facts, numbering: Option<Numbering>) -> Self {
        let mut this = Self { wave_size: facts.target.wave_size(), tables: FxHashMap::default() };
        let id_of = |value: Value| value.defined_by(ctx, Opcode::Id).map(|op| op.props::<Id>(ctx));
        let claimed_id = numbering.and_then(|claim| id_of(claim.value));
        for &number in cfg.dominators.reverse_postorder() {
            let block = cfg.blocks[number];
            let results = block.ops(ctx).into_iter().filter_map(|op| op.value(ctx));
            for value in block.arguments(ctx).into_iter().chain(results) {
                let Some(width) = width_of(ctx, value) else { continue };
                let id = id_of(value);
                let table = match (id, value.defining_op()) {
                    (Some(id), _) => this.each_lane(|lane| id_in_lane(id, lane, facts)),
                    (_, Some(op)) => this.evaluate(ctx, op, width),
                    _ => this.merge(ctx, value),
                };
                let mut table = table.unwrap_or_else(|| [Known::any(width)].into());
                if let Some(claim) = numbering
                    && (claim.value == value || id.is_some() && id == claimed_id)
                {
                    let numbered =
                        |lane| with_low_bits(pick(&table, lane), width, claim.bits, lane);
                    table = (0..this.wave_size).map(numbered).collect();
                }
                if table.iter().any(|known| *known != table[0]) {
                    this.tables.insert(value, table);
                } else if table[0] != Known::any(width) {
                    this.tables.insert(value, table[..1].into());
                }
            }
        }
        this
    }

    /// The bits that `mask` selects of a value in one lane, if all of those are known.
    pub fn bits(&self, value: Value, lane: u32, mask: u32) -> Option<u32> {
        let known = pick(self.tables.get(&value)?, lane);
        ((known.zeros() | known.ones()) as u32 & mask == mask).then_some(known.ones() as u32 & mask)
    }

    /// The value, if it is known and the same in all lanes.
    pub fn constant(&self, value: Value) -> Option<u128> {
        let [only] = **self.tables.get(&value)? else { return None };
        only.as_constant()
    }

    /// The lanes in which an `i1` may have this outcome, a bit each.
    pub fn lanes_where(&self, condition: Value, outcome: bool) -> u64 {
        let Some(table) = self.tables.get(&condition) else { return u64::MAX };
        let may_have = |lane: &u32| pick(table, *lane).as_constant() != Some((!outcome).into());
        (0..self.wave_size).filter(may_have).map(|lane| 1 << lane).sum()
    }

    fn each_lane(&self, known: impl Fn(u32) -> Option<Known>) -> Option<Table> {
        (0..self.wave_size).map(known).collect()
    }

    fn merge(&self, ctx: &Context, phi: Value) -> Option<Table> {
        // Finding a phi's inputs takes time in proportion to all that enters its block.
        const MOST_EDGES: usize = 8;
        const MOST_PHIS: usize = 64;
        let block = phi.defining_block()?;
        if block.num_preds(ctx) > MOST_EDGES || block.deref(ctx).get_num_arguments() > MOST_PHIS {
            return None;
        }
        let inputs = phi_inputs(ctx, phi).into_iter().map(|(_, input)| self.tables.get(&input));
        let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
        self.each_lane(|lane| inputs.iter().map(|table| pick(table, lane)).reduce(Known::or_else))
    }

    fn evaluate(&self, ctx: &Context, op: OpPtr, width: u32) -> Option<Table> {
        if let Some(constant) = op.result(ctx).as_uint(ctx) {
            return Some([Known::constant(width, constant)].into());
        }
        let operand =
            |operand| Some((self.tables.get(&operand), Known::any(width_of(ctx, operand)?)));
        let operands: Vec<_> = op.operands(ctx).into_iter().map(operand).collect::<Option<_>>()?;
        let longest = operands.iter().filter_map(|(table, _)| Some((*table)?.len())).max()?;
        let at = |index: usize, lane| {
            operands[index].0.map_or(operands[index].1, |table| pick(table, lane))
        };
        let (opcode, call) = (op.opcode(ctx), Call::of(ctx, op).filter(|_| operands.len() == 2));
        let calls = |stem| call.is_some_and(|call| call.is_intrinsic(ctx, stem));

        let halves = [("llvm.amdgcn.mbcnt.lo", 0), ("llvm.amdgcn.mbcnt.hi", 32)];
        if let Some((_, first)) = halves.into_iter().find(|(stem, _)| calls(stem)) {
            return self.each_lane(|lane| {
                let below = at(0, lane).as_constant()? << first & ((1 << lane) - 1);
                let count = Known::constant(width, below.count_ones().into());
                Some(count.binary(Opcode::Add, Flags::empty(), at(1, lane)))
            });
        }
        let extremes = [
            ("llvm.umin", ICmp::ULT),
            ("llvm.umax", ICmp::UGT),
            ("llvm.smin", ICmp::SLT),
            ("llvm.smax", ICmp::SGT),
        ];
        let predicate = match opcode {
            Opcode::ICmp => Some(op.icmp_predicate(ctx)),
            _ => extremes.into_iter().find(|(stem, _)| calls(stem)).map(|(_, predicate)| predicate),
        };
        let select = |outcome: Option<bool>, yes: Known, no: Known| {
            outcome.map_or_else(|| yes.or_else(no), |holds| if holds { yes } else { no })
        };
        let result = |lane| {
            let outcome =
                predicate.clone().and_then(|predicate| at(0, lane).compare(predicate, at(1, lane)));
            Some(match opcode {
                Opcode::ICmp => {
                    outcome.map_or(Known::any(1), |holds| Known::constant(1, holds.into()))
                }
                _ if predicate.is_some() => select(outcome, at(0, lane), at(1, lane)),
                Opcode::Select => select(
                    at(0, lane).as_constant().map(|flag| flag == 1),
                    at(1, lane),
                    at(2, lane),
                ),
                Opcode::Trunc | Opcode::ZExt => at(0, lane).resize(width),
                Opcode::SExt => at(0, lane).resize_signed(width),
                Opcode::Freeze if is_never_poison(ctx, op.operand(ctx, 0), 2) => at(0, lane),
                _ if opcode.is_int_binary() => {
                    at(0, lane).binary(opcode, Flags::empty(), at(1, lane))
                }
                _ => return None,
            })
        };
        (0..longest as u32).map(result).collect()
    }
}

fn width_of(ctx: &Context, value: Value) -> Option<u32> {
    if let TypeKind::Int(width @ ..=128) = value.type_kind(ctx) { Some(width) } else { None }
}

fn pick(table: &Table, lane: u32) -> Known {
    table[lane as usize % table.len()]
}

fn with_low_bits(known: Known, width: u32, bits: u32, lane: u32) -> Known {
    let (low, constant) = ((1 << bits) - 1, |value| Known::constant(width, value));
    let high = known.binary(Opcode::And, Flags::empty(), constant(!low));
    high.binary(Opcode::Or, Flags::empty(), constant(u128::from(lane) & low))
}

/// Whether a value is an id, a constant, or up to `counts` nested counts of lanes.
fn is_never_poison(ctx: &Context, value: Value, counts: u32) -> bool {
    let is_count = |call: Call| {
        counts > 0
            && ["llvm.amdgcn.mbcnt.lo", "llvm.amdgcn.mbcnt.hi"]
                .iter()
                .any(|stem| call.is_intrinsic(ctx, stem))
            && call
                .arguments(ctx)
                .into_iter()
                .all(|argument| is_never_poison(ctx, argument, counts - 1))
    };
    value.as_uint(ctx).is_some()
        || value.defined_by(ctx, Opcode::Id).is_some()
        || value.defining_op().and_then(|op| Call::of(ctx, op)).is_some_and(is_count)
}

/// What an id has in common in one lane of all waves. A wave holds consecutive work-items, with x
/// running fastest.
fn id_in_lane(id: Id, lane: u32, facts: &Facts) -> Option<Known> {
    let (wave_size, exactly) =
        (facts.target.wave_size(), |value: u32| Known::constant(32, value.into()));
    let axis = match id {
        Id::Lane => return Some(exactly(lane)),
        Id::WaveSize => return Some(exactly(wave_size)),
        Id::WorkItemX => 0,
        Id::WorkItemY => 1,
        Id::WorkItemZ => 2,
        _ => return None,
    };
    // A single row that is cut short still starts in lane 0.
    let size = facts.group_size.filter(|[_, y, z]| facts.uniform_groups || (*y, *z) == (1, 1));
    let Some(size) = size.filter(|_| (1..=1024).contains(&facts.max_group_size)) else {
        return Some(Known::any(32).binary(
            Opcode::URem,
            Flags::empty(),
            exactly(facts.max_group_size),
        ));
    };
    let stride: u32 = size[..axis].iter().product();
    let work_items = (lane..facts.max_group_size.max(lane + 1)).step_by(wave_size as usize);
    work_items.map(|flat| exactly(flat / stride % size[axis])).reduce(Known::or_else)
}
