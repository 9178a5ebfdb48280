//! Facts about AMD GPUs, as tables and pure functions.
//!
//! A [`Target`] is a chip with its features, wave size and operating system. It holds no IR, so
//! a front end can ask it questions before it emits anything.
//!
//! ```
//! use wavefold_target::{Dpp, Target};
//!
//! let target = Target::new("gfx1100")?.with_features("+wavefrontsize64")?;
//! assert_eq!(target.wave_size(), 64);
//! assert!(!target.supports_dpp(Dpp::RowBcast15));
//! # Ok::<(), wavefold_target::TargetError>(())
//! ```

mod access;
mod addressing;
mod atomic;
mod atomic_rules;
mod cast;
mod chips;
mod describe;
mod dpp;
mod features;
mod lds;
mod os;
mod remedy;
mod rmw;
mod space;
mod target;
mod triple;

pub use access::{Access, AccessSpeed, Piece, alignment_after};
pub use addressing::{ARGUMENT_SEGMENT_ALIGNMENT, AddressingMode, SymbolAddressing};
pub use atomic::{AtomicAccess, AtomicOperation, AtomicPlan, AtomicStrategy, AtomicType};
pub use cast::{ApertureSource, CastKind};
pub use chips::Generation;
pub use dpp::Dpp;
pub use os::Os;
pub use remedy::Remedy;
pub use rmw::{MemoryHints, RmwKind, Scope};
pub use space::AddressSpace;
pub use target::{Target, TargetError};
pub use triple::{AMDGPU_DATA_LAYOUT, AmdgpuTriple, default_data_layout};
