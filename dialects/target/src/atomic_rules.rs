//! How a chip carries out an atomic, and why.

use crate::{
    atomic::{AtomicAccess, AtomicOperation, AtomicPlan, AtomicStrategy, AtomicType},
    chips::Generation,
    features::Features,
    rmw::{RmwKind, Scope},
    space::AddressSpace,
    target::Target,
};

const fn plan(strategy: AtomicStrategy, reason: &'static str) -> AtomicPlan {
    AtomicPlan { strategy, reason }
}

const NATIVE: AtomicPlan = plan(AtomicStrategy::Native, "the chip has an instruction for it");
const NO_INSTRUCTION: AtomicPlan = plan(
    AtomicStrategy::RetryLoop,
    "the chip has no instruction for this operation, type and space",
);
const NO_FLAT_INSTRUCTION: AtomicPlan =
    plan(AtomicStrategy::TestEverySpace, "there is a global instruction for it, but no flat one");
const NOT_IN_A_BUFFER: AtomicPlan =
    plan(AtomicStrategy::RetryLoop, "LLVM cannot compile it through a buffer pointer");
const MAY_BE_FINE_GRAINED: AtomicPlan = plan(
    AtomicStrategy::RetryLoop,
    "the instruction does not work on fine-grained memory of the host or of another GPU",
);

impl Target {
    /// How this chip carries out `atomic`.
    ///
    /// ```
    /// use wavefold_target::*;
    ///
    /// let fadd = AtomicOperation::Rmw(RmwKind::FAdd);
    /// let mut atomic = AtomicAccess::new(fadd, AtomicType::F64, AddressSpace::Global);
    /// let target = Target::new("gfx90a")?;
    /// assert_eq!(target.plan_atomic(&atomic).strategy, AtomicStrategy::RetryLoop);
    /// atomic.hints.no_fine_grained = true;
    /// assert_eq!(target.plan_atomic(&atomic).strategy, AtomicStrategy::Native);
    /// # Ok::<(), TargetError>(())
    /// ```
    pub fn plan_atomic(&self, atomic: &AtomicAccess) -> AtomicPlan {
        use AtomicStrategy::*;
        if atomic.space == AddressSpace::Private && !self.shares_private_memory() {
            return plan(Plain, "no other lane can reach private memory");
        }
        if let Some(reason) = self.why_impossible(atomic) {
            return plan(Unsupported, reason);
        }
        let bits = atomic.ty.bits();
        let may_be_private = atomic.space == AddressSpace::Flat && atomic.may_be_private;
        match atomic.operation {
            _ if atomic.space == AddressSpace::Private => {
                plan(ThroughFlat, "other lanes can reach private memory through flat pointers")
            }
            AtomicOperation::Load | AtomicOperation::Store => NATIVE,
            _ if bits == 64 && may_be_private => {
                plan(TestPrivate, "a 64-bit flat atomic does nothing to private memory")
            }
            AtomicOperation::Rmw(RmwKind::And | RmwKind::Or | RmwKind::Xor) if bits < 32 => {
                plan(MaskedWord, "atomics work on whole words")
            }
            _ if bits < 32 => plan(RetryLoop, "atomics work on whole words"),
            AtomicOperation::CompareAndSwap => NATIVE,
            AtomicOperation::Rmw(kind) => self.plan_rmw(kind, atomic),
        }
    }

    /// Whether an intrinsic such as `llvm.amdgcn.raw.ptr.buffer.atomic.fadd` has an instruction.
    pub fn has_buffer_atomic(&self, kind: RmwKind, ty: AtomicType, result_is_used: bool) -> bool {
        use {AtomicType::*, RmwKind::*};
        let mut atomic =
            AtomicAccess::new(AtomicOperation::Rmw(kind), ty, AddressSpace::BufferFatPointer);
        // Whoever names the instruction answers for the memory and the denormals.
        (atomic.hints.no_fine_grained, atomic.hints.ignore_denormal_mode) = (true, true);
        atomic.result_is_used = result_is_used;
        match (kind, ty) {
            (Xchg, F32) | (UIncWrap | UDecWrap, Int(32 | 64)) => true,
            (USubSat, Int(32)) => self.generation() >= Generation::Gfx10,
            _ if !kind.is_float() && !matches!(ty, Int(_)) => false,
            _ => self.plan_atomic(&atomic).strategy == AtomicStrategy::Native,
        }
    }

    fn why_impossible(&self, atomic: &AtomicAccess) -> Option<&'static str> {
        let bits = atomic.ty.bits();
        Some(match atomic.space {
            space if space.is_read_only() && atomic.operation != AtomicOperation::Load => {
                "constant memory is read-only"
            }
            AddressSpace::BufferResource => "a buffer resource is not an address",
            AddressSpace::BufferStridedPointer => "LLVM cannot compile a strided buffer pointer",
            AddressSpace::Streamout => "streamout registers are reached only by intrinsics",
            AddressSpace::Region if !self.has(Features::GDS) && !self.is_generic() => {
                "the chip has no region memory"
            }
            AddressSpace::Region
                if matches!(atomic.operation, AtomicOperation::Load | AtomicOperation::Store) =>
            {
                "LLVM cannot compile it in region memory"
            }
            _ if !matches!(bits, 8 | 16 | 32 | 64) => {
                "only values of 8, 16, 32 and 64 bits can be atomic"
            }
            _ if atomic.alignment * 8 < bits.into() => "its address is not aligned to its size",
            _ => return None,
        })
    }

    fn plan_rmw(&self, kind: RmwKind, atomic: &AtomicAccess) -> AtomicPlan {
        use RmwKind::*;
        let negated = |add: AtomicPlan| match add.strategy {
            AtomicStrategy::RetryLoop => add,
            _ => plan(AtomicStrategy::NegatedAdd, "only the addition is an instruction here"),
        };
        let is_in_buffer = atomic.space == AddressSpace::BufferFatPointer;
        match kind {
            Xchg if is_in_buffer && !matches!(atomic.ty, AtomicType::Int(_) | AtomicType::F32) => {
                NOT_IN_A_BUFFER
            }
            UIncWrap | UDecWrap if is_in_buffer => NOT_IN_A_BUFFER,
            // These two, and compare-and-swap, are all that PCI Express carries.
            Xchg | Add => NATIVE,
            Nand | FMaximum | FMinimum => NO_INSTRUCTION,
            USubCond | USubSat => self.plan_clamped_sub(kind, atomic),
            FAdd => self.plan_float_add(atomic),
            FSub => negated(self.plan_float_add(atomic)),
            FMax | FMin => self.plan_float_extreme(atomic),
            _ if self.integer_instruction_reaches(atomic) => NATIVE,
            Sub => negated(NATIVE),
            _ => MAY_BE_FINE_GRAINED,
        }
    }

    fn plan_clamped_sub(&self, kind: RmwKind, atomic: &AtomicAccess) -> AtomicPlan {
        let is_on_chip = matches!(atomic.space, AddressSpace::Lds | AddressSpace::Region);
        let saturates = kind == RmwKind::USubSat;
        let exists = self.generation() >= Generation::Gfx12
            || (saturates && !is_on_chip && self.has(Features::SUB_SAT_GLOBAL));
        if atomic.ty.bits() != 32 || !exists {
            NO_INSTRUCTION
        } else if !self.integer_instruction_reaches(atomic) {
            MAY_BE_FINE_GRAINED
        } else if saturates && atomic.space == AddressSpace::Flat {
            NO_FLAT_INSTRUCTION
        } else {
            NATIVE
        }
    }

    /// Whether atomic instructions of this scope work on fine-grained memory anywhere.
    fn scope_reaches_all_memory(&self, scope: Scope) -> bool {
        self.has(Features::EMULATED_SYSTEM_ATOMICS)
            || (scope < Scope::System && self.has(Features::FINE_GRAINED_ATOMICS))
    }

    fn integer_instruction_reaches(&self, atomic: &AtomicAccess) -> bool {
        let may_leave_chip = matches!(
            atomic.space,
            AddressSpace::Flat | AddressSpace::Global | AddressSpace::BufferFatPointer
        );
        !may_leave_chip
            || atomic.hints.no_remote
            || atomic.hints.no_fine_grained
            || self.scope_reaches_all_memory(atomic.scope)
    }

    /// Before gfx942, float instructions fail even on fine-grained memory of the same GPU.
    fn float_instruction_reaches(&self, atomic: &AtomicAccess) -> bool {
        atomic.hints.no_fine_grained
            || self.scope_reaches_all_memory(atomic.scope)
            || (atomic.hints.no_remote && self.has(Features::FINE_GRAINED_ATOMICS))
    }

    fn plan_float_add(&self, atomic: &AtomicAccess) -> AtomicPlan {
        use {AddressSpace::*, AtomicType::*};
        let (needed, if_unused) = match (atomic.ty, atomic.space) {
            (F32, Lds) if !self.is_generic() => return NATIVE,
            (F32, Lds) => return NO_INSTRUCTION,
            (F64, Lds) => (Features::FADD_F64_LDS, None),
            (V2F16 | V2BF16, Lds) => (Features::FADD_PACKED_LDS, None),
            (F32, _) => (Features::FADD_F32, Some(Features::FADD_F32_UNUSED)),
            (F64, _) => (Features::FADD_F64, None),
            (V2F16 | V2BF16, Flat) => (Features::FADD_PACKED_FLAT, None),
            (V2F16, Global | BufferFatPointer) => {
                (Features::FADD_V2F16, Some(Features::FADD_V2F16_UNUSED))
            }
            (V2BF16, Global) => (Features::FADD_V2BF16_GLOBAL, None),
            (V2BF16, BufferFatPointer) => (Features::FADD_V2BF16_BUFFER, None),
            _ => return NO_INSTRUCTION,
        };
        let exists_if_unused = if_unused.is_some_and(|feature| self.has(feature));
        let loses_denormals = atomic.ty == F32
            && !self.has(Features::FADD_F32_DENORMALS)
            && !atomic.flushes_denormals
            && !atomic.hints.ignore_denormal_mode;
        if !self.has(needed) && !exists_if_unused {
            NO_INSTRUCTION
        } else if !self.has(needed) && atomic.result_is_used {
            plan(AtomicStrategy::RetryLoop, "the chip's instruction does not return the old value")
        } else if atomic.space != Lds && !self.float_instruction_reaches(atomic) {
            MAY_BE_FINE_GRAINED
        } else if loses_denormals {
            plan(
                AtomicStrategy::RetryLoop,
                "the instruction flushes denormals, which the function keeps",
            )
        } else if (atomic.ty, atomic.space) == (F32, Flat) && !self.has(Features::FADD_F32_FLAT) {
            NO_FLAT_INSTRUCTION
        } else {
            NATIVE
        }
    }

    fn plan_float_extreme(&self, atomic: &AtomicAccess) -> AtomicPlan {
        use {AddressSpace::*, AtomicType::*};
        let needed = match (atomic.ty, atomic.space) {
            (F32 | F64, Lds) => return NATIVE,
            (F32, Flat) => Features::FMIN_F32_FLAT,
            (F64, Flat) => Features::FMIN_F64_FLAT,
            (F32, Global | BufferFatPointer) => Features::FMIN_F32_GLOBAL,
            (F64, Global | BufferFatPointer) => Features::FMIN_F64_GLOBAL,
            _ => return NO_INSTRUCTION,
        };
        match (self.has(needed), self.float_instruction_reaches(atomic)) {
            (false, _) => NO_INSTRUCTION,
            (true, false) => MAY_BE_FINE_GRAINED,
            (true, true) => NATIVE,
        }
    }
}
