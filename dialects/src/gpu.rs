//! The `gpu` dialect: atomics and wave operations that mean the same on every target.
//!
//! A lane is *active* at an op if it executes that op together with the others. Inactive lanes,
//! those that do not exist in a partial wave among them, contribute nothing and get nothing. The
//! values that cross lanes are integers, floats, pointers and vectors of them.
//!
//! [`OpExt::props`](crate::OpExt::props) reads the attribute that an op's page names.

use pliron::derive::pliron_attr;
use wavefold_target::RmwKind;

use crate::macros::Words;

define_ops! {
    /// `(pointer, value) -> old`, with an `Access`. Each active lane updates memory once.
    AtomicRmwOp = "gpu.atomic_rmw";
    /// `(pointer, expected, new) -> {old, i1}`, with an `Access`. Each active lane tries once.
    AtomicCmpxchgOp = "gpu.atomic_cmpxchg";
    /// `(pointer) -> value`, with an `Access`. Each active lane loads.
    AtomicLoadOp = "gpu.atomic_load";
    /// `(value, pointer)`, with an `Access`. Each active lane stores.
    AtomicStoreOp = "gpu.atomic_store";
    /// `(i1) -> i32 or i64`. Bit n is the operand in lane n; 0 if that lane is inactive or absent.
    BallotOp = "gpu.ballot";
    /// `() -> i1`. True in the lowest active lane alone.
    ElectOp = "gpu.elect";
    /// `(i1) -> i1`, with a `Vote`. Whether the operand holds in all active lanes, or in any.
    VoteOp = "gpu.vote";
    /// `() -> i32`. The number of active lanes below this one.
    LaneRankOp = "gpu.lane_rank";
    /// `() -> i32`. The number of active lanes.
    LaneCountOp = "gpu.lane_count";
    /// `(value, i32 lane) -> value`. The lane number must be the same in all active lanes.
    /// An inactive lane gives an unspecified value, unless the operand was computed in whole-wave mode.
    ReadLaneOp = "gpu.read_lane";
    /// `(value) -> value`. The operand in the lowest active lane.
    ReadFirstLaneOp = "gpu.read_first_lane";
    /// `(value, i32 n) -> value`, with a `Shuffle`. The operand in lane n, or in this lane xor n, minus n
    /// (`up`) or plus n (`down`). A source that is inactive or outside the wave gives an unspecified value.
    ShuffleOp = "gpu.shuffle";
    /// `(value) -> value`, with a `Reduction`. Combines the active lanes of the wave, or of each aligned
    /// cluster of lanes. Floats combine in any order.
    ReduceOp = "gpu.reduce";
    /// `(value) -> (prefix, total)`, with a `Scan`. The prefix combines the active lanes below this one, and
    /// this one too if it is inclusive; over no lanes it is the identity. The total is over all active lanes.
    ScanOp = "gpu.scan";
    /// `() -> i32`, with an `Id`. The same whichever lanes are active.
    IdOp = "gpu.id";
    /// `()`, with a `Barrier`. Waits for the wave's active lanes, or for every wave of the workgroup. All
    /// work-items of the workgroup must reach a workgroup barrier together.
    BarrierOp = "gpu.barrier";
}

keyword_enum! {
    /// An associative and commutative operation. `fmin` and `fmax` are LLVM's `minnum` and `maxnum`.
    #[non_exhaustive]
    pub enum Combiner {
        Add = "add",
        Mul = "mul",
        And = "and",
        Or = "or",
        Xor = "xor",
        SMin = "smin",
        SMax = "smax",
        UMin = "umin",
        UMax = "umax",
        FAdd = "fadd",
        FMul = "fmul",
        FMin = "fmin",
        FMax = "fmax",
        FMinimum = "fminimum",
        FMaximum = "fmaximum",
    }
}

impl Combiner {
    /// What merges the operands of two atomics into one. Subtrahends add up.
    pub fn for_atomic(kind: RmwKind) -> Option<Self> {
        Some(match kind {
            RmwKind::Add | RmwKind::Sub => Self::Add,
            RmwKind::And => Self::And,
            RmwKind::Or => Self::Or,
            RmwKind::Xor => Self::Xor,
            RmwKind::Min => Self::SMin,
            RmwKind::Max => Self::SMax,
            RmwKind::UMin => Self::UMin,
            RmwKind::UMax => Self::UMax,
            RmwKind::FAdd | RmwKind::FSub => Self::FAdd,
            RmwKind::FMin => Self::FMin,
            RmwKind::FMax => Self::FMax,
            RmwKind::FMinimum => Self::FMinimum,
            RmwKind::FMaximum => Self::FMaximum,
            _ => return None,
        })
    }

    /// Whether it works on floats.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

keyword_enum! {
    /// The question of a [`VoteOp`].
    #[pliron_attr(name = "gpu.vote", verifier = "succ")]
    pub enum Vote {
        All = "all",
        Any = "any",
    }
}

keyword_enum! {
    /// How a [`ShuffleOp`] finds its source lane.
    #[pliron_attr(name = "gpu.shuffle", verifier = "succ")]
    pub enum Shuffle {
        Index = "index",
        Xor = "xor",
        Up = "up",
        Down = "down",
    }
}

keyword_enum! {
    /// What an [`IdOp`] gives: the work-item in its workgroup, the workgroup in its grid, the lane
    /// in its wave, or the number of lanes in a full wave.
    #[pliron_attr(name = "gpu.id", verifier = "succ")]
    #[non_exhaustive]
    pub enum Id {
        WorkItemX = "work_item_x",
        WorkItemY = "work_item_y",
        WorkItemZ = "work_item_z",
        WorkgroupX = "workgroup_x",
        WorkgroupY = "workgroup_y",
        WorkgroupZ = "workgroup_z",
        Lane = "lane",
        WaveSize = "wave_size",
    }
}

keyword_enum! {
    /// Whom a [`BarrierOp`] waits for. A fenced barrier also releases this lane's writes to them,
    /// and acquires theirs.
    #[pliron_attr(name = "gpu.barrier", verifier = "succ")]
    pub enum Barrier {
        Wave = "wave",
        WaveFenced = "wave_fenced",
        Workgroup = "workgroup",
        WorkgroupFenced = "workgroup_fenced",
    }
}

/// What a [`ReduceOp`] computes.
#[pliron_attr(name = "gpu.reduction", verifier = "succ")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    /// The operation.
    pub combiner: Combiner,
    /// The lanes in a cluster, a power of two. `None`, or more than a wave has, means the wave.
    pub cluster: Option<u32>,
}

impl Words for Reduction {
    fn to_words(&self) -> Vec<String> {
        let cluster = self.cluster.map(|lanes| format!("cluster={lanes}"));
        self.combiner.to_words().into_iter().chain(cluster).collect()
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        let cluster = match words {
            [_] => None,
            [_, cluster] => Some(cluster.strip_prefix("cluster=")?.parse().ok()?),
            _ => return None,
        };
        Some(Self { combiner: Combiner::from_keyword(words[0])?, cluster })
    }
}

/// What a [`ScanOp`] computes.
#[pliron_attr(name = "gpu.scan", verifier = "succ")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// The operation.
    pub combiner: Combiner,
    /// Whether a lane's prefix holds its own value.
    pub inclusive: bool,
}

impl Words for Scan {
    fn to_words(&self) -> Vec<String> {
        vec![
            self.combiner.keyword().into(),
            if self.inclusive { "inclusive" } else { "exclusive" }.into(),
        ]
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        let [combiner, extent @ ("inclusive" | "exclusive")] = words else { return None };
        Some(Self {
            combiner: Combiner::from_keyword(combiner)?,
            inclusive: *extent == "inclusive",
        })
    }
}

words_syntax!(Vote, Shuffle, Id, Barrier, Reduction, Scan);
