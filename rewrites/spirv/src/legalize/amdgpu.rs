//! AMD's intrinsics that mean something on any target, where `raise` has left them as calls.

use spirv::BuiltIn;
use wavefold_dialects::{
    gpu::{Barrier, Id},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, scalar_bits};

use crate::intrinsic::Recipe;

/// `name` follows `llvm.amdgcn.`.
pub(super) fn recipe(name: &str) -> Option<Recipe> {
    Some(match name {
        "workitem.id.x" => ("w", |b, _, _| b.id(Id::WorkItemX)),
        "workitem.id.y" => ("w", |b, _, _| b.id(Id::WorkItemY)),
        "workitem.id.z" => ("w", |b, _, _| b.id(Id::WorkItemZ)),
        "workgroup.id.x" => ("w", |b, _, _| b.id(Id::WorkgroupX)),
        "workgroup.id.y" => ("w", |b, _, _| b.id(Id::WorkgroupY)),
        "workgroup.id.z" => ("w", |b, _, _| b.id(Id::WorkgroupZ)),
        "wavefrontsize" => ("w", |b, _, _| b.id(Id::WaveSize)),
        "s.barrier" => ("_", |b, ty, _| barrier(b, ty, Barrier::Workgroup)),
        "wave.barrier" => ("_", |b, ty, _| barrier(b, ty, Barrier::Wave)),
        "ballot" => ("ic", |b, ty, x| b.ballot(x[0], scalar_bits(b.ctx, ty))),
        "readfirstlane" => ("T_", |b, _, x| b.read_first_lane(x[0])),
        "readlane" => ("T_w", |b, _, x| b.read_lane(x[0], x[1])),
        "mbcnt.lo" => ("www", |b, ty, x| count_lower_lanes(b, ty, x, 0)),
        "mbcnt.hi" => ("www", |b, ty, x| count_lower_lanes(b, ty, x, 1)),
        _ => return None,
    })
}

fn barrier(b: &mut Builder, void: TypeHandle, barrier: Barrier) -> Value {
    b.barrier(barrier);
    b.poison(void)
}

/// Adds the number of lanes below this one that are set in one word of a mask.
fn count_lower_lanes(b: &mut Builder, ty: TypeHandle, x: &[Value], word: u32) -> Value {
    let lower = b.built_in(BuiltIn::SubgroupLtMask, ty::vector(b.ctx, ty, 4));
    let lower = b.extract_element(lower, word);
    let counted = b.and(x[0], lower);
    let count = b.overloaded("llvm.ctpop", ty, &[counted]);
    b.add(count, x[1])
}
