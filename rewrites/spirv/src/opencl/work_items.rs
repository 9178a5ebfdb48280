//! Work-item functions, barriers and fences.

use spirv::{BuiltIn, MemorySemantics, Scope};
use wavefold_dialects::prelude::*;
use wavefold_spirv_dialect::{BuildSpirv, Core, operands};

use super::{
    atomics,
    candidate::{Build, Candidate},
};
use crate::select::{scope, semantics};

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    match call.builtin.name {
        "get_global_id" => by_dimension(call, BuiltIn::GlobalInvocationId, 0),
        "get_local_id" => by_dimension(call, BuiltIn::LocalInvocationId, 0),
        "get_group_id" => by_dimension(call, BuiltIn::WorkgroupId, 0),
        "get_global_offset" => by_dimension(call, BuiltIn::GlobalOffset, 0),
        "get_global_size" => by_dimension(call, BuiltIn::GlobalSize, 1),
        "get_local_size" => by_dimension(call, BuiltIn::WorkgroupSize, 1),
        "get_enqueued_local_size" => by_dimension(call, BuiltIn::EnqueuedWorkgroupSize, 1),
        "get_num_groups" => by_dimension(call, BuiltIn::NumWorkgroups, 1),
        "get_work_dim" => whole(call, BuiltIn::WorkDim),
        "get_global_linear_id" => whole(call, BuiltIn::GlobalLinearId),
        "get_local_linear_id" => whole(call, BuiltIn::LocalInvocationIndex),
        "get_sub_group_size" => whole(call, BuiltIn::SubgroupSize),
        "get_max_sub_group_size" => whole(call, BuiltIn::SubgroupMaxSize),
        "get_num_sub_groups" => whole(call, BuiltIn::NumSubgroups),
        "get_enqueued_num_sub_groups" => whole(call, BuiltIn::NumEnqueuedSubgroups),
        "get_sub_group_id" => whole(call, BuiltIn::SubgroupId),
        "get_sub_group_local_id" => whole(call, BuiltIn::SubgroupLocalInvocationId),
        "get_sub_group_eq_mask" => whole(call, BuiltIn::SubgroupEqMask),
        "get_sub_group_ge_mask" => whole(call, BuiltIn::SubgroupGeMask),
        "get_sub_group_gt_mask" => whole(call, BuiltIn::SubgroupGtMask),
        "get_sub_group_le_mask" => whole(call, BuiltIn::SubgroupLeMask),
        "get_sub_group_lt_mask" => whole(call, BuiltIn::SubgroupLtMask),
        "barrier" | "work_group_barrier" => barrier(call, Scope::Workgroup),
        "sub_group_barrier" => barrier(call, Scope::Subgroup),
        "mem_fence" => fence(call, Ordering::AcqRel),
        "read_mem_fence" => fence(call, Ordering::Acquire),
        "write_mem_fence" => fence(call, Ordering::Release),
        "atomic_work_item_fence" => call.lower(&["_iii"], |b, site| {
            let (x, ctx) = (&site.arguments, &*b.ctx);
            let order = semantics(atomics::ordering(ctx, x[1])) | fenced_memory(ctx, x[0]);
            let scope = memory_scope(ctx, x[2]);
            b.perform(Core::MemoryBarrier, operands![scope, order]);
            None
        }),
        _ => None,
    }
}

/// OpenCL fixes the type of each variable, whatever the function returns.
fn whole(call: &Candidate, built_in: BuiltIn) -> Option<Build> {
    let word = ty::int(call.ctx, 32);
    let is_mask = (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&built_in);
    let length = call.call.op.result_type(call.ctx).shape(call.ctx).1;
    let build = call.lower(&["i"], move |b, site| {
        let ty = match built_in {
            BuiltIn::GlobalLinearId | BuiltIn::LocalInvocationIndex => {
                site.platform.size_type(b.ctx)
            }
            _ => site.ty.with_scalar(b.ctx, word),
        };
        let value = b.built_in(built_in, ty);
        Some(b.resize(value, site.ty))
    });
    build.filter(|_| length == is_mask.then_some(4))
}

/// A dimension past the third gives `beyond`.
fn by_dimension(call: &Candidate, built_in: BuiltIn, beyond: i128) -> Option<Build> {
    call.lower(&["ii"], move |b, site| {
        let (dimension, size) = (site.arguments[0], site.platform.size_type(b.ctx));
        let all = b.built_in(built_in, ty::vector(b.ctx, size, 3));
        let value = match dimension.as_uint(b.ctx) {
            Some(dimension @ 0..3) => b.extract_element(all, dimension as u32),
            _ => (0..3).fold(b.int(size, beyond), |otherwise, index| {
                let is_asked = b.icmp_const(ICmp::EQ, dimension, index.into());
                let element = b.extract_element(all, index);
                b.select(is_asked, element, otherwise)
            }),
        };
        Some(b.resize(value, site.ty))
    })
}

/// The memory that `cl_mem_fence_flags` name. Flags that are not constant name all of it.
fn fenced_memory(ctx: &Context, flags: Value) -> MemorySemantics {
    let flags = flags.as_uint(ctx).unwrap_or(u128::MAX);
    let kinds = [
        MemorySemantics::WORKGROUP_MEMORY,
        MemorySemantics::CROSS_WORKGROUP_MEMORY,
        MemorySemantics::IMAGE_MEMORY,
    ];
    (0..).zip(kinds).filter(|(bit, _)| flags >> bit & 1 == 1).map(|(_, kind)| kind).collect()
}

fn memory_scope(ctx: &Context, argument: Value) -> Scope {
    scope(atomics::syncscope(ctx, argument)).expect("each of OpenCL's scopes is one of SPIR-V's")
}

fn barrier(call: &Candidate, execution: Scope) -> Option<Build> {
    call.lower(&["_i", "_ii"], move |b, site| {
        let memory = fenced_memory(b.ctx, site.arguments[0]);
        let order = if memory.is_empty() { memory } else { memory | semantics(Ordering::SeqCst) };
        let scope = site.arguments.get(1).map_or(execution, |scope| memory_scope(b.ctx, *scope));
        b.perform(Core::ControlBarrier, operands![execution, scope, order]);
        None
    })
}

fn fence(call: &Candidate, ordering: Ordering) -> Option<Build> {
    call.lower(&["_i"], move |b, site| {
        let order = semantics(ordering) | fenced_memory(b.ctx, site.arguments[0]);
        b.perform(Core::MemoryBarrier, operands![Scope::Workgroup, order]);
        None
    })
}
