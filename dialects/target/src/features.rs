//! What sets chips apart, and the names that LLVM's `target-features` gives to it.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u64 {
        /// Runs waves of 32 lanes.
        const WAVE32 = 1 << 0;
        /// Runs waves of 64 lanes.
        const WAVE64 = 1 << 1;
        /// A workgroup stays on one compute unit instead of a pair.
        const CU_MODE = 1 << 2;
        /// Can replay an access after a page fault.
        const XNACK_SUPPORT = 1 << 3;
        /// Can check its SRAM for errors.
        const SRAMECC_SUPPORT = 1 << 4;
        /// The LDS and private apertures are in registers.
        const APERTURE_REGISTERS = 1 << 5;
        /// A flat pointer to private memory names its lane.
        const GLOBAL_SCRATCH = 1 << 6;
        /// Has the region memory.
        const GDS = 1 << 7;
        /// Groups workgroups into clusters.
        const CLUSTERS = 1 << 8;
        /// Private accesses use `scratch_*` instructions.
        const FLAT_SCRATCH = 1 << 9;
        /// Private accesses always do.
        const ARCHITECTED_SCRATCH = 1 << 10;
        /// Private memory is interleaved in 8 bytes.
        const PRIVATE_ELEMENT_8 = 1 << 11;
        /// Private memory is interleaved in 16 bytes.
        const PRIVATE_ELEMENT_16 = 1 << 12;
        /// 96- and 128-bit LDS instructions may be used.
        const DS128 = 1 << 13;
        /// The driver switches alignment checks off.
        const UNALIGNED_MODE = 1 << 14;
        /// Global accesses can be unaligned.
        const UNALIGNED_BUFFER = 1 << 15;
        /// LDS accesses can be unaligned.
        const UNALIGNED_LDS = 1 << 16;
        /// Private accesses can be unaligned.
        const UNALIGNED_SCRATCH = 1 << 17;
        /// An access may straddle a buffer's start.
        const RELAXED_BUFFER_BOUNDS = 1 << 18;
        /// Wide LDS accesses need natural alignment outside CU mode.
        const LDS_MISALIGNED_BUG = 1 << 19;
        /// Flat instructions ignore their offset.
        const FLAT_OFFSET_BUG = 1 << 20;
        /// Negative private offsets must be whole words.
        const NEGATIVE_SCRATCH_BUG = 1 << 21;
        /// Has 96-bit scalar loads.
        const SCALAR_LOAD_96 = 1 << 22;
        /// Scalar prefetches never fault.
        const SCALAR_PREFETCH = 1 << 23;
        /// Has vector prefetches.
        const VECTOR_PREFETCH = 1 << 24;
        /// Global f32 add that returns nothing.
        const FADD_F32_UNUSED = 1 << 25;
        /// Global f32 add.
        const FADD_F32 = 1 << 26;
        /// Flat f32 add.
        const FADD_F32_FLAT = 1 << 27;
        /// The f32 add keeps denormals.
        const FADD_F32_DENORMALS = 1 << 28;
        /// Global and flat f64 add.
        const FADD_F64 = 1 << 29;
        /// LDS f64 add.
        const FADD_F64_LDS = 1 << 30;
        /// Global packed f16 add that returns nothing.
        const FADD_V2F16_UNUSED = 1 << 31;
        /// Global packed f16 add.
        const FADD_V2F16 = 1 << 32;
        /// Global packed bf16 add.
        const FADD_V2BF16_GLOBAL = 1 << 33;
        /// Buffer packed bf16 add.
        const FADD_V2BF16_BUFFER = 1 << 34;
        /// Flat packed f16 and bf16 add.
        const FADD_PACKED_FLAT = 1 << 35;
        /// LDS packed f16 and bf16 add.
        const FADD_PACKED_LDS = 1 << 36;
        /// Global f32 minimum and maximum.
        const FMIN_F32_GLOBAL = 1 << 37;
        /// Flat f32 minimum and maximum.
        const FMIN_F32_FLAT = 1 << 38;
        /// Global f64 minimum and maximum.
        const FMIN_F64_GLOBAL = 1 << 39;
        /// Flat f64 minimum and maximum.
        const FMIN_F64_FLAT = 1 << 40;
        /// Global saturating subtraction.
        const SUB_SAT_GLOBAL = 1 << 41;
        /// Agent-scope atomics work on any memory.
        const FINE_GRAINED_ATOMICS = 1 << 42;
        /// System-scope atomics work on any memory.
        const EMULATED_SYSTEM_ATOMICS = 1 << 43;
    }
}

impl Features {
    /// The feature that LLVM calls `name`, if any of our answers depends on it.
    pub(crate) fn of_llvm_name(name: &str) -> Option<Self> {
        Some(match name {
            "cumode" => Self::CU_MODE,
            "aperture-regs" => Self::APERTURE_REGISTERS,
            "globally-addressable-scratch" => Self::GLOBAL_SCRATCH,
            "gds" => Self::GDS,
            "clusters" => Self::CLUSTERS,
            "enable-flat-scratch" => Self::FLAT_SCRATCH,
            "architected-flat-scratch" => Self::ARCHITECTED_SCRATCH,
            "max-private-element-size-8" => Self::PRIVATE_ELEMENT_8,
            "max-private-element-size-16" => Self::PRIVATE_ELEMENT_16,
            "enable-ds128" => Self::DS128,
            "unaligned-access-mode" => Self::UNALIGNED_MODE,
            "unaligned-buffer-access" => Self::UNALIGNED_BUFFER,
            "unaligned-ds-access" => Self::UNALIGNED_LDS,
            "unaligned-scratch-access" => Self::UNALIGNED_SCRATCH,
            "relaxed-buffer-oob-mode" => Self::RELAXED_BUFFER_BOUNDS,
            "lds-misaligned-bug" => Self::LDS_MISALIGNED_BUG,
            "flat-segment-offset-bug" => Self::FLAT_OFFSET_BUG,
            "negative-unaligned-scratch-offset-bug" => Self::NEGATIVE_SCRATCH_BUG,
            "scalar-dwordx3-loads" => Self::SCALAR_LOAD_96,
            "safe-smem-prefetch" => Self::SCALAR_PREFETCH,
            "vmem-pref-insts" => Self::VECTOR_PREFETCH,
            "atomic-fadd-no-rtn-insts" => Self::FADD_F32_UNUSED,
            "atomic-fadd-rtn-insts" => Self::FADD_F32,
            "flat-atomic-fadd-f32-inst" => Self::FADD_F32_FLAT,
            "memory-atomic-fadd-f32-denormal-support" => Self::FADD_F32_DENORMALS,
            "flat-buffer-global-fadd-f64-inst" => Self::FADD_F64,
            "atomic-buffer-global-pk-add-f16-no-rtn-insts" => Self::FADD_V2F16_UNUSED,
            "atomic-buffer-global-pk-add-f16-insts" => Self::FADD_V2F16,
            "atomic-global-pk-add-bf16-inst" => Self::FADD_V2BF16_GLOBAL,
            "atomic-buffer-pk-add-bf16-inst" => Self::FADD_V2BF16_BUFFER,
            "atomic-flat-pk-add-16-insts" => Self::FADD_PACKED_FLAT,
            "atomic-ds-pk-add-16-insts" => Self::FADD_PACKED_LDS,
            "atomic-fmin-fmax-global-f32" => Self::FMIN_F32_GLOBAL,
            "atomic-fmin-fmax-flat-f32" => Self::FMIN_F32_FLAT,
            "atomic-fmin-fmax-global-f64" => Self::FMIN_F64_GLOBAL,
            "atomic-fmin-fmax-flat-f64" => Self::FMIN_F64_FLAT,
            "agent-scope-fine-grained-remote-memory-atomics" => Self::FINE_GRAINED_ATOMICS,
            "emulated-system-scope-atomics" => Self::EMULATED_SYSTEM_ATOMICS,
            _ => return None,
        })
    }
}
