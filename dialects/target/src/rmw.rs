//! The vocabulary of atomics: operations, scopes and hints.

/// What an atomic read-modify-write stores, given the `old` contents and its operand `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RmwKind {
    /// `value`
    Xchg,
    /// `old + value`
    Add,
    /// `old - value`
    Sub,
    /// `old & value`
    And,
    /// `!(old & value)`
    Nand,
    /// `old | value`
    Or,
    /// `old ^ value`
    Xor,
    /// The signed maximum.
    Max,
    /// The signed minimum.
    Min,
    /// The unsigned maximum.
    UMax,
    /// The unsigned minimum.
    UMin,
    /// `old + value` in floating point.
    FAdd,
    /// `old - value` in floating point.
    FSub,
    /// The maximum, preferring a number to a NaN.
    FMax,
    /// The minimum, preferring a number to a NaN.
    FMin,
    /// The maximum, or NaN if either is.
    FMaximum,
    /// The minimum, or NaN if either is.
    FMinimum,
    /// `if old >= value { 0 } else { old + 1 }`
    UIncWrap,
    /// `if old == 0 || old > value { value } else { old - 1 }`
    UDecWrap,
    /// `if old >= value { old - value } else { old }`
    USubCond,
    /// `if old >= value { old - value } else { 0 }`
    USubSat,
}

impl RmwKind {
    /// Every kind, in LLVM's order.
    pub const ALL: [Self; 21] = [
        Self::Xchg,
        Self::Add,
        Self::Sub,
        Self::And,
        Self::Nand,
        Self::Or,
        Self::Xor,
        Self::Max,
        Self::Min,
        Self::UMax,
        Self::UMin,
        Self::FAdd,
        Self::FSub,
        Self::FMax,
        Self::FMin,
        Self::FMaximum,
        Self::FMinimum,
        Self::UIncWrap,
        Self::UDecWrap,
        Self::USubCond,
        Self::USubSat,
    ];

    /// LLVM's spelling, such as `uinc_wrap`.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Xchg => "xchg",
            Self::Add => "add",
            Self::Sub => "sub",
            Self::And => "and",
            Self::Nand => "nand",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::Max => "max",
            Self::Min => "min",
            Self::UMax => "umax",
            Self::UMin => "umin",
            Self::FAdd => "fadd",
            Self::FSub => "fsub",
            Self::FMax => "fmax",
            Self::FMin => "fmin",
            Self::FMaximum => "fmaximum",
            Self::FMinimum => "fminimum",
            Self::UIncWrap => "uinc_wrap",
            Self::UDecWrap => "udec_wrap",
            Self::USubCond => "usub_cond",
            Self::USubSat => "usub_sat",
        }
    }

    /// The kind that LLVM spells `keyword`.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.keyword() == keyword)
    }

    /// Whether the operation is floating-point arithmetic. An exchange is not, whatever it moves.
    pub const fn is_float(self) -> bool {
        matches!(
            self,
            Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum
        )
    }
}

/// The threads for which an operation is atomic, from narrow to wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// One lane.
    SingleThread,
    /// One wave.
    Wavefront,
    /// One workgroup.
    Workgroup,
    /// One cluster of workgroups.
    Cluster,
    /// One GPU.
    Agent,
    /// Every GPU and the host.
    System,
}

impl Scope {
    /// The scope that `syncscope("name")` means. The `one-as` forms give their plain scope.
    pub fn of_name(name: &str) -> Option<Self> {
        Some(match name {
            "" | "one-as" => Self::System,
            "agent" | "agent-one-as" => Self::Agent,
            "cluster" | "cluster-one-as" => Self::Cluster,
            "workgroup" | "workgroup-one-as" => Self::Workgroup,
            "wavefront" | "wavefront-one-as" => Self::Wavefront,
            "singlethread" | "singlethread-one-as" => Self::SingleThread,
            _ => return None,
        })
    }

    /// The name in `syncscope("name")`, which is empty for [`Scope::System`].
    pub const fn name(self) -> &'static str {
        match self {
            Self::SingleThread => "singlethread",
            Self::Wavefront => "wavefront",
            Self::Workgroup => "workgroup",
            Self::Cluster => "cluster",
            Self::Agent => "agent",
            Self::System => "",
        }
    }
}

/// What a front end promises about the memory that an atomic touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryHints {
    /// `!amdgpu.no.fine.grained.memory`: it is not kept coherent with the host while a kernel runs.
    pub no_fine_grained: bool,
    /// `!amdgpu.no.remote.memory`: it is on this GPU.
    pub no_remote: bool,
    /// `!amdgpu.ignore.denormal.mode`: denormals may be flushed whatever the function's mode.
    pub ignore_denormal_mode: bool,
}
