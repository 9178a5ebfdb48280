//! Addresses, offsets and casts of pointers.

use std::any::TypeId;

use pliron_llvm::ops::GepIndex;
use pliron_spirv::{ops::*, spirv::StorageClass};
use wavefold_dialects::{Gep, OpcodeSet, SymbolKind, amdgpu, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern, require};
use wavefold_target::AddressSpace;

use crate::{
    build::{BuildSpirv, kind, scalar_bits},
    platform::{Platform, odd_width, pointer_to, typed_pointer},
};

pub(crate) const FUNCTION_POINTER: &str = "function pointers are out of scope";

/// The classes that a pointer passes through, ending with `to`. Every cast goes by way of Generic.
pub(crate) fn cast_route(from: StorageClass, to: StorageClass) -> Match<Vec<StorageClass>> {
    use StorageClass::*;
    if from == to {
        return Ok(Vec::new());
    }
    let is_castable = |class| matches!(class, Generic | CrossWorkgroup | Workgroup | Function);
    require!(
        is_castable(from) && is_castable(to),
        format!("SPIR-V has no cast from the storage class {from:?} to {to:?}")
    );
    Ok(if from == Generic || to == Generic { vec![to] } else { vec![Generic, to] })
}

impl Platform<'_> {
    /// The pointer, with this pointee.
    pub fn view(&self, b: &mut Builder, pointer: Value, pointee: TypeHandle) -> Value {
        let typed = pointer_to(b.ctx, pointee, self.class_of(b.ctx, pointer));
        b.retype(pointer, typed)
    }

    /// A pointer as another that [`cast_route`] leads to, or an integer in another width.
    pub fn adapt(&self, b: &mut Builder, mut value: Value, to: TypeHandle) -> Value {
        let from = b.type_of(value);
        if from == to || matches!(to.kind(b.ctx), TypeKind::Int(_)) {
            return b.resize(value, to);
        }
        let (pointee, _) = typed_pointer(b.ctx, from).unwrap_or(self.pointer_parts(b.ctx, to));
        let route = cast_route(self.class_of(b.ctx, value), self.pointer_parts(b.ctx, to).1);
        for class in route.expect("the route was checked") {
            let cast = match class {
                StorageClass::Generic => kind::<PtrCastToGenericOp>(),
                _ => kind::<GenericCastToPtrOp>(),
            };
            value = self.view(b, value, pointee);
            value = b.emit_kind(cast, pointer_to(b.ctx, pointee, class), &[value]);
        }
        b.retype(value, to)
    }

    /// A pointer as an integer. Anything else is returned as it is.
    pub fn as_number(&self, b: &mut Builder, value: Value) -> Value {
        let TypeKind::Pointer(_) = value.type_kind(b.ctx) else { return value };
        let pointee = self.made_with(b.ctx, value).unwrap_or_else(|| ty::int(b.ctx, 8));
        let typed = self.view(b, value, pointee);
        b.emit::<ConvertPtrToUOp>(self.size_type(b.ctx), &[typed])
    }

    /// The inverse of [`Self::as_number`].
    pub fn number_as(&self, b: &mut Builder, value: Value, to: TypeHandle) -> Value {
        match to.kind(b.ctx) {
            TypeKind::Pointer(_) => b.emit::<ConvertUToPtrOp>(to, &[value]),
            _ => value,
        }
    }
}

pub(super) struct Address<'a>(pub &'a Platform<'a>);

impl Pattern for Address<'_> {
    const NAME: &'static str = "select-address";
    type Root = AnyOp;
    /// The type of the variable's pointer, unless the address is unused.
    type Plan = Option<TypeHandle>;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AddressOf.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Self::Plan> {
        if !op.result(ctx).is_used(ctx) {
            return Ok(None);
        }
        let symbol = self.0.module.symbol(&op.symbol(ctx)).expect("the module is verified");
        let name = &symbol.name;
        require!(symbol.kind == SymbolKind::Variable, format!("@{name}: {FUNCTION_POINTER}"));
        let class = self.0.variable_class(symbol.address_space);
        let class = class.map_err(|miss| format!("@{name}: {miss}"))?;
        Ok(Some(pointer_to(ctx, self.0.pointee(ctx, op.result(ctx)), class)))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, pointer: Self::Plan) {
        let result = pointer.map(|pointer| {
            let variable = b.make_value(|ctx| AddressOfOp::new(ctx, pointer, op.symbol(ctx)));
            self.0.adapt(b, variable, op.result_type(b.ctx))
        });
        b.finish(op, result);
    }
}

/// A `getelementptr` is an access chain, unless OpenCL lays its type out differently.
pub(super) struct Offset<'a>(pub &'a Platform<'a>);

impl Pattern for Offset<'_> {
    const NAME: &'static str = "select-offset";
    type Root = AnyOp;
    /// The type that the chain reaches, or `None` to count bytes.
    type Plan = Option<TypeHandle>;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::Gep.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Self::Plan> {
        let reached = self.0.reached_type(ctx, Gep(op));
        let has_size = || Gep(op).offset(ctx, &self.0.module.layout).is_some();
        require!(reached.is_some() || has_size(), "the type has no size");
        Ok(reached)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, reached: Self::Plan) {
        let (platform, base, ty) = (self.0, op.operand(b.ctx, 0), op.result_type(b.ctx));
        let index_bits =
            platform.module.layout.index_bits(ty.address_space(b.ctx).expect("a pointer"));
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
            true => kind::<InBoundsPtrAccessChainOp>(),
            false => kind::<PtrAccessChainOp>(),
        };
        let typed = pointer_to(b.ctx, reached.unwrap_or(byte), platform.class_of(b.ctx, base));
        let result = if operands.len() > 1 { b.emit_kind(chain, typed, &operands) } else { base };
        let result = b.retype(result, ty);
        b.finish(op, Some(result));
    }
}

pub(super) struct CastSpace<'a>(pub &'a Platform<'a>);

impl Pattern for CastSpace<'_> {
    const NAME: &'static str = "select-space-cast";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AddrSpaceCast.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        let [from, to] = [op.operand(ctx, 0), op.result(ctx)].map(|it| self.0.class_of(ctx, it));
        cast_route(from, to).map(drop)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let (platform, source, ty) = (self.0, op.operand(b.ctx, 0), op.result_type(b.ctx));
        let result = if Constant::of(b.ctx, source) == Some(Constant::Zero) {
            b.constant(ty, Constant::Zero)
        } else {
            let pointee = platform.made_with(b.ctx, source);
            let pointee = pointee.unwrap_or_else(|| platform.pointee(b.ctx, op.result(b.ctx)));
            let source = platform.view(b, source, pointee);
            platform.adapt(b, source, ty)
        };
        b.finish(op, Some(result));
    }
}

pub(super) struct CastInteger<'a>(pub &'a Platform<'a>);

impl Pattern for CastInteger<'_> {
    const NAME: &'static str = "select-integer-cast";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::PtrToInt, Opcode::IntToPtr).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        require!(
            !self.0.is_narrow_pointer(ctx, op.result_type(ctx)),
            "only AMD has 32-bit addresses in this space",
            "derive the pointer from a variable instead"
        );
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let (number, ty) = (self.0.as_number(b, op.operand(b.ctx, 0)), op.result_type(b.ctx));
        let width = if op.opcode(b.ctx) == Opcode::IntToPtr { self.0.size_type(b.ctx) } else { ty };
        let number = b.resize(number, width);
        let result = self.0.number_as(b, number, ty);
        b.finish(op, Some(result));
    }
}

/// A generic pointer as one of this class, or null if it points elsewhere.
pub(crate) fn narrow_or_null(b: &mut Builder, generic: Value, class: StorageClass) -> Value {
    let narrow = pointer_to(b.ctx, ty::int(b.ctx, 8), class);
    b.make_value(|ctx| GenericCastToPtrExplicitOp::new(ctx, narrow, generic, class))
}

pub(super) struct TestSpace<'a>(pub &'a Platform<'a>);

impl Pattern for TestSpace<'_> {
    const NAME: &'static str = "select-space-test";
    type Root = amdgpu::IsSpaceOp;
    type Plan = StorageClass;

    fn check(&self, ctx: &Context, root: amdgpu::IsSpaceOp) -> Match<StorageClass> {
        require!(self.0.is_amdgpu, "only AMD has `amdgpu.is_space`");
        let amdgpu::Space(space) = root.get_operation().props(ctx);
        Ok(if space == AddressSpace::Private {
            StorageClass::Function
        } else {
            StorageClass::Workgroup
        })
    }

    fn rewrite(&self, b: &mut Builder, root: amdgpu::IsSpaceOp, class: StorageClass) {
        let op = root.get_operation();
        let narrow = narrow_or_null(b, op.operand(b.ctx, 0), class);
        let address = b.emit::<ConvertPtrToUOp>(self.0.size_type(b.ctx), &[narrow]);
        let result = b.icmp_const(ICmp::NE, address, 0);
        b.finish(op, Some(result));
    }
}
