//! Each kernel's LDS as plain data.

use std::fmt;

/// The LDS of every kernel in a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LdsReport {
    /// The kernels and graphics entry points, in the module's order.
    pub kernels: Vec<KernelReport>,
}

/// One kernel's LDS. All sizes and offsets are in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "report", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KernelReport {
    /// The kernel's symbol.
    pub name: String,
    /// The chip that it is compiled for.
    pub chip: String,
    /// What it takes before any dynamic LDS is added at launch.
    pub size: u64,
    /// The part of `size` that holds nothing.
    pub padding: u64,
    /// The part of `size`, from offset 0, that was laid out before this run.
    pub reserved: u64,
    /// The part of `size` in which `privatize-atomics` gathers global atomics.
    #[cfg_attr(feature = "report", serde(skip_serializing_if = "Option::is_none"))]
    pub per_workgroup: Option<u64>,
    /// `size`, rounded up to the chip's allocation granule.
    pub allocated: u64,
    /// The most that the chip gives a workgroup.
    pub limit: u64,
    /// The largest workgroup that the kernel may be launched with, in lanes.
    pub group_size: u32,
    /// How many such workgroups fit on a compute unit, if registers and dynamic LDS allow.
    pub workgroups_per_cu: u32,
    /// Its row in the tables of addresses, if its helpers need one.
    pub kernel_id: Option<u32>,
    /// The variables of known size, from the lowest offset up.
    pub variables: Vec<VariableReport>,
    /// The variables that are sized at launch. They all start at `size`.
    pub dynamic: Vec<VariableReport>,
    /// The named barriers, which take no bytes.
    pub barriers: Vec<BarrierReport>,
}

/// A variable in one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "report", derive(serde::Serialize))]
#[non_exhaustive]
pub struct VariableReport {
    /// The variable's symbol.
    pub name: String,
    /// Its address.
    pub offset: u64,
    /// Its size; 0 for dynamic LDS.
    pub size: u64,
    /// The alignment that it was declared with.
    pub align: u64,
    /// The unused bytes just below it.
    pub padding_before: u64,
    /// How code finds it.
    pub addressing: Addressing,
    /// How the kernel gets to it; `None` if it is only here as part of the module's block.
    pub path: Option<CallPath>,
}

/// A named barrier, or an array of them, in one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "report", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BarrierReport {
    /// The variable's symbol.
    pub name: String,
    /// Its first number.
    pub number: u64,
    /// How many numbers it takes.
    pub count: u64,
    /// How the kernel gets to it.
    pub path: Option<CallPath>,
}

/// How code finds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "report", derive(serde::Serialize))]
#[cfg_attr(feature = "report", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Addressing {
    /// By a constant that holds for this kernel alone.
    Kernel,
    /// By a constant that holds for every kernel whose helpers use it.
    Fixed,
    /// By a constant within the module's block.
    Module,
    /// Helpers load its address from a table, by the kernel's id.
    Table,
}

impl fmt::Display for Addressing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Kernel => "kernel",
            Self::Fixed => "fixed",
            Self::Module => "module",
            Self::Table => "table",
        })
    }
}

/// The shortest way from a kernel to code that names a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "report", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CallPath {
    /// The symbols on the way, starting with the kernel. `None` is a call with unknown targets.
    pub steps: Vec<Option<String>>,
    /// How many steps are left out of the middle of `steps`, to keep a long path short.
    pub omitted: usize,
}

impl fmt::Display for CallPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, step) in self.steps.iter().enumerate() {
            if index > 0 {
                f.write_str(" -> ")?;
            }
            if self.omitted > 0 && index == self.steps.len() / 2 {
                write!(f, "({} more) -> ", self.omitted)?;
            }
            match step {
                Some(name) => write!(f, "@{}", OneLine(name))?,
                None => f.write_str("(indirect call)")?,
            }
        }
        Ok(())
    }
}

/// Why a variable is in a kernel's frame.
pub(crate) fn reason(path: Option<&CallPath>) -> String {
    path.map_or_else(|| "not reached; part of the module's block".into(), ToString::to_string)
}

/// Shows a name with its control characters escaped, so that it cannot pass for other output.
pub(crate) struct OneLine<'a>(pub &'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|it| match it.is_control() {
            true => write!(f, "{}", it.escape_default()),
            false => write!(f, "{it}"),
        })
    }
}
