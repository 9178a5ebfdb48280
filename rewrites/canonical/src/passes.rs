//! The three passes.

use pliron::result::Result;
use wavefold_analysis::Uniformity;
use wavefold_pass::{FunctionScope, OptionInfo, Pass, PassInfo};
use wavefold_rewrite::{
    PatternSet, apply_once, eliminate_common_subexpressions, eliminate_dead_code,
};

use crate::{
    canonicalize::canonicalize,
    rules::{ReadUniform, canonical_patterns, patterns_from_facts},
};

const EXPLAIN: OptionInfo =
    OptionInfo::switch("explain", "Says why each rule missed each op that is left.");

/// This crate's passes. None is part of `default`.
pub const PASSES: &[PassInfo] = &[
    PassInfo::new(
        "canonicalize",
        "Folds constants, applies identities and simplifies control flow until nothing changes.",
        &[EXPLAIN],
        |given| Box::new(Canonicalize { explains: given.is_on(EXPLAIN.name) }),
    ),
    PassInfo::new("cse", "Replaces an op that repeats an earlier one.", &[], |_| Box::new(Cse)),
    PassInfo::new("dce", "Erases the ops, phis and blocks that nothing needs.", &[], |_| {
        Box::new(Dce)
    }),
];

struct Canonicalize {
    explains: bool,
}

impl Canonicalize {
    fn voiced<'a>(&self, patterns: PatternSet<'a>) -> PatternSet<'a> {
        if self.explains { patterns } else { patterns.quiet() }
    }

    fn read_uniform_values(&self, scope: &mut FunctionScope) -> bool {
        let candidates = scope.function.ops_among(scope.ctx, ReadUniform::ROOTS);
        if !candidates.into_iter().any(|op| ReadUniform::is_read(scope.ctx, op)) {
            return false;
        }
        let uniformity = scope.analysis::<Uniformity>();
        let patterns = self.voiced(PatternSet::new().with(ReadUniform(&uniformity))).one_sweep();
        apply_once(scope.ctx, scope.function.0, &patterns, scope.remarks)
    }
}

impl Pass for Canonicalize {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.optnone {
            return Ok(false);
        }
        let patterns = self.voiced(canonical_patterns().and(patterns_from_facts(scope.facts)));
        let mut changed = false;
        loop {
            changed |= canonicalize(scope.ctx, scope.function.0, &patterns, scope.remarks);
            if changed {
                scope.analyses.clear();
            }
            if !self.read_uniform_values(scope) {
                return Ok(changed);
            }
            changed = true;
        }
    }
}

struct Cse;

impl Pass for Cse {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        Ok(!scope.facts.optnone
            && eliminate_common_subexpressions(scope.ctx, scope.function.0, scope.remarks))
    }
}

struct Dce;

impl Pass for Dce {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        Ok(!scope.facts.optnone && eliminate_dead_code(scope.ctx, scope.function.0, scope.remarks))
    }
}
