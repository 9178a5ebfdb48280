//! The one lowering that the DSL writes itself, and the pipeline around it.

use pliron::{builtin::ops::ModuleOp, result::Result};
use wavefold::{
    Lower, Settings,
    gpu::Combiner,
    pass::{FunctionScope, Pass, PassInfo, PassTable, Pipeline},
    patterns::raise_patterns,
    prelude::*,
    rewrite::{Builder, Match, Pattern, apply_greedily, require},
};

use crate::dialect::PrefixSumOp;

/// `tiny.prefix_sum`  =>  an inclusive `gpu.scan`.
struct LowerPrefixSum;

impl Pattern for LowerPrefixSum {
    const NAME: &'static str = "lower-prefix-sum";
    type Root = PrefixSumOp;
    type Plan = ();

    fn check(&self, ctx: &Context, sum: PrefixSumOp) -> Match<()> {
        require!(
            matches!(sum.get_operation().result_type(ctx).kind(ctx), TypeKind::Int(_)),
            "it sums integers only"
        );
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, sum: PrefixSumOp, (): ()) {
        let value = sum.get_operation().operand(b.ctx, 0);
        let (prefix, _total) = b.inclusive_scan(Combiner::Add, value);
        b.replace(sum.get_operation(), prefix);
    }
}

struct LowerTiny;

impl Pass for LowerTiny {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let patterns = raise_patterns(scope.facts).with(LowerPrefixSum);
        Ok(apply_greedily(scope.ctx, scope.function.0, &patterns, scope.remarks).rewrites > 0)
    }
}

pub const LOWER_TINY: PassInfo =
    PassInfo::new("lower-tiny", "Turns tiny ops into gpu ops.", &[], |_| Box::new(LowerTiny));

/// Lowers a module of the DSL to stock pliron-llvm.
pub fn lower(ctx: &mut Context, module: ModuleOp, settings: Settings) -> Result<()> {
    let table = PassTable::default().with(LOWER_TINY);
    let pipeline = Pipeline::parse_in(table, &format!("lower-tiny,{}", Lower::PIPELINE))
        .expect("these passes exist");
    Lower::with_pipeline(settings, pipeline).run_on(ctx, module)
}
