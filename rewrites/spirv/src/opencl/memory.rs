//! Vector loads and stores, copies by a workgroup, address space tests and `printf`.

use spirv::{FPRoundingMode, Scope, StorageClass};
use wavefold_dialects::prelude::*;
use wavefold_spirv_dialect::{BuildSpirv, Core, OpenCl, Operand, operands};

use super::{
    candidate::{Build, Candidate},
    conversions::split_rounding,
    images::target_type,
};

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    let (name, rounding) = split_rounding(call.builtin.name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "vload" => call.lower(&["_ip"], |b, site| {
            let (ty, x) = (site.ty, &site.arguments);
            let (pointer, length) =
                (site.platform.view(b, x[1], ty.scalar(b.ctx)), ty.shape(b.ctx).1);
            Some(b.emit(OpenCl::vloadn, ty, operands![x[0], pointer, length.unwrap_or(1)]))
        }),
        "vstore" => call.lower(&["__ip"], |b, site| {
            let x = &site.arguments;
            let pointer = site.platform.view(b, x[2], x[0].get_type(b.ctx).scalar(b.ctx));
            Some(b.emit(OpenCl::vstoren, site.ty, [x[0], x[1], pointer]))
        }),
        "vload_half" => load_halves(call, false),
        "vloada_half" => load_halves(call, true),
        "vstore_half" => store_halves(call, false, rounding),
        "vstorea_half" => store_halves(call, true, rounding),
        "prefetch" => call.lower(&["_pi"], |_, _| None),
        "async_work_group_copy" => copy_together(call, "_ppi_"),
        "async_work_group_strided_copy" => copy_together(call, "_ppii_"),
        "wait_group_events" => call.lower(&["_ip"], |b, site| {
            let event = target_type(b.ctx, "spirv.Event", None);
            let (count, events) =
                (site.arguments[0], site.platform.view(b, site.arguments[1], event));
            b.perform(Core::GroupWaitEvents, operands![Scope::Workgroup, count, events]);
            None
        }),
        "__to_global" => narrow(call, StorageClass::CrossWorkgroup),
        "__to_local" => narrow(call, StorageClass::Workgroup),
        "__to_private" => narrow(call, StorageClass::Function),
        "printf" => {
            const CONSTANT_SPACE: u32 = 2;
            let format = call.call.arguments(call.ctx).first()?.get_type(call.ctx);
            format.address_space(call.ctx).filter(|space| *space == CONSTANT_SPACE)?;
            let rest = "_".repeat(call.call.argument_range(call.ctx).len().checked_sub(1)?);
            call.lower(&[&format!("ip{rest}")], |b, site| {
                Some(b.emit(OpenCl::printf, site.ty, &site.arguments))
            })
        }
        _ => None,
    }
}

fn load_halves(call: &Candidate, is_aligned: bool) -> Option<Build> {
    call.lower(&["fip"], move |b, site| {
        let (ty, offset) = (site.ty, site.arguments[0]);
        let halves = site.platform.view(b, site.arguments[1], ty::float(b.ctx, FloatKind::Half));
        Some(match ty.shape(b.ctx).1 {
            None => b.emit(OpenCl::vload_half, ty, [offset, halves]),
            Some(n) if is_aligned => b.emit(OpenCl::vloada_halfn, ty, operands![offset, halves, n]),
            Some(n) => b.emit(OpenCl::vload_halfn, ty, operands![offset, halves, n]),
        })
    })
}

fn store_halves(
    call: &Candidate,
    is_aligned: bool,
    rounding: Option<FPRoundingMode>,
) -> Option<Build> {
    call.lower(&["_fip"], move |b, site| {
        let (value, offset) = (site.arguments[0], site.arguments[1]);
        let halves = site.platform.view(b, site.arguments[2], ty::float(b.ctx, FloatKind::Half));
        let (plain, rounded) = match value.get_type(b.ctx).shape(b.ctx).1 {
            None => (OpenCl::vstore_half, OpenCl::vstore_half_r),
            Some(_) if is_aligned => (OpenCl::vstorea_halfn, OpenCl::vstorea_halfn_r),
            Some(_) => (OpenCl::vstore_halfn, OpenCl::vstore_halfn_r),
        };
        let operands =
            operands![value, offset, halves].into_iter().chain(rounding.map(Operand::from));
        Some(b.emit(if rounding.is_some() { rounded } else { plain }, site.ty, operands))
    })
}

fn copy_together(call: &Candidate, signature: &str) -> Option<Build> {
    let element = call.builtin.first.filter(|_| call.gives_opaque_type())?.llvm_type(call.ctx);
    call.lower(&[signature], move |b, site| {
        let x = &site.arguments;
        let [to, from] = [x[0], x[1]].map(|pointer| site.platform.view(b, pointer, element));
        let stride = if x.len() == 5 { x[3] } else { b.int(x[2].get_type(b.ctx), 1) };
        let operands = operands![Scope::Workgroup, to, from, x[2], stride, x[x.len() - 1]];
        Some(b.emit(Core::GroupAsyncCopy, site.ty, operands))
    })
}

fn narrow(call: &Candidate, class: StorageClass) -> Option<Build> {
    call.lower(&["pp"], move |b, site| {
        let narrowed = site.platform.narrow_or_null(b, site.arguments[0], class);
        Some(b.retype(narrowed, site.ty))
    })
}
