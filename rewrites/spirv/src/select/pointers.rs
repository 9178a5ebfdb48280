//! Addresses, offsets and casts of pointers.

use pliron_llvm::ops::GepIndex;
use spirv::StorageClass;
use wavefold_dialects::{Form, Gep, SymbolKind, prelude::*};
use wavefold_rewrite::{Builder, Match, require};
use wavefold_spirv_dialect::{
    BuildSpirv, Core, FUNCTION_POINTER, Platform, cast_route, odd_width, pointer_to, scalar_bits,
};
use wavefold_target::AddressSpace;

pub(super) fn check_address(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    if !op.result(ctx).is_used(ctx) {
        return Ok(());
    }
    let symbol = platform.module.symbol(&op.symbol(ctx)).expect("the module is verified");
    let name = &symbol.name;
    require!(symbol.kind == SymbolKind::Variable, format!("@{name}: {FUNCTION_POINTER}"));
    let class = platform.variable_class(ctx, symbol);
    let route = class.and_then(|class| cast_route(class, platform.class_of(ctx, op.result(ctx))));
    route.map(drop).map_err(|reason| format!("@{name}: {reason}").into())
}

pub(super) fn address(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    op.result(b.ctx).is_used(b.ctx).then(|| {
        let variable = platform.address(b, op.symbol(b.ctx));
        platform.adapt(b, variable, op.result_type(b.ctx))
    })
}

pub(super) fn check_offset(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    let has_size = || Gep(op).offset(ctx, &platform.module.layout).is_some();
    require!(platform.reached_type(ctx, Gep(op)).is_some() || has_size(), "the type has no size");
    Ok(())
}

/// A `getelementptr` is an access chain, unless OpenCL lays its type out differently.
pub(super) fn offset(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let reached = platform.reached_type(b.ctx, Gep(op));
    let (base, ty) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
    let index_bits = platform.module.layout.index_bits(ty.address_space(b.ctx).expect("a pointer"));
    let (byte, index_type) = (b.int_type(8), b.int_type(index_bits.min(64)));
    let source = if reached.is_some() { Gep(op).source_type(b.ctx) } else { byte };
    let mut operands = vec![platform.view(b, base, source)];
    if reached.is_some() {
        for index in Gep(op).indices(b.ctx) {
            operands.push(match index {
                GepIndex::Constant(index) => b.i32(index.cast_signed()),
                GepIndex::Value(index) => {
                    let ty = b.type_of(index);
                    let fits =
                        odd_width(b.ctx, ty).is_none() && scalar_bits(b.ctx, ty) <= index_bits;
                    if fits { index } else { b.resize_signed(index, index_type) }
                }
            });
        }
    } else {
        let offset = Gep(op).offset(b.ctx, &platform.module.layout).expect("it was checked");
        let constant = b.int(index_type, offset.constant.into());
        operands.push(offset.scaled.into_iter().fold(constant, |sum, (index, stride)| {
            let index = b.resize_signed(index, index_type);
            let term = b.binary_const(Opcode::Mul, index, stride.into());
            b.add(sum, term)
        }));
    }
    let chain = match op.flags(b.ctx).contains(Flags::INBOUNDS) {
        true => Core::InBoundsPtrAccessChain,
        false => Core::PtrAccessChain,
    };
    let typed = pointer_to(b.ctx, reached.unwrap_or(byte), platform.class_of(b.ctx, base));
    let result = if operands.len() > 1 { b.emit(chain, typed, &operands) } else { base };
    Some(b.retype(result, ty))
}

pub(super) fn check_space_cast(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    let [from, to] = [op.operand(ctx, 0), op.result(ctx)].map(|it| platform.class_of(ctx, it));
    Ok(cast_route(from, to).map(drop)?)
}

pub(super) fn cast_space(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let (source, ty) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
    Some(if Constant::of(b.ctx, source) == Some(Constant::Zero) {
        b.constant(ty, Constant::Zero)
    } else {
        let pointee = platform.made_with(b.ctx, source);
        let pointee = pointee.unwrap_or_else(|| platform.pointee(b.ctx, op.result(b.ctx)));
        let source = platform.view(b, source, pointee);
        platform.adapt(b, source, ty)
    })
}

pub(super) fn check_integer_cast(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    require!(
        !platform.is_narrow_pointer(ctx, op.result_type(ctx)),
        "only AMD has 32-bit addresses in this space",
        "derive the pointer from a variable instead"
    );
    Ok(())
}

pub(super) fn cast_integer(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let (number, ty) = (platform.as_number(b, op.operand(b.ctx, 0)), op.result_type(b.ctx));
    let width = if op.opcode(b.ctx) == Opcode::IntToPtr { platform.size_type(b.ctx) } else { ty };
    let number = b.resize(number, width);
    Some(platform.number_as(b, number, ty))
}

pub(super) fn check_space_test(_: &Context, platform: &Platform, _: OpPtr) -> Match<()> {
    require!(platform.is_amdgpu, "only AMD has `amdgpu.is_space`");
    Ok(())
}

pub(super) fn test_space(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let class = match op.form(b.ctx) {
        Form::IsSpace(AddressSpace::Private) => StorageClass::Function,
        _ => StorageClass::Workgroup,
    };
    Some(platform.points_into(b, op.operand(b.ctx, 0), class))
}
