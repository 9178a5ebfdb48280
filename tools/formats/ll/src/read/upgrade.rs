//! Instructions that producers still write, and that LLVM 22 knows in another form.

use pliron::{
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::ops::AllocaOp;
use wavefold_dialects::{
    Access, Atomic, AtomicForm, Call, Callee, Flags, FloatKind, Md, OpExt, OpPtr, Opcode, Ordering,
    TypeExt, TypeKind, ValueExt, llx, ty,
};
use wavefold_target::{AddressSpace, RmwKind};

use super::parser::Parser;
use crate::error::{Parsed, Position};

/// The operation of an intrinsic that `atomicrmw` has replaced.
fn old_atomic(name: &str) -> Option<RmwKind> {
    let mut words = name.strip_prefix("llvm.amdgcn.")?.split('.');
    let operation = match words.next()? {
        "atomic" | "ds" => words.next()?,
        "global" | "flat" if words.next()? == "atomic" => words.next()?,
        _ => return None,
    };
    Some(match (operation, words.next()) {
        ("inc", _) => RmwKind::UIncWrap,
        ("dec", _) => RmwKind::UDecWrap,
        ("csub", _) => RmwKind::USubSat,
        ("cond", Some("sub")) => RmwKind::USubCond,
        (_, Some("num")) => return None,
        ("fadd", _) => RmwKind::FAdd,
        ("fmin", _) => RmwKind::FMin,
        ("fmax", _) => RmwKind::FMax,
        _ => return None,
    })
}

pub fn is_old_atomic(name: &str) -> bool {
    old_atomic(name).is_some()
}

/// The ordering that LLVM numbers so. One that an `atomicrmw` cannot have is the strongest.
fn numbered_ordering(number: Option<u128>) -> Ordering {
    match number {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}

impl Parser<'_> {
    /// Replaces the outdated ops of a body that is otherwise read.
    pub(super) fn upgrade(&mut self) -> Parsed<()> {
        for op in std::mem::take(&mut self.outdated) {
            let value = match Call::of(self.ctx, op) {
                Some(call) => self.upgrade_atomic(call)?,
                None => self.upgrade_slot(op),
            };
            if let (Some(name), Some(new)) = (op.name(self.ctx), value.defining_op()) {
                new.set_name(self.ctx, name);
            }
            op.result(self.ctx).replace_uses(self.ctx, value);
            Operation::erase(op, self.ctx);
        }
        Ok(())
    }

    /// Puts `new` before `old`, at the same place in the input and in the user's source.
    fn stand_before(&self, new: OpPtr, old: OpPtr) -> Value {
        let location = old.location(self.ctx);
        new.deref_mut(self.ctx).set_loc(location);
        if let Some(node) = old.debug_location(self.ctx) {
            new.set_debug_location(self.ctx, node);
        }
        new.insert_before(self.ctx, old);
        new.result(self.ctx)
    }

    fn cast_before(&mut self, opcode: Opcode, value: Value, to: TypeHandle, old: OpPtr) -> Value {
        if value.get_type(self.ctx) == to {
            return value;
        }
        let cast = llx::create_cast(self.ctx, opcode, value, to);
        Flags::empty().store(self.ctx, cast, opcode);
        self.stand_before(cast, old)
    }

    /// `alloca` in no space  =>  a private slot behind a cast to a flat pointer.
    fn upgrade_slot(&mut self, old: OpPtr) -> Value {
        let (element, count) = (old.allocated_type(self.ctx), old.operand(self.ctx, 0));
        let slot = AllocaOp::new(self.ctx, element, count, AddressSpace::Private.number());
        let slot = slot.get_operation();
        old.alignment(self.ctx).into_iter().for_each(|align| slot.set_alignment(self.ctx, align));
        slot.set_flags(self.ctx, old.flags(self.ctx));
        slot.set_attachments(self.ctx, old.attachments(self.ctx));
        let slot = self.stand_before(slot, old);
        for user in old.result(self.ctx).users(self.ctx) {
            self.retarget_lifetime(user, slot);
        }
        self.cast_before(Opcode::AddrSpaceCast, slot, old.result_type(self.ctx), old)
    }

    /// LLVM lets a lifetime marker name only the slot itself.
    fn retarget_lifetime(&mut self, user: OpPtr, slot: Value) {
        let Some(call) = Call::of(self.ctx, user) else { return };
        let markers = ["llvm.lifetime.start", "llvm.lifetime.end"];
        let Some(stem) = markers.into_iter().find(|stem| call.is_intrinsic(self.ctx, stem)) else {
            return;
        };
        // Before LLVM 22 a size came first, and the file may declare the marker so.
        let mut arguments = call.arguments(self.ctx);
        arguments.pop();
        arguments.push(slot);
        let types = arguments.iter().map(|value| value.get_type(self.ctx)).collect();
        let ty = self.function_type(ty::void(self.ctx), types, false);
        let name = format!("{stem}.{}", slot.get_type(self.ctx).mangled(self.ctx));
        let marker = Call::create(self.ctx, Callee::Intrinsic(name), ty, arguments, vec![], false);
        self.stand_before(marker.op, user);
        Operation::erase(user, self.ctx);
    }

    /// `llvm.amdgcn.atomic.inc(pointer, value, ordering, scope, volatile)` and its kin  =>  `atomicrmw`.
    ///
    /// The intrinsic always became the chip's instruction, which the agent's scope and the hints
    /// keep so. Its own scope never had an effect.
    fn upgrade_atomic(&mut self, call: Call) -> Parsed<Value> {
        let (old, arguments) = (call.op, call.arguments(self.ctx));
        let name = call.intrinsic(self.ctx).expect("an intrinsic").to_string();
        let (kind, stated) = (old_atomic(&name).expect("it is old"), old.result_type(self.ctx));
        let kinds: Vec<_> = arguments.iter().map(|value| value.type_kind(self.ctx)).collect();
        let space = match kinds[..] {
            [TypeKind::Pointer(space), _] | [TypeKind::Pointer(space), _, _, _, _]
                if arguments[1].get_type(self.ctx) == stated =>
            {
                space
            }
            _ => fail!(
                Position::at(&old.location(self.ctx)),
                "`{name}` takes a pointer and a value of its result's type, then perhaps an ordering, a scope and a flag"
            ),
        };
        let number = |index: usize| arguments.get(index).map(|value| value.as_uint(self.ctx));
        let mut access = Access::rmw(kind, numbered_ordering(number(2).flatten()), "agent");
        access.volatile = number(4).is_some_and(|flag| flag != Some(0));
        access.hints.no_fine_grained = space != AddressSpace::Lds.number();
        access.hints.ignore_denormal_mode = access.hints.no_fine_grained
            && kind == RmwKind::FAdd
            && kinds[1] == TypeKind::Float(FloatKind::Float);
        // These intrinsics are older than the type `bfloat`.
        let ty = match stated.shape(self.ctx) {
            (TypeKind::Int(16), Some(length)) if kind.is_float() => {
                ty::vector(self.ctx, ty::float(self.ctx, FloatKind::BFloat), length)
            }
            _ => stated,
        };
        let operands = vec![arguments[0], self.cast_before(Opcode::Bitcast, arguments[1], ty, old)];
        let atomic =
            Atomic::create(self.ctx, AtomicForm::Llvm, Opcode::AtomicRmw, access, ty, operands).op;
        for (kind, node) in old.attachments(self.ctx).iter() {
            atomic.set_metadata(self.ctx, kind, node.clone());
        }
        if space == AddressSpace::Flat.number() {
            let private = i64::from(AddressSpace::Private.number());
            let range = Md::Tuple(vec![Md::Int(32, private), Md::Int(32, private + 1)]);
            atomic.set_metadata(self.ctx, "noalias.addrspace", range);
        }
        let result = self.stand_before(atomic, old);
        Ok(self.cast_before(Opcode::Bitcast, result, stated, old))
    }
}
