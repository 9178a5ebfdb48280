//! One enum over all the ops that we know, to match on.

use std::{any::TypeId, sync::LazyLock};

use pliron::{
    context::Context,
    op::{Op, OpObj},
    operation::Operation,
    r#type::TypeHandle,
    value::Value,
};
use pliron_llvm::ops as llvm;
use rustc_hash::FxHashMap;

use crate::{OpPtr, amdgpu, gpu, lds, llx};

type OpInfo = (fn(OpPtr) -> OpObj, TypeId);

macro_rules! opcodes {
    ($($variant:ident $word:literal: $first:ty $(, $other:ty)*;)+) => {
        /// What an op does. Ops that differ only in their form share an opcode: the stock, `llx`
        /// and `gpu` atomics do, and so do all calls.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("`", $word, "`.")] $variant,)+
            /// An op of another dialect.
            Other,
        }

        impl Opcode {
            const KNOWN: &[Self] = &[$(Self::$variant),+];

            /// LLVM's keyword, or the name of an op that LLVM lacks.
            pub const fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ Self::Other => "unknown" }
            }

            /// The op types that have this opcode, for a pattern's `op_types`.
            pub fn op_types(self) -> Vec<TypeId> {
                match self {
                    $(Self::$variant => vec![TypeId::of::<$first>() $(, TypeId::of::<$other>())*],)+
                    Self::Other => Vec::new(),
                }
            }

            /// The first of those types, as `Operation::new` takes it.
            pub fn op_info(self) -> OpInfo {
                match self {
                    $(Self::$variant => <$first>::get_concrete_op_info(),)+
                    Self::Other => panic!("`Other` stands for no op in particular"),
                }
            }
        }
    };
}

opcodes! {
    Constant "constant": llvm::ConstantOp, pliron::builtin::ops::ConstantOp;
    Undef "undef": llvm::UndefOp;
    Poison "poison": llvm::PoisonOp;
    Zero "zeroinitializer": llvm::ZeroOp;
    AddressOf "addressof": llvm::AddressOfOp, llx::AddressOfOp;
    Aggregate "aggregate": llx::AggregateOp;
    Metadata "metadata": llx::MetadataOp;
    DebugRecord "debug record": llx::DebugRecordOp;

    Add "add": llvm::AddOp;
    Sub "sub": llvm::SubOp;
    Mul "mul": llvm::MulOp;
    UDiv "udiv": llvm::UDivOp;
    SDiv "sdiv": llvm::SDivOp;
    URem "urem": llvm::URemOp;
    SRem "srem": llvm::SRemOp;
    Shl "shl": llvm::ShlOp;
    LShr "lshr": llvm::LShrOp;
    AShr "ashr": llvm::AShrOp;
    And "and": llvm::AndOp;
    Or "or": llvm::OrOp;
    Xor "xor": llvm::XorOp;
    FAdd "fadd": llvm::FAddOp;
    FSub "fsub": llvm::FSubOp;
    FMul "fmul": llvm::FMulOp;
    FDiv "fdiv": llvm::FDivOp;
    FRem "frem": llvm::FRemOp;
    FNeg "fneg": llvm::FNegOp;
    ICmp "icmp": llvm::ICmpOp;
    FCmp "fcmp": llvm::FCmpOp;
    Select "select": llvm::SelectOp;
    Freeze "freeze": llvm::FreezeOp;

    Trunc "trunc": llvm::TruncOp;
    ZExt "zext": llvm::ZExtOp;
    SExt "sext": llvm::SExtOp;
    FPTrunc "fptrunc": llvm::FPTruncOp;
    FPExt "fpext": llvm::FPExtOp;
    FPToUI "fptoui": llvm::FPToUIOp;
    FPToSI "fptosi": llvm::FPToSIOp;
    UIToFP "uitofp": llvm::UIToFPOp;
    SIToFP "sitofp": llvm::SIToFPOp;
    PtrToInt "ptrtoint": llvm::PtrToIntOp, llx::PtrToIntOp;
    PtrToAddr "ptrtoaddr": llx::PtrToAddrOp;
    IntToPtr "inttoptr": llvm::IntToPtrOp, llx::IntToPtrOp;
    Bitcast "bitcast": llvm::BitcastOp;
    AddrSpaceCast "addrspacecast": llvm::AddrSpaceCastOp, llx::AddrSpaceCastOp, amdgpu::CastOp;

    ExtractValue "extractvalue": llvm::ExtractValueOp;
    InsertValue "insertvalue": llvm::InsertValueOp;
    ExtractElement "extractelement": llvm::ExtractElementOp;
    InsertElement "insertelement": llvm::InsertElementOp;
    ShuffleVector "shufflevector": llvm::ShuffleVectorOp;

    Alloca "alloca": llvm::AllocaOp;
    Gep "getelementptr": llvm::GetElementPtrOp, llx::GepOp;
    Load "load": llvm::LoadOp;
    Store "store": llvm::StoreOp;
    Fence "fence": llvm::FenceOp;
    AtomicRmw "atomicrmw": gpu::AtomicRmwOp, llvm::AtomicRmwOp, llx::AtomicRmwOp;
    AtomicCmpxchg "cmpxchg": gpu::AtomicCmpxchgOp, llvm::AtomicCmpxchgOp, llx::AtomicCmpxchgOp;
    AtomicLoad "load atomic": gpu::AtomicLoadOp, llvm::AtomicLoadOp, llx::AtomicLoadOp;
    AtomicStore "store atomic": gpu::AtomicStoreOp, llvm::AtomicStoreOp, llx::AtomicStoreOp;
    Call "call": llvm::CallOp, llvm::CallIntrinsicOp, llvm::InlineAsmOp, llx::CallOp;
    VaArg "va_arg": llvm::VAArgOp;

    Br "br": llvm::BrOp;
    CondBr "br": llvm::CondBrOp;
    Switch "switch": llvm::SwitchOp;
    Return "ret": llvm::ReturnOp;
    Unreachable "unreachable": llvm::UnreachableOp;

    Function "function": llvm::FuncOp;
    Global "global": llvm::GlobalOp;
    Alias "alias": llx::AliasOp;

    Ballot "gpu.ballot": gpu::BallotOp;
    Elect "gpu.elect": gpu::ElectOp;
    Vote "gpu.vote": gpu::VoteOp;
    LaneRank "gpu.lane_rank": gpu::LaneRankOp;
    LaneCount "gpu.lane_count": gpu::LaneCountOp;
    ReadLane "gpu.read_lane": gpu::ReadLaneOp;
    ReadFirstLane "gpu.read_first_lane": gpu::ReadFirstLaneOp;
    Shuffle "gpu.shuffle": gpu::ShuffleOp;
    Reduce "gpu.reduce": gpu::ReduceOp;
    Scan "gpu.scan": gpu::ScanOp;
    Id "gpu.id": gpu::IdOp;
    Barrier "gpu.barrier": gpu::BarrierOp;

    IsSpace "amdgpu.is_space": amdgpu::IsSpaceOp;
    Aperture "amdgpu.aperture": amdgpu::ApertureOp;
    BufferAtomic "amdgpu.buffer_atomic": amdgpu::BufferAtomicOp;
    Dpp "amdgpu.dpp": amdgpu::DppOp;
    PermlaneX16 "amdgpu.permlanex16": amdgpu::PermlaneX16Op;
    Permlane64 "amdgpu.permlane64": amdgpu::Permlane64Op;
    WriteLane "amdgpu.write_lane": amdgpu::WriteLaneOp;
    SetInactive "amdgpu.set_inactive": amdgpu::SetInactiveOp;
    StrictWwm "amdgpu.strict_wwm": amdgpu::StrictWwmOp;
    Live "amdgpu.live": amdgpu::LiveOp;
    LdsFrame "amdgpu.lds_frame": lds::LdsFrameOp;
    LdsAddress "amdgpu.lds_address": lds::LdsAddressOp;
    LdsLookup "amdgpu.lds_lookup": lds::LdsLookupOp;
    KernelId "amdgpu.kernel_id": lds::KernelIdOp;
}

static BY_OP_TYPE: LazyLock<FxHashMap<TypeId, Opcode>> = LazyLock::new(|| {
    let entries = |opcode: &Opcode| opcode.op_types().into_iter().zip(std::iter::repeat(*opcode));
    Opcode::KNOWN.iter().flat_map(entries).collect()
});

impl Opcode {
    /// The opcode of an op.
    #[inline]
    pub fn of(ctx: &Context, op: OpPtr) -> Self {
        Self::of_type(crate::op_type(ctx, op))
    }

    /// The opcode of the ops of a type.
    #[doc(hidden)]
    #[inline]
    pub fn of_type(op_type: TypeId) -> Self {
        BY_OP_TYPE.get(&op_type).copied().unwrap_or(Self::Other)
    }

    /// Makes an op with no attributes, in no block.
    pub fn create(
        self,
        ctx: &mut Context,
        results: Vec<TypeHandle>,
        operands: Vec<Value>,
    ) -> OpPtr {
        Operation::new(ctx, self.op_info(), results, operands, Vec::new(), 0)
    }

    const fn within(self, first: Self, last: Self) -> bool {
        OpcodeSet::range(first, last).contains(self)
    }

    /// From `Constant` to `AddressOf`: a constant with no operands.
    pub const fn is_literal(self) -> bool {
        self.within(Self::Constant, Self::AddressOf)
    }

    /// From `Add` to `Xor`.
    pub const fn is_int_binary(self) -> bool {
        self.within(Self::Add, Self::Xor)
    }

    /// From `FAdd` to `FRem`.
    pub const fn is_float_binary(self) -> bool {
        self.within(Self::FAdd, Self::FRem)
    }

    /// From `Trunc` to `AddrSpaceCast`.
    pub const fn is_cast(self) -> bool {
        self.within(Self::Trunc, Self::AddrSpaceCast)
    }

    /// From `AtomicRmw` to `AtomicStore`: the ops that [`Atomic`](crate::Atomic) views.
    pub const fn is_atomic(self) -> bool {
        self.within(Self::AtomicRmw, Self::AtomicStore)
    }

    /// From `Br` to `Unreachable`.
    pub const fn is_terminator(self) -> bool {
        self.within(Self::Br, Self::Unreachable)
    }

    /// Whether the result depends on the operands alone, and the op touches no memory.
    /// A division may still be undefined.
    pub const fn is_pure(self) -> bool {
        self.within(Self::Constant, Self::Metadata)
            || self.within(Self::Add, Self::ShuffleVector)
            || matches!(self, Self::Gep | Self::IsSpace | Self::Aperture | Self::LdsAddress)
    }
}

/// A set of opcodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpcodeSet(u128);

impl OpcodeSet {
    /// The opcodes from `first` to `last`, in the order of their declaration.
    pub const fn range(first: Opcode, last: Opcode) -> Self {
        Self((2 << last as u8) - (1 << first as u8))
    }

    /// These opcodes.
    pub const fn of(opcodes: &[Opcode]) -> Self {
        match opcodes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// The opcodes of both sets.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Adds one opcode.
    pub fn insert(&mut self, opcode: Opcode) {
        self.0 |= 1 << opcode as u8;
    }

    /// Whether the set holds `opcode`.
    pub const fn contains(self, opcode: Opcode) -> bool {
        self.0 >> opcode as u8 & 1 == 1
    }

    /// Whether the sets share an opcode.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The op types that have these opcodes, for a pattern's `op_types`.
    pub fn op_types(self) -> Vec<TypeId> {
        let members = Opcode::KNOWN.iter().filter(|opcode| self.contains(**opcode));
        members.flat_map(|opcode| opcode.op_types()).collect()
    }
}
