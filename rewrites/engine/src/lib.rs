//! Patterns, short rules and their drivers, for any pliron dialect.
//!
//! A [`Pattern`] decides in `check`, which cannot change the IR, and acts in `rewrite`, which
//! cannot decline. A [`rule`] does the same in a few lines, with a [`Matcher`]. A [`PatternSet`] is
//! a plain value that one of three drivers applies:
//!
//! | Driver | Use it when |
//! |---|---|
//! | [`apply_once`] | checks read an analysis that rewrites would outdate |
//! | [`apply_greedily`] | one rewrite enables the next; it also folds, and erases what died |
//! | [`convert`] | some ops or types must go, and a leftover is an error |
//!
//! Each driver writes what fired, and why the rest did not, into [`Remarks`].

mod clean_up;
mod conversion;
mod greedy;
mod index;
mod limit;
mod matcher;
mod miss;
mod offered;
mod once;
mod pattern;
mod pipeline;
mod remark;
mod remarks;
mod replacement;
mod rule;
mod search;
mod set;
mod worklist;

pub use clean_up::{
    cse::{eliminate_common_subexpressions, share_convergent_ops},
    dce::{eliminate_dead_code, erase_unreachable_blocks},
    fold::{FoldInterface, Folded, constant_of, fold_with},
    uses::{erase_if_dead, forget_debug_uses_beyond},
};
pub use conversion::{
    casts::CastOp,
    convert,
    leftovers::ConversionError,
    legality::{Legality, Mode},
    retype::original_type,
    types::TypeConverter,
};
pub use greedy::{Fixpoint, Greedy, apply_greedily};
pub use limit::Limit;
pub use matcher::{Matcher, Shape};
pub use miss::{Match, Miss};
pub use offered::{CanonicalInterface, offered_patterns};
pub use once::apply_once;
pub use pattern::{AnyOp, Pattern};
pub use pipeline::{PassSpec, PipelineError, parse_pipeline};
pub use remark::{Outcome, Remark};
pub use remarks::Remarks;
pub use replacement::Replacement;
pub use rule::{Rule, rule};
pub use set::{AnyDriver, CleanUp, OneSweep, PatternSet, SetKind};
pub use wavefold_dialects::{
    ATTR_KEY_DEBUG_LOCATION, Builder, Root, install_memos, nested_ops, nested_ops_by_type, op_type,
};

/// The matchers that suit any dialect.
pub mod matchers {
    pub use crate::matcher::{any, one_use, op, op_among};
}
