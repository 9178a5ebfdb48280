//! Vector loads and stores, copies by a workgroup, address space tests and `printf`.

use pliron_spirv::{
    ext::cl,
    ops::{GroupAsyncCopyOp, GroupWaitEventsOp},
    spirv::{FPRoundingMode, Scope, StorageClass},
};
use wavefold_dialects::prelude::*;

use super::{Build, Candidate, conversions::split_rounding, images::target_type};
use crate::{build::BuildSpirv, select::narrow_or_null};

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    let (name, rounding) = split_rounding(call.builtin.name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "vload" => call.lower(&["_ip"], |b, site| {
            let (ty, x) = (site.ty, &site.arguments);
            let (pointer, length) =
                (site.platform.view(b, x[1], ty.scalar(b.ctx)), ty.shape(b.ctx).1);
            Some(b.make_value(|ctx| cl::VloadnOp::new(ctx, ty, x[0], pointer, length.unwrap_or(1))))
        }),
        "vstore" => call.lower(&["__ip"], |b, site| {
            let x = &site.arguments;
            let pointer = site.platform.view(b, x[2], x[0].get_type(b.ctx).scalar(b.ctx));
            Some(b.emit::<cl::VstorenOp>(site.ty, &[x[0], x[1], pointer]))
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
            b.make(|ctx| GroupWaitEventsOp::new(ctx, Scope::Workgroup, count, events));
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
                let (format, values) = (site.arguments[0], site.arguments[1..].to_vec());
                Some(b.make_value(|ctx| cl::PrintfOp::new(ctx, site.ty, format, values)))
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
            None => b.emit::<cl::VloadHalfOp>(ty, &[offset, halves]),
            Some(n) if is_aligned => {
                b.make_value(|ctx| cl::VloadaHalfnOp::new(ctx, ty, offset, halves, n))
            }
            Some(n) => b.make_value(|ctx| cl::VloadHalfnOp::new(ctx, ty, offset, halves, n)),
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
        macro_rules! by {
            ($op:ty, $rounded:ty) => {
                match rounding {
                    Some(mode) => b.make_value(|ctx| {
                        <$rounded>::new(ctx, site.ty, value, offset, halves, mode)
                    }),
                    None => b.emit::<$op>(site.ty, &[value, offset, halves]),
                }
            };
        }
        Some(match value.get_type(b.ctx).shape(b.ctx).1 {
            None => by!(cl::VstoreHalfOp, cl::VstoreHalfROp),
            Some(_) if is_aligned => by!(cl::VstoreaHalfnOp, cl::VstoreaHalfnROp),
            Some(_) => by!(cl::VstoreHalfnOp, cl::VstoreHalfnROp),
        })
    })
}

fn copy_together(call: &Candidate, signature: &str) -> Option<Build> {
    let element = call.builtin.first.filter(|_| call.gives_opaque_type())?.llvm_type(call.ctx);
    call.lower(&[signature], move |b, site| {
        let x = &site.arguments;
        let [to, from] = [x[0], x[1]].map(|pointer| site.platform.view(b, pointer, element));
        let stride = if x.len() == 5 { x[3] } else { b.int(x[2].get_type(b.ctx), 1) };
        let (scope, event) = (Scope::Workgroup, x[x.len() - 1]);
        Some(b.make_value(|ctx| {
            GroupAsyncCopyOp::new(ctx, site.ty, scope, to, from, x[2], stride, event)
        }))
    })
}

fn narrow(call: &Candidate, class: StorageClass) -> Option<Build> {
    call.lower(&["pp"], move |b, site| {
        let narrowed = narrow_or_null(b, site.arguments[0], class);
        Some(b.retype(narrowed, site.ty))
    })
}
