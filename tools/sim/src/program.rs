//! The form in which code runs: flat blocks of instructions on registers of one word a lane.
//!
//! Vectors, aggregates and wide integers are spread over several registers, so moving their parts
//! around costs nothing at run time, and the machine knows no types.

mod order;
mod whole_wave;

pub(crate) use order::{Order, Stop};
pub(crate) use whole_wave::enable_all_lanes;

use pliron::location::Location;
use wavefold_target::{AddressSpace, Dpp};

use crate::argument::Element;
use crate::arithmetic::{Format, ScalarOp, WideOp, Word, low_bits};
use crate::fault::FaultKind;
use crate::foreign::Semantics;

/// A kernel and everything that it can call.
#[derive(Default)]
pub(crate) struct Program {
    /// The kernel comes first.
    pub functions: Vec<Function>,
    pub constants: Vec<Word>,
    pub sites: Vec<Location>,
}

#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<Reg>,
    pub register_count: usize,
    /// The entry block comes first. A declaration has none.
    pub blocks: Vec<Block>,
    pub order: Order,
}

pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_site: Site,
    /// How many instructions the block had in the input, without phis and constants.
    pub cost: u64,
}

/// An index into [`Program::sites`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reg {
    /// A register of the current call.
    Local(u32),
    /// An index into [`Program::constants`].
    Constant(u32),
}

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

pub(crate) struct Edge {
    pub target: usize,
    /// The target's phis as `(to, from)`. No copy reads what an earlier one wrote.
    pub copies: Vec<(Reg, Reg)>,
}

pub(crate) struct Instruction {
    pub action: Action,
    pub site: Site,
    /// Whether it runs in whole-wave mode, with every lane enabled.
    pub all_lanes: bool,
}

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
        to: Pointer,
        from: Pointer,
        length: Reg,
        /// Of `to` and `from`.
        aligns: [u64; 2],
    },
    FillBytes {
        to: Pointer,
        byte: Reg,
        length: Reg,
        align: u64,
    },
    Call {
        callee: Reg,
        arguments: Vec<Reg>,
        results: Vec<Reg>,
    },
    BarrierSignal,
    BarrierWait,
    Sleep,
    /// Faults in a lane where the condition is not known to be true.
    Require(Reg, FaultKind),
    RequireUniform {
        value: Reg,
        operand: usize,
    },
    Foreign {
        semantics: Semantics,
        operands: Vec<Vec<Reg>>,
        results: Vec<Vec<(Reg, u8)>>,
    },
}

/// An instruction with one result and no other effect.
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
    /// The global address of `size` bytes in a buffer, or [`crate::abi::OUTSIDE_BUFFER`].
    BufferAddress {
        descriptor: [Reg; 2],
        index: Option<Reg>,
        offset: Reg,
        size: u64,
    },
    Wave(WaveOp, [Reg; 3]),
}

#[derive(Clone, Copy)]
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

#[derive(Clone, Copy)]
pub(crate) enum Id {
    WorkItem(usize),
    Workgroup(usize),
    Lane,
    Wave,
    /// Whether the lane is no helper.
    Live,
}

/// An operation between the lanes of a wave, on operands named in each variant.
#[derive(Clone, Copy)]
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

/// Which memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Flat,
    Global,
    Lds,
    Private,
}

impl Space {
    /// `None` for the spaces whose pointers are not addresses.
    pub fn of(space: AddressSpace) -> Option<Self> {
        use AddressSpace::{Constant, Constant32, Flat, Global, Lds, Private, Region};
        match space {
            Flat => Some(Self::Flat),
            Global | Constant | Constant32 | Region => Some(Self::Global),
            Lds => Some(Self::Lds),
            Private => Some(Self::Private),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub space: Space,
    pub address: Reg,
}

pub(crate) struct Access {
    pub pointer: Pointer,
    pub size: u64,
    pub align: u64,
    pub atomic: bool,
    pub volatile: bool,
    pub invariant: bool,
    /// The scalar type that is accessed, which tells what a made-up buffer should hold.
    pub element: Option<Element>,
    pub fields: Vec<Field>,
}

/// A register and the bytes that it takes in memory.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub reg: Reg,
    pub offset: usize,
    pub width: u8,
    /// Its format, if it is written as a float.
    pub format: Option<Format>,
}
