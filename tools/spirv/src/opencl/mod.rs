//! Calls of OpenCL C's built-in functions, as clang emits them.
//!
//! A call that is not recognised here stays a call, of an imported function.

mod atomics;
mod conversions;
mod groups;
mod images;
mod mangling;
mod math;
mod memory;
mod raise;
mod work_items;

pub(crate) use images::OpaqueType;
pub use raise::PASSES;
use wavefold_dialects::{Symbol, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, require};

use self::mangling::Builtin;
use crate::{build::BuildSpirv, intrinsic::check_signature, legalize::EXPAND, platform::Platform};

const PIPES: &str = "pipes are out of scope";
const DEVICE_ENQUEUE: &str = "device enqueue is out of scope";

pub(crate) fn patterns<'a>(platform: &'a Platform) -> PatternSet<'a> {
    PatternSet::new().with(atomics::RaiseAtomic(platform.module)).with(SelectBuiltin(platform))
}

/// Refuses the built-ins that no consumer would resolve as an import.
pub(crate) fn check_import(ctx: &Context, symbol: &Symbol, call: Call) -> Match<()> {
    let name = symbol.name.as_text().and_then(Builtin::parse).map_or("", |builtin| builtin.name);
    require!(!(name.starts_with("__") && name.contains("_pipe")), PIPES);
    let enqueue =
        ["__enqueue_kernel", "__get_kernel_", "enqueue_marker", "get_default_queue", "ndrange_"];
    require!(!enqueue.iter().any(|start| name.starts_with(start)), DEVICE_ENQUEUE);
    let is_pointer = |ty: TypeHandle| ty.address_space(ctx).is_some();
    let handle = match name {
        images::SAMPLER_INITIALIZER => call.op.value(ctx),
        _ if name.starts_with("async_work_group_") => call.op.value(ctx),
        _ if name.contains("_image") && symbol.name.plain().contains("ocl_image") => {
            call.arguments(ctx).first().copied()
        }
        _ => None,
    };
    require!(
        !handle.is_some_and(|handle| is_pointer(handle.get_type(ctx))),
        "images, samplers and events need SPIR-V's own types, not pointers: compile with `-target spirv64`"
    );
    require!(
        name != "printf",
        "the format must be in constant memory: address space 2 of a SPIR triple"
    );
    require!(
        !name.starts_with("__printf_alloc") && !name.starts_with("__ockl_printf"),
        "only AMD has this form of `printf`"
    );
    require!(
        name != images::SAMPLER_INITIALIZER,
        "a sampler's initializer must be a valid constant"
    );
    Ok(())
}

/// A call, as its lowering sees it.
struct Site<'a> {
    platform: &'a Platform<'a>,
    /// The type of the result.
    ty: TypeHandle,
    arguments: Vec<Value>,
}

/// What builds the result of a call, if it has one.
type Build = Box<dyn FnOnce(&mut Builder, &Site) -> Option<Value>>;

/// A call that may be of a built-in.
struct Candidate<'a> {
    ctx: &'a Context,
    call: Call,
    builtin: Builtin<'a>,
}

impl Candidate<'_> {
    fn gives_opaque_type(&self) -> bool {
        self.call.op.result_type(self.ctx).kind(self.ctx) == TypeKind::Target
    }

    /// The lowering, if the call has one of these signatures; see [`check_signature`].
    fn lower(
        &self,
        signatures: &[&str],
        build: impl FnOnce(&mut Builder, &Site) -> Option<Value> + 'static,
    ) -> Option<Build> {
        let fits = |signature: &&str| check_signature(self.ctx, self.call, signature).is_ok();
        signatures.iter().any(fits).then(|| Box::new(build) as Build)
    }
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
