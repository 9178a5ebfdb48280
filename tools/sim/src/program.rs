//! The form in which code runs: flat blocks of instructions on registers of one word a lane.
//!
//! Vectors, aggregates and wide integers are spread over several registers, so moving their parts
//! around costs nothing at run time, and the machine knows no types.

mod memory;
mod opaque;
mod order;
mod product;
mod reg;

pub(crate) use memory::{Access, Field, Manner, Pointer, Space};
pub(crate) use opaque::Opaque;
pub(crate) use order::{Order, Stop};
pub(crate) use product::Product;
pub(crate) use reg::Reg;

use smallvec::SmallVec;
use wavefold_dialects::OpPtr;
use wavefold_target::Dpp;

use crate::arithmetic::{ScalarOp, WideOp, Word, low_bits};
use crate::fault::FaultKind;
use crate::foreign::Semantics;
use crate::incident::Site;
use crate::races::Synchronization;

/// A kernel and everything that it can call.
#[derive(Default)]
pub(crate) struct Program {
    /// The kernel comes first.
    pub functions: Vec<Function>,
    pub constants: Vec<Word>,
    /// The op of each [`Site`], and the index of its function.
    pub sites: Vec<(OpPtr, usize)>,
}

#[derive(Default, Hash)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<Reg>,
    pub register_count: usize,
    /// The entry block comes first. A declaration has none.
    pub blocks: Vec<Block>,
    pub order: Order,
}

#[derive(Hash)]
pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_site: Site,
    /// The ops before the exit that count as instructions.
    pub counted: Vec<Site>,
}

#[derive(Hash)]
pub(crate) enum Exit {
    /// Each lane takes the edge of the first case that equals its selector, else the last edge.
    Branch {
        selector: Option<Reg>,
        cases: Vec<u64>,
        edges: Vec<Edge>,
    },
    Return(Vec<Reg>),
    Fault(FaultKind),
}

#[derive(Hash)]
pub(crate) struct Edge {
    pub target: usize,
    /// The target's phis as `(to, from)`. No copy reads what an earlier one wrote.
    pub copies: Vec<(Reg, Reg)>,
}

#[derive(Hash)]
pub(crate) struct Instruction {
    pub action: Action,
    pub site: Site,
    /// Whether it runs in whole-wave mode, with every lane enabled.
    pub all_lanes: bool,
}

#[derive(Hash)]
pub(crate) enum Action {
    Compute {
        result: Reg,
        computation: Computation,
    },
    Wide {
        op: WideOp,
        width: u32,
        operands: [Vec<Reg>; 2],
        results: Vec<Reg>,
    },
    Matrix(Box<Product>),
    Alloca {
        result: Reg,
        count: Reg,
        size: u64,
        align: u64,
    },
    SaveStack(Reg),
    RestoreStack(Reg),
    Load(Access),
    Store(Access),
    /// Each field becomes `op(old, field)`, or is exchanged if there is no `op`.
    Update {
        access: Access,
        op: Option<ScalarOp>,
        old: Vec<Reg>,
        old_is_used: bool,
    },
    CompareSwap {
        access: Access,
        expected: Vec<Reg>,
        old: Vec<Reg>,
        success: Reg,
    },
    CopyBytes {
        to: (Pointer, Manner),
        from: (Pointer, Manner),
        length: Reg,
    },
    FillBytes {
        to: (Pointer, Manner),
        byte: Reg,
        length: Reg,
    },
    Call {
        callee: Reg,
        arguments: Vec<Reg>,
        results: Vec<Reg>,
    },
    /// The load that follows races only if the wave comes to a [`Use`](Self::Use) of it.
    HoldRaces,
    Use {
        load: Site,
        /// A condition, and the value of it at which all lanes together do without the load.
        unless: Option<(Reg, bool)>,
    },
    Fence(Synchronization),
    BarrierSignal,
    BarrierWait,
    Sleep,
    /// Faults in a lane where the condition is not known to be true.
    Require(Reg, FaultKind),
    /// Warns if the condition is true in every active lane.
    WarnIfAll(Reg, FaultKind),
    /// Counts a move between lanes that goes through the LDS unit.
    CountPermute,
    RequireUniform {
        value: Reg,
        operand: usize,
    },
    Foreign {
        semantics: Opaque<Semantics>,
        operands: Vec<Vec<Reg>>,
        results: Vec<Vec<(Reg, u8)>>,
    },
}

/// An instruction with one result and no other effect.
#[derive(Hash)]
pub(crate) enum Computation {
    Scalar(ScalarOp, [Reg; 3]),
    Select {
        condition: Reg,
        if_true: Reg,
        if_false: Reg,
    },
    Freeze {
        value: Reg,
        width: u8,
    },
    /// Bits gathered from other registers; the rest are zero.
    Bits(Vec<BitField>),
    Id(Id),
    /// The global address of a place in a buffer, or else its [`Pointer::room`].
    Buffer {
        descriptor: [Reg; 2],
        index: Option<Reg>,
        offset: Reg,
        gives_room: bool,
    },
    Wave(WaveOp, [Reg; 3]),
}

impl Computation {
    pub fn operands(&self) -> SmallVec<[Reg; 4]> {
        match *self {
            Self::Scalar(_, operands) | Self::Wave(_, operands) => operands[..].into(),
            Self::Select { condition, if_true, if_false } => {
                [condition, if_true, if_false][..].into()
            }
            Self::Freeze { value, .. } => [value][..].into(),
            Self::Bits(ref fields) => fields.iter().map(|field| field.source).collect(),
            Self::Buffer { descriptor, index, offset, .. } => {
                descriptor.into_iter().chain(index).chain([offset]).collect()
            }
            Self::Id(_) => SmallVec::new(),
        }
    }
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct BitField {
    pub source: Reg,
    pub from: u8,
    pub to: u8,
    pub width: u8,
}

impl BitField {
    /// Joins the fields, given the value of each one's source.
    pub fn gather<'a>(fields: impl Iterator<Item = (&'a Self, Word)>) -> Word {
        let mut gathered = Word::ZERO;
        for (field, word) in fields {
            if word.poison {
                return Word::POISON;
            }
            let place = |bits: u64| (bits >> field.from & low_bits(field.width)) << field.to;
            gathered.bits |= place(word.bits);
            gathered.undefined |= place(word.undefined);
        }
        gathered
    }
}

#[derive(Clone, Copy, Hash)]
pub(crate) enum Id {
    WorkItem(usize),
    Workgroup(usize),
    Lane,
    Wave,
    /// Whether the lane is no helper.
    Live,
}

/// An operation between the lanes of a wave, on operands named in each variant.
#[derive(Clone, Copy, Hash)]
pub(crate) enum WaveOp {
    /// `condition`
    Ballot,
    /// `condition`
    All,
    /// `condition`
    Any,
    /// The number of active lanes below this one.
    Rank,
    /// `value, lane`; the lane must be uniform.
    ReadLane,
    /// `value`
    ReadFirstLane,
    /// `value, lane, others`; the first two must be uniform.
    WriteLane,
    /// `value, lane`; a lane that is inactive or does not exist gives poison.
    Shuffle,
    /// `value, lane`; an inactive lane gives zero.
    Gather,
    /// `value, lane`; each lane sends its value, and one that gets none has zero.
    Scatter,
    /// `value`, with the control of `ds_swizzle_b32`.
    Swizzle(u16),
    /// `old, value`
    Dpp { control: Dpp, row_mask: u8, bank_mask: u8, zero_fill: bool },
    /// `old, value, selectors`; a nibble for each lane of a row, which must be uniform, or else
    /// each lane's own.
    Permlane16 { other_row: bool, fetch_inactive: bool, zero_fill: bool, own_selector: bool },
    /// `old, value`; of each pair of rows of `span` lanes, the upper or the lower reads the other.
    SwapRows { span: u32, upper: bool, fetch_inactive: bool, zero_fill: bool },
    /// `value`, over aligned clusters of lanes.
    Reduce { op: ScalarOp, cluster: u32 },
    /// `value`
    InclusiveScan(ScalarOp),
    /// `value, identity`
    ExclusiveScan(ScalarOp),
    /// `value, inactive_value`
    SetInactive,
    /// `value`, which is computed with all lanes enabled.
    LeaveWholeWave,
}
