//! The canonical rules, by topic.
//!
//! A replacement must *refine* its op: it may be more defined, never less. So a new op gets no flag
//! that the rule has not proved, and no value is used more often than before, since each use of
//! `undef` may differ. `tests/rules` executes every rule on integers and floats with no more ado.

mod arithmetic;
mod bits;
mod casts;
mod comparisons;
mod extremes;
mod floats;
mod lanes;
mod members;
mod selects;
mod words;

use wavefold_pass::{Denormals, Facts};
use wavefold_rewrite::PatternSet;

pub(crate) use lanes::ReadUniform;

/// The identities of LLVM's ops and of `gpu` ops that hold in any function.
pub fn canonical_patterns() -> PatternSet<'static> {
    thread_local! {
        static RULES: PatternSet<'static> = [
            arithmetic::rules(),
            bits::rules(),
            comparisons::rules(),
            extremes::rules(),
            selects::rules(),
            casts::rules(),
            members::rules(),
            floats::rules(),
            lanes::rules(),
        ]
        .into_iter()
        .flatten()
        .collect();
    }
    RULES.with(PatternSet::clone)
}

/// Those that hold by the facts of one function: its workgroup, its wave and its float mode.
pub fn patterns_from_facts(facts: &Facts) -> PatternSet<'static> {
    thread_local! {
        static IEEE: PatternSet<'static> = floats::ieee_rules().into_iter().collect();
    }
    let is_ieee = [facts.f32_denormals, facts.other_denormals] == [Denormals::Ieee; 2];
    let floats = (is_ieee && !facts.strictfp).then(|| IEEE.with(PatternSet::clone));
    floats.unwrap_or_default().with(lanes::fixed_id(facts))
}
