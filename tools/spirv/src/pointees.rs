//! Pointee types for opaque pointers.
//!
//! Any choice is correct, since each use casts to the pointee that it needs. A good choice makes
//! those casts vanish in the writer.

use pliron::irbuild::{
    inserter::OpInsertionPoint::AtBlockStart, listener::DummyListener, rewriter::IRRewriter,
};
use pliron_llvm::ops::GepIndex;
use pliron_spirv::{ops::BitcastOp, spirv::StorageClass};
use wavefold_dialects::{Convention, Gep, Global, Symbol, prelude::*};
use wavefold_rewrite::{Builder, Match, require};

use crate::{
    platform::{Platform, pointer_to, typed_pointer},
    select::cast_route,
};

impl Platform<'_> {
    /// The pointee that a pointer is made with, or else one that it is used with.
    pub fn pointee(&self, ctx: &Context, pointer: Value) -> TypeHandle {
        let known = self.made_with(ctx, pointer).or_else(|| self.used_with(ctx, pointer));
        known.unwrap_or_else(|| ty::int(ctx, 8))
    }

    pub fn made_with(&self, ctx: &Context, pointer: Value) -> Option<TypeHandle> {
        match pointer.definition(ctx)? {
            (Opcode::Alloca, slot) => self.slot_type(ctx, slot),
            (Opcode::Gep, gep) => self.reached_type(ctx, Gep(gep)),
            (Opcode::AddressOf, address) => {
                let variable = self.module.loaded(self.module.id(&address.symbol(ctx))?)?;
                Some(self.variable_type(ctx, Global::of(ctx, variable)?))
            }
            (_, cast) if cast.is::<BitcastOp>(ctx) => {
                Some(typed_pointer(ctx, cast.operand(ctx, 0).get_type(ctx))?.0)
            }
            _ => None,
        }
    }

    pub fn used_with(&self, ctx: &Context, pointer: Value) -> Option<TypeHandle> {
        let wanted = |user: OpPtr| match user.opcode(ctx) {
            Opcode::Load => Some(user.result_type(ctx)),
            Opcode::Store if user.operand(ctx, 1) == pointer => {
                Some(user.operand(ctx, 0).get_type(ctx))
            }
            Opcode::Gep => Some(Gep(user).source_type(ctx)),
            opcode if opcode.is_atomic() => Some(Atomic::of(ctx, user)?.value_type(ctx)),
            _ if user.is::<BitcastOp>(ctx) => Some(typed_pointer(ctx, user.result_type(ctx))?.0),
            _ => None,
        };
        let mut wishes = pointer.uses(ctx).into_iter().filter_map(|it| wanted(it.user_op()));
        wishes.find(|ty| self.is_plain(ctx, *ty))
    }

    /// What a stack slot holds, if its size is constant.
    pub fn slot_type(&self, ctx: &Context, slot: OpPtr) -> Option<TypeHandle> {
        let element = slot.allocated_type(ctx);
        let whole = match u64::try_from(slot.operand(ctx, 0).as_uint(ctx)?).ok()? {
            1 => element,
            count => ty::array(ctx, element, count),
        };
        Some(self.storage_type(ctx, whole))
    }

    /// The type that a `getelementptr` ends at, if an access chain can follow the same way.
    pub fn reached_type(&self, ctx: &Context, gep: Gep) -> Option<TypeHandle> {
        let source = Some(gep.source_type(ctx)).filter(|ty| self.is_plain(ctx, *ty))?;
        gep.indices(ctx).iter().skip(1).try_fold(source, |outer, index| match index {
            GepIndex::Constant(index) => Gep::step(ctx, outer, Some(*index)),
            GepIndex::Value(_) => Gep::step(ctx, outer, None),
        })
    }
}

/// The types that a function's parameters have in the output.
pub(crate) fn parameter_types(
    ctx: &Context,
    platform: &Platform,
    symbol: &Symbol,
    function: Function,
) -> Match<Vec<TypeHandle>> {
    let (result, types, is_variadic) =
        function.function_type(ctx).function_parts(ctx).expect("a function");
    require!(!is_variadic, "SPIR-V has no variadic functions");
    platform.check_type(ctx, result)?;
    let is_kernel = symbol.convention == Convention::Kernel;
    require!(
        is_kernel || symbol.convention == Convention::Callable,
        "graphics shaders are for Vulkan, which is out of scope"
    );
    let (signature, values) = (function.signature(ctx), function.parameters(ctx));

    let retype = |(index, ty): (usize, TypeHandle)| {
        platform.check_type(ctx, ty)?;
        let space = match ty.kind(ctx) {
            TypeKind::Pointer(space) => space,
            // The host has no booleans or odd widths, and leaves anything in the spare bits.
            TypeKind::Int(_) if is_kernel => return Ok(platform.storage_type(ctx, ty)),
            _ => return Ok(ty),
        };
        let param = signature.param(index);
        let copied = param.type_of("byval").or(param.type_of("byref"));
        let stated = copied.or(param.type_of("sret")).map(|ty| platform.storage_type(ctx, ty));
        let pointee = stated.or_else(|| platform.used_with(ctx, *values.get(index)?));
        let class = match platform.class(space)? {
            StorageClass::Generic if is_kernel && copied.is_some() => StorageClass::Function,
            StorageClass::Generic if is_kernel => StorageClass::CrossWorkgroup,
            class => class,
        };
        cast_route(class, platform.class(space)?)?;
        Ok(pointer_to(ctx, pointee.unwrap_or_else(|| ty::int(ctx, 8)), class))
    };
    types.into_iter().enumerate().map(retype).collect()
}

/// Gives parameters the types that they have in the output, and phis of pointers a pointee.
/// Their uses see the old type, through a cast.
pub(crate) fn type_arguments(
    ctx: &mut Context,
    platform: &Platform,
    function: Function,
    parameters: &[TypeHandle],
) {
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.locate_as(function.0);
    for (place, block) in function.blocks(b.ctx).into_iter().enumerate() {
        b.move_to(AtBlockStart(block));
        for (index, argument) in block.arguments(b.ctx).into_iter().enumerate() {
            let old = argument.get_type(b.ctx);
            let new = match old.kind(b.ctx) {
                _ if place == 0 => parameters[index],
                TypeKind::Pointer(_) => {
                    let class = platform.class_of(b.ctx, argument);
                    pointer_to(b.ctx, platform.pointee(b.ctx, argument), class)
                }
                _ => old,
            };
            if new != old {
                let uses = argument.uses(b.ctx);
                argument.set_type(b.ctx, new);
                let as_before = platform.adapt(b, argument, old);
                uses.into_iter().for_each(|it| argument.replace_use_with(b.ctx, it, &as_before));
            }
        }
    }
}
