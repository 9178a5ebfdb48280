//! Casts of pointers, and pointee types for opaque ones.
//!
//! Any pointee is correct, since each use casts to the pointee that it needs. A good choice makes
//! those casts vanish in the writer.

use pliron_llvm::ops::GepIndex;
use spirv::{Op as Core, StorageClass};
use wavefold_dialects::{Builder, Gep, prelude::*};

use crate::{
    build::BuildSpirv,
    instruction::Instruction,
    platform::Platform,
    types::{pointer_to, typed_pointer},
};

/// Why the address of a function is refused.
pub const FUNCTION_POINTER: &str = "function pointers are out of scope";

/// The classes that a pointer passes through, ending with `to`. Every cast goes by way of Generic.
pub fn cast_route(from: StorageClass, to: StorageClass) -> Result<Vec<StorageClass>, String> {
    use StorageClass::*;
    if from == to {
        return Ok(Vec::new());
    }
    let is_castable = |class| matches!(class, Generic | CrossWorkgroup | Workgroup | Function);
    if !is_castable(from) || !is_castable(to) {
        return Err(format!("SPIR-V has no cast from the storage class {from:?} to {to:?}"));
    }
    Ok(if from == Generic || to == Generic { vec![to] } else { vec![Generic, to] })
}

/// The instruction for one step of a [`cast_route`].
pub fn cast_into(class: StorageClass) -> Core {
    if class == StorageClass::Generic { Core::PtrCastToGeneric } else { Core::GenericCastToPtr }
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
            value = self.view(b, value, pointee);
            value = b.emit(cast_into(class), pointer_to(b.ctx, pointee, class), [value]);
        }
        b.retype(value, to)
    }

    /// A pointer as an integer. Anything else is returned as it is.
    pub fn as_number(&self, b: &mut Builder, value: Value) -> Value {
        let TypeKind::Pointer(_) = value.type_kind(b.ctx) else { return value };
        let pointee = self.made_with(b.ctx, value).unwrap_or_else(|| ty::int(b.ctx, 8));
        let typed = self.view(b, value, pointee);
        b.emit(Core::ConvertPtrToU, self.size_type(b.ctx), [typed])
    }

    /// The inverse of [`Self::as_number`].
    pub fn number_as(&self, b: &mut Builder, value: Value, to: TypeHandle) -> Value {
        match to.kind(b.ctx) {
            TypeKind::Pointer(_) => b.emit(Core::ConvertUToPtr, to, [value]),
            _ => value,
        }
    }

    /// The address of a variable, as a pointer to what it is declared with.
    pub fn address(&self, b: &mut Builder, variable: Identifier) -> Value {
        let symbol = self.module.symbol(&variable).expect("the module is verified");
        let class = self.variable_class(b.ctx, symbol).expect("it was checked");
        let global = self.global(b.ctx, &variable).expect("a variable");
        let pointer = pointer_to(b.ctx, self.variable_type(b.ctx, global), class);
        b.emit(Core::CopyObject, pointer, [variable])
    }

    /// A generic pointer as one of this class, or null if it points elsewhere.
    pub fn narrow_or_null(&self, b: &mut Builder, generic: Value, class: StorageClass) -> Value {
        let narrow = pointer_to(b.ctx, ty::int(b.ctx, 8), class);
        b.emit(Core::GenericCastToPtrExplicit, narrow, crate::operands![generic, class])
    }

    /// Whether a generic pointer points into this class. A device with one memory says so of each.
    pub fn points_into(&self, b: &mut Builder, generic: Value, class: StorageClass) -> Value {
        let narrow = self.narrow_or_null(b, generic, class);
        let address = b.emit(Core::ConvertPtrToU, self.size_type(b.ctx), [narrow]);
        b.icmp_const(ICmp::NE, address, 0)
    }

    /// The pointee that a pointer is made with, or else one that it is used with.
    pub fn pointee(&self, ctx: &Context, pointer: Value) -> TypeHandle {
        let known = self.made_with(ctx, pointer).or_else(|| self.used_with(ctx, pointer));
        known.unwrap_or_else(|| ty::int(ctx, 8))
    }

    /// What the op that makes a pointer says that it points to.
    pub fn made_with(&self, ctx: &Context, pointer: Value) -> Option<TypeHandle> {
        match pointer.definition(ctx)? {
            (Opcode::Alloca, slot) => self.slot_type(ctx, slot),
            (Opcode::Gep, gep) => self.reached_type(ctx, Gep(gep)),
            (Opcode::AddressOf, address) => {
                Some(self.variable_type(ctx, self.global(ctx, &address.symbol(ctx))?))
            }
            (_, cast) if Instruction::is(ctx, cast, Core::Bitcast) => {
                Some(typed_pointer(ctx, cast.operand(ctx, 0).get_type(ctx))?.0)
            }
            _ => None,
        }
    }

    /// What the first use of a pointer takes it to point to.
    pub fn used_with(&self, ctx: &Context, pointer: Value) -> Option<TypeHandle> {
        let if_aligned = |user: OpPtr, ty| {
            user.alignment(ctx).is_none_or(|it| !self.is_misaligned(ctx, ty, it)).then_some(ty)
        };
        let wanted = |user: OpPtr| match user.opcode(ctx) {
            Opcode::Load => if_aligned(user, user.result_type(ctx)),
            Opcode::Store if user.operand(ctx, 1) == pointer => {
                if_aligned(user, user.operand(ctx, 0).get_type(ctx))
            }
            Opcode::Gep => Some(Gep(user).source_type(ctx)),
            opcode if opcode.is_atomic() => Some(Atomic::of(ctx, user)?.value_type(ctx)),
            _ if Instruction::is(ctx, user, Core::Bitcast) => {
                Some(typed_pointer(ctx, user.result_type(ctx))?.0)
            }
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
