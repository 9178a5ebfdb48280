//! The table of ops: one row for each, with its meaning, and an enum to match on.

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
use wavefold_target::AddressSpace::{BufferResource, Flat};

use crate::{Conduct::*, Lanes, Meaning, MemoryEffect, OpPtr, amdgpu, gpu, lds, llx};

type OpInfo = (fn(OpPtr) -> OpObj, TypeId);

macro_rules! opcodes {
    ($(#[$doc:meta] $group:ident {
        $($variant:ident $word:literal $({$signature:literal})? = $meaning:expr, $first:ty $(, $other:ty)*;)+
    })+) => {
        /// What an op does. Ops that differ only in their form share an opcode: the stock, `llx`
        /// and `gpu` atomics do, and so do all calls.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $($(#[doc = concat!("`", $word, "`.")] $variant,)+)+
            /// An op of another dialect.
            Other,
        }

        impl Opcode {
            const KNOWN: &[Self] = &[$($(Self::$variant,)+)+];

            /// What every op with this opcode does. [`MeaningExt`](crate::MeaningExt) knows more of one op.
            pub const fn meaning(self) -> Meaning {
                match self { $($(Self::$variant => $meaning,)+)+ Self::Other => Meaning::UNKNOWN }
            }

            /// Its types in the notation of [`signature`](crate::signature). LLVM's instructions have
            /// rules of their own, and none.
            pub(crate) const fn signature(self) -> &'static str {
                match self { $($(Self::$variant => concat!($($signature)?),)+)+ Self::Other => "" }
            }

            /// LLVM's keyword, or the name of an op that LLVM lacks.
            pub const fn keyword(self) -> &'static str {
                match self { $($(Self::$variant => $word,)+)+ Self::Other => "unknown" }
            }

            /// The op types that have this opcode, for a pattern's `op_types`.
            pub fn op_types(self) -> Vec<TypeId> {
                self.types().to_vec()
            }

            const fn types(self) -> &'static [TypeId] {
                match self {
                    $($(Self::$variant => const { &[TypeId::of::<$first>() $(, TypeId::of::<$other>())*] },)+)+
                    Self::Other => &[],
                }
            }

            /// The first of those types, as `Operation::new` takes it.
            pub fn op_info(self) -> OpInfo {
                match self {
                    $($(Self::$variant => <$first>::get_concrete_op_info(),)+)+
                    Self::Other => panic!("`Other` stands for no op in particular"),
                }
            }
        }

        impl OpcodeSet {
            $(#[$doc] pub const $group: Self = Self::of(&[$(Opcode::$variant),+]);)+
        }
    };
}

const PURE: Meaning = Meaning::PURE;
const CROSS_LANE: Meaning = Meaning::CROSS_LANE;
const LOAD: Meaning = Meaning::accesses(&[MemoryEffect::reads(Flat).through(0)]);
const STORE: Meaning = Meaning::accesses(&[MemoryEffect::writes(Flat).through(1)]);
const UPDATE: Meaning =
    Meaning::accesses(&[MemoryEffect::updates(Flat).through(0)]).atomic().divergent();
const BUFFER_UPDATE: Meaning =
    Meaning { memory: &[MemoryEffect::updates(BufferResource).through(1)], ..UPDATE };

// A row has the opcode, its keyword, the signature of an op that LLVM lacks, its meaning and its op
// types. Each group is an `OpcodeSet`.
opcodes! {
    /// Constants with no operands.
    LITERALS {
        Constant "constant" = PURE, llvm::ConstantOp, pliron::builtin::ops::ConstantOp;
        Undef "undef" = PURE, llvm::UndefOp;
        Poison "poison" = PURE, llvm::PoisonOp;
        Zero "zeroinitializer" = PURE, llvm::ZeroOp;
        AddressOf "addressof" = PURE, llvm::AddressOfOp, llx::AddressOfOp;
    }
    /// What only carries metadata.
    ANNOTATIONS {
        Metadata "metadata" = PURE, llx::MetadataOp;
        DebugRecord "debug record" = Meaning::of(Advises), llx::DebugRecordOp;
    }
    /// Integer arithmetic and shifts.
    INT_ARITHMETIC {
        Add "add" = PURE, llvm::AddOp;
        Sub "sub" = PURE, llvm::SubOp;
        Mul "mul" = PURE, llvm::MulOp;
        UDiv "udiv" = Meaning::of(Computes), llvm::UDivOp;
        SDiv "sdiv" = Meaning::of(Computes), llvm::SDivOp;
        URem "urem" = Meaning::of(Computes), llvm::URemOp;
        SRem "srem" = Meaning::of(Computes), llvm::SRemOp;
        Shl "shl" = PURE, llvm::ShlOp;
        LShr "lshr" = PURE, llvm::LShrOp;
        AShr "ashr" = PURE, llvm::AShrOp;
    }
    /// `and`, `or` and `xor`.
    BITWISE {
        And "and" = PURE, llvm::AndOp;
        Or "or" = PURE, llvm::OrOp;
        Xor "xor" = PURE, llvm::XorOp;
    }
    /// Float arithmetic of two operands.
    FLOAT_BINARY {
        FAdd "fadd" = PURE, llvm::FAddOp;
        FSub "fsub" = PURE, llvm::FSubOp;
        FMul "fmul" = PURE, llvm::FMulOp;
        FDiv "fdiv" = PURE, llvm::FDivOp;
        FRem "frem" = PURE, llvm::FRemOp;
    }
    /// The other instructions that work element by element.
    OTHER_SCALAR {
        FNeg "fneg" = PURE, llvm::FNegOp;
        ICmp "icmp" = PURE, llvm::ICmpOp;
        FCmp "fcmp" = PURE, llvm::FCmpOp;
        Select "select" = PURE, llvm::SelectOp;
        Freeze "freeze" = PURE, llvm::FreezeOp;
    }
    /// Casts between integers.
    INT_CASTS {
        Trunc "trunc" = PURE, llvm::TruncOp;
        ZExt "zext" = PURE, llvm::ZExtOp;
        SExt "sext" = PURE, llvm::SExtOp;
    }
    /// Casts between floats.
    FLOAT_CASTS {
        FPTrunc "fptrunc" = PURE, llvm::FPTruncOp;
        FPExt "fpext" = PURE, llvm::FPExtOp;
    }
    /// Casts between integers and floats.
    CONVERSIONS {
        FPToUI "fptoui" = PURE, llvm::FPToUIOp;
        FPToSI "fptosi" = PURE, llvm::FPToSIOp;
        UIToFP "uitofp" = PURE, llvm::UIToFPOp;
        SIToFP "sitofp" = PURE, llvm::SIToFPOp;
    }
    /// Casts between integers and pointers.
    POINTER_CASTS {
        PtrToInt "ptrtoint" = PURE, llvm::PtrToIntOp, llx::PtrToIntOp;
        PtrToAddr "ptrtoaddr" = PURE, llx::PtrToAddrOp;
        IntToPtr "inttoptr" = PURE, llvm::IntToPtrOp, llx::IntToPtrOp;
    }
    /// Casts that keep the bits, or the place that is pointed at.
    OTHER_CASTS {
        Bitcast "bitcast" = PURE, llvm::BitcastOp;
        AddrSpaceCast "addrspacecast" = PURE,
            llvm::AddrSpaceCastOp, llx::AddrSpaceCastOp, amdgpu::CastOp;
    }
    /// What takes vectors and aggregates apart, or puts them together.
    MEMBERS {
        ExtractValue "extractvalue" = PURE, llvm::ExtractValueOp;
        InsertValue "insertvalue" = PURE, llvm::InsertValueOp;
        ExtractElement "extractelement" = PURE, llvm::ExtractElementOp;
        InsertElement "insertelement" = PURE, llvm::InsertElementOp;
        ShuffleVector "shufflevector" = PURE, llvm::ShuffleVectorOp;
    }
    /// The ops that [`Atomic`](crate::Atomic) views.
    ATOMICS {
        AtomicRmw "atomicrmw" = UPDATE, gpu::AtomicRmwOp, llvm::AtomicRmwOp, llx::AtomicRmwOp;
        AtomicCmpxchg "cmpxchg" = UPDATE,
            gpu::AtomicCmpxchgOp, llvm::AtomicCmpxchgOp, llx::AtomicCmpxchgOp;
        AtomicLoad "load atomic" = LOAD.atomic(),
            gpu::AtomicLoadOp, llvm::AtomicLoadOp, llx::AtomicLoadOp;
        AtomicStore "store atomic" = STORE.atomic(),
            gpu::AtomicStoreOp, llvm::AtomicStoreOp, llx::AtomicStoreOp;
    }
    /// LLVM's remaining instructions, and constant aggregates.
    OTHER_INSTRUCTIONS {
        Aggregate "aggregate" = PURE, llx::AggregateOp;
        Alloca "alloca" = Meaning::of(Observes), llvm::AllocaOp;
        Gep "getelementptr" = PURE, llvm::GetElementPtrOp, llx::GepOp;
        Load "load" = LOAD, llvm::LoadOp;
        Store "store" = STORE, llvm::StoreOp;
        Fence "fence" = Meaning::of(Synchronizes), llvm::FenceOp;
        Call "call" = Meaning::UNKNOWN,
            llvm::CallOp, llvm::CallIntrinsicOp, llvm::InlineAsmOp, llx::CallOp;
        VaArg "va_arg" = Meaning::UNKNOWN, llvm::VAArgOp;
    }
    /// Terminators that have successors.
    BRANCHES {
        Br "br" = Meaning::of(Branches), llvm::BrOp;
        CondBr "br" = Meaning::of(Branches), llvm::CondBrOp;
        Switch "switch" = Meaning::of(Branches), llvm::SwitchOp;
    }
    /// Terminators that have none.
    EXITS {
        Return "ret" = Meaning::of(Branches), llvm::ReturnOp;
        Unreachable "unreachable" = Meaning::of(Branches), llvm::UnreachableOp;
    }
    /// What stands in a module.
    SYMBOLS {
        Function "function" = Meaning::UNKNOWN, llvm::FuncOp;
        Global "global" = Meaning::UNKNOWN, llvm::GlobalOp;
        Alias "alias" = Meaning::UNKNOWN, llx::AliasOp;
    }
    /// `gpu` ops that ask which lanes are active.
    VOTES {
        Ballot "gpu.ballot" {"i32(i1) | i64(i1)"} = CROSS_LANE.uniform(), gpu::BallotOp;
        Elect "gpu.elect" {"i1()"} = CROSS_LANE, gpu::ElectOp;
        Vote "gpu.vote" {"i1(i1)"} = CROSS_LANE.uniform(), gpu::VoteOp;
        LaneRank "gpu.lane_rank" {"i32()"} = CROSS_LANE, gpu::LaneRankOp;
        LaneCount "gpu.lane_count" {"i32()"} = CROSS_LANE.uniform(), gpu::LaneCountOp;
    }
    /// `gpu` ops that give another lane's value.
    LANE_READS {
        ReadLane "gpu.read_lane" {"value(= i32)"} = CROSS_LANE.uniform(), gpu::ReadLaneOp;
        ReadFirstLane "gpu.read_first_lane" {"value(=)"} =
            CROSS_LANE.uniform(), gpu::ReadFirstLaneOp;
        Shuffle "gpu.shuffle" {"value(= i32)"} = CROSS_LANE, gpu::ShuffleOp;
    }
    /// `gpu` ops that combine the lanes' values.
    FOLDS {
        Reduce "gpu.reduce" {"value(=)"} = CROSS_LANE, gpu::ReduceOp;
        Scan "gpu.scan" {"value(=)"} = CROSS_LANE, gpu::ScanOp;
    }
    /// The remaining `gpu` ops that LLVM has no instruction for.
    OTHER_GPU {
        Id "gpu.id" {"i32()"} = PURE.divergent(), gpu::IdOp;
        Barrier "gpu.barrier" {"void()"} = Meaning::of(Synchronizes).convergent(), gpu::BarrierOp;
    }
    /// `amdgpu` ops on flat pointers and buffers.
    AMDGPU_MEMORY {
        IsSpace "amdgpu.is_space" {"i1(p0)"} = PURE, amdgpu::IsSpaceOp;
        Aperture "amdgpu.aperture" {"i32()"} = PURE, amdgpu::ApertureOp;
        BufferAtomic "amdgpu.buffer_atomic" {"value(= buffer i32 i32 i32) | value(= buffer i32 i32 i32 i32)"} =
            BUFFER_UPDATE, amdgpu::BufferAtomicOp;
    }
    /// `amdgpu` ops that move values between lanes, or in and out of whole-wave mode.
    LANE_MOVES {
        Dpp "amdgpu.dpp" {"value(= =)"} = CROSS_LANE, amdgpu::DppOp;
        PermlaneX16 "amdgpu.permlanex16" {"value(= = i32 i32)"} = CROSS_LANE, amdgpu::PermlaneX16Op;
        Permlane64 "amdgpu.permlane64" {"value(=)"} = CROSS_LANE, amdgpu::Permlane64Op;
        WriteLane "amdgpu.write_lane" {"value(= i32 =)"} = CROSS_LANE, amdgpu::WriteLaneOp;
        SetInactive "amdgpu.set_inactive" {"value(= =)"} =
            Meaning::of(Computes).convergent(), amdgpu::SetInactiveOp;
        StrictWwm "amdgpu.strict_wwm" {"value(=)"} =
            Meaning::of(Computes).convergent().needs("wwm"), amdgpu::StrictWwmOp;
    }
    /// `amdgpu` ops that give a lane its bit of a mask.
    LANE_BITS {
        InverseBallot "amdgpu.inverse_ballot" {"i1(int)"} = CROSS_LANE, amdgpu::InverseBallotOp;
        Live "amdgpu.live" {"i1()"} = Meaning::of(Observes).divergent(), amdgpu::LiveOp;
    }
    /// The `amdgpu` ops between LDS variables and their addresses.
    LDS {
        LdsFrame "amdgpu.lds_frame" {"void()"} = Meaning::UNKNOWN, lds::LdsFrameOp;
        LdsAddress "amdgpu.lds_address" {"p3()"} = PURE, lds::LdsAddressOp;
        LdsLookup "amdgpu.lds_lookup" {"p3(i32)"} =
            Meaning::of(Computes).uniform(), lds::LdsLookupOp;
        KernelId "amdgpu.kernel_id" {"i32()"} =
            PURE.uniform().needs("lds-kernel-id"), lds::KernelIdOp;
    }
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

    /// Whether it is a constant with no operands.
    pub const fn is_literal(self) -> bool {
        OpcodeSet::LITERALS.contains(self)
    }

    /// Whether it only carries metadata.
    pub const fn is_annotation(self) -> bool {
        OpcodeSet::ANNOTATIONS.contains(self)
    }

    /// Whether it is integer arithmetic, a shift or a bitwise operation.
    pub const fn is_int_binary(self) -> bool {
        OpcodeSet::INT_BINARY.contains(self)
    }

    /// Whether it is float arithmetic of two operands.
    pub const fn is_float_binary(self) -> bool {
        OpcodeSet::FLOAT_BINARY.contains(self)
    }

    /// Whether it is one of LLVM's casts.
    pub const fn is_cast(self) -> bool {
        OpcodeSet::CASTS.contains(self)
    }

    /// Whether [`Atomic`](crate::Atomic) views it.
    pub const fn is_atomic(self) -> bool {
        OpcodeSet::ATOMICS.contains(self)
    }

    /// Whether it ends a block.
    pub const fn is_terminator(self) -> bool {
        OpcodeSet::TERMINATORS.contains(self)
    }

    /// Whether the result depends on the operands alone, and the op touches no memory.
    /// A division may still be undefined.
    #[inline]
    pub const fn is_pure(self) -> bool {
        const { OpcodeSet::pure(Self::KNOWN) }.contains(self)
    }
}

/// A set of opcodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpcodeSet(u128);

impl OpcodeSet {
    /// Every opcode, [`Opcode::Other`] too.
    pub const ALL: Self = Self(u128::MAX);
    /// Integer instructions of two operands.
    pub const INT_BINARY: Self = Self::INT_ARITHMETIC.union(Self::BITWISE);
    /// Instructions whose two operands may change places.
    pub const COMMUTATIVE: Self =
        Self::BITWISE.union(Self::of(&[Opcode::Add, Opcode::Mul, Opcode::FAdd, Opcode::FMul]));
    /// LLVM's casts.
    pub const CASTS: Self = Self::INT_CASTS
        .union(Self::FLOAT_CASTS)
        .union(Self::CONVERSIONS)
        .union(Self::POINTER_CASTS)
        .union(Self::OTHER_CASTS);
    /// What ends a block.
    pub const TERMINATORS: Self = Self::BRANCHES.union(Self::EXITS);
    /// The `gpu` ops that LLVM has no instruction for.
    pub const GPU: Self =
        Self::VOTES.union(Self::LANE_READS).union(Self::FOLDS).union(Self::OTHER_GPU);
    /// The `amdgpu` ops that LLVM has no instruction for.
    pub const AMDGPU: Self =
        Self::LANE_MOVES.union(Self::LDS).union(Self::AMDGPU_MEMORY).union(Self::LANE_BITS);

    /// These opcodes.
    pub const fn of(opcodes: &[Opcode]) -> Self {
        match opcodes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    const fn pure(among: &[Opcode]) -> Self {
        let (mut pure, mut place) = (0, 0);
        while place < among.len() {
            let (opcode, meaning) = (among[place], among[place].meaning());
            if meaning.is_pure() && matches!(meaning.lanes, Lanes::FollowOperands) {
                pure |= 1 << opcode as u8;
            }
            place += 1;
        }
        Self(pure)
    }

    /// The opcodes of both sets.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Those that `other` lacks.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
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
        let mut types = Vec::with_capacity(2 * self.0.count_ones() as usize);
        let members = Opcode::KNOWN.iter().filter(|opcode| self.contains(**opcode));
        members.for_each(|opcode| types.extend(opcode.types()));
        types
    }
}
