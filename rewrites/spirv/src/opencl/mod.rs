//! Calls of OpenCL C's built-in functions, as clang emits them.
//!
//! A call that is not recognised here stays a call, of an imported function.

mod atomics;
mod candidate;
mod conversions;
mod groups;
mod images;
mod imports;
mod mangling;
mod math;
mod memory;
mod raise;
mod work_items;

pub(crate) use imports::check_import;
pub use raise::PASSES;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet};
use wavefold_spirv_dialect::{BuildSpirv, Platform};

use self::{
    candidate::{Build, Candidate, Site},
    mangling::Builtin,
};
use crate::benefit::EXPAND;

pub(crate) fn patterns<'a>(platform: &'a Platform) -> PatternSet<'a> {
    PatternSet::new().with(atomics::RaiseAtomic(platform.module)).with(SelectBuiltin(platform))
}

struct SelectBuiltin<'a>(&'a Platform<'a>);

impl Pattern for SelectBuiltin<'_> {
    const NAME: &'static str = "select-builtin";
    type Root = Call;
    type Plan = Build;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Build> {
        let candidate =
            Candidate { ctx, call, builtin: Builtin::called(ctx, self.0.module, call)? };
        let families = [
            work_items::lowering,
            images::lowering,
            math::lowering,
            conversions::lowering,
            memory::lowering,
            groups::lowering,
        ];
        families.iter().find_map(|lowering| lowering(&candidate)).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, build: Build) {
        let (ty, arguments) = (call.op.result_type(b.ctx), call.arguments(b.ctx));
        let result = build(b, &Site { platform: self.0, ty, arguments });
        b.finish(call.op, result);
    }
}
