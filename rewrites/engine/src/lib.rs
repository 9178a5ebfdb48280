//! Patterns, pattern sets and their drivers, for any pliron dialect.
//!
//! A [`Pattern`] decides in `check`, which cannot change the IR, and acts in `rewrite`, which
//! cannot decline. A [`PatternSet`] is a plain value that one of three drivers applies:
//!
//! | Driver | Use it when |
//! |---|---|
//! | [`apply_once`] | checks read an analysis that rewrites would outdate |
//! | [`apply_greedily`] | one rewrite enables the next |
//! | [`convert`] | some ops must go, and a leftover is an error |
//!
//! Each driver writes what fired, and why the rest did not, into [`Remarks`].

mod conversion;
mod driver;
mod limit;
mod miss;
mod pattern;
mod pipeline;
mod remark;
mod remarks;
mod set;
mod worklist;

pub use conversion::{ConversionError, Legality, Mode, convert};
pub use driver::{Fixpoint, apply_greedily, apply_once};
pub use limit::Limit;
pub use miss::{Match, Miss};
pub use pattern::{AnyOp, Pattern};
pub use pipeline::{PassSpec, PipelineError, parse_pipeline};
pub use remark::{Outcome, Remark};
pub use remarks::Remarks;
pub use set::{AnyDriver, OneSweep, PatternSet, SetKind};
pub use wavefold_dialects::{
    ATTR_KEY_DEBUG_LOCATION, Builder, Root, nested_ops, nested_ops_by_type, op_type,
    remember_op_types,
};
