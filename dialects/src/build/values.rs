//! Constants, arithmetic, casts and calls.

use crate::Builder;
use pliron::{
    op::Op,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    attributes::{FCmpPredicateAttr, ICmpPredicateAttr},
    ops as llvm,
};

use super::AsBuilder;
use crate::{
    Call, Callee, Constant, Flags, FloatKind, OpExt, OpPtr, Opcode, TypeExt, TypeKind, ValueExt,
    gpu::Combiner, llx, ty,
};

macro_rules! binary_helpers {
    ($($name:ident $opcode:ident,)+) => {$(
        #[doc = concat!("`", stringify!($name), "`, with no flags.")]
        fn $name(&mut self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )+};
}

/// Builds constants, arithmetic, casts and calls, all as stock ops.
pub trait BuildValues<'a>: AsBuilder<'a> {
    /// The type of a value.
    fn type_of(&mut self, value: Value) -> TypeHandle {
        crate::value_ext::type_of(self.builder().ctx, value)
    }

    /// An integer type.
    fn int_type(&mut self, bits: u32) -> TypeHandle {
        ty::int(self.builder().ctx, bits)
    }

    /// Any constant.
    fn constant(&mut self, ty: TypeHandle, constant: Constant) -> Value {
        let b = self.builder();
        let op = constant.into_op(b.ctx, ty);
        b.append_value(op)
    }

    /// A scalar constant, in each element if `ty` is a vector.
    fn splat(&mut self, ty: TypeHandle, scalar: Constant) -> Value {
        match ty.kind(self.builder().ctx) {
            TypeKind::Vector(..) => self.constant(ty, Constant::Splat(Box::new(scalar))),
            _ => self.constant(ty, scalar),
        }
    }

    /// An integer or a vector of them, cut off to the width.
    fn int(&mut self, ty: TypeHandle, value: i128) -> Value {
        let TypeKind::Int(bits) = ty.shape(self.builder().ctx).0 else {
            panic!("not an integer type")
        };
        self.splat(ty, Constant::int(bits, value))
    }

    /// An `i1`.
    fn bool(&mut self, value: bool) -> Value {
        let ty = self.int_type(1);
        self.int(ty, value.into())
    }

    /// An `i32`.
    fn i32(&mut self, value: i32) -> Value {
        let ty = self.int_type(32);
        self.int(ty, value.into())
    }

    /// An `i64`.
    fn i64(&mut self, value: i64) -> Value {
        let ty = self.int_type(64);
        self.int(ty, value.into())
    }

    /// A float of up to 64 bits, or a vector of them.
    fn float(&mut self, ty: TypeHandle, value: f64) -> Value {
        let TypeKind::Float(kind) = ty.shape(self.builder().ctx).0 else {
            panic!("not a float type")
        };
        self.splat(ty, Constant::float(kind, value))
    }

    /// `poison`.
    fn poison(&mut self, ty: TypeHandle) -> Value {
        self.constant(ty, Constant::Poison)
    }

    /// An op with one result and no attributes but those that its flags need.
    fn simple(&mut self, opcode: Opcode, result: TypeHandle, operands: Vec<Value>) -> Value {
        let b = self.builder();
        let op = opcode.create(b.ctx, vec![result], operands);
        Flags::empty().store(b.ctx, op, opcode);
        b.append_value(op)
    }

    /// An integer or float operation, with no flags.
    fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        self.simple(opcode, ty, vec![left, right])
    }

    binary_helpers! { add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, }

    /// An integer operation whose right operand is a constant.
    fn binary_const(&mut self, opcode: Opcode, left: Value, right: i128) -> Value {
        let ty = self.type_of(left);
        let right = self.int(ty, right);
        self.binary(opcode, left, right)
    }

    /// Flips every bit.
    fn not(&mut self, value: Value) -> Value {
        self.binary_const(Opcode::Xor, value, -1)
    }

    /// `icmp`.
    fn icmp(&mut self, predicate: ICmpPredicateAttr, left: Value, right: Value) -> Value {
        let b = self.builder();
        let op = llvm::ICmpOp::new(b.ctx, predicate, left, right);
        b.append_value(op.get_operation())
    }

    /// `icmp` with a constant.
    fn icmp_const(&mut self, predicate: ICmpPredicateAttr, left: Value, right: i128) -> Value {
        let ty = self.type_of(left);
        let right = self.int(ty, right);
        self.icmp(predicate, left, right)
    }

    /// `fcmp`, with no flags.
    fn fcmp(&mut self, predicate: FCmpPredicateAttr, left: Value, right: Value) -> Value {
        let b = self.builder();
        let op = llvm::FCmpOp::new(b.ctx, predicate, left, right).get_operation();
        Flags::empty().store(b.ctx, op, Opcode::FCmp);
        b.append_value(op)
    }

    /// `select`.
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.type_of(if_true);
        self.simple(Opcode::Select, ty, vec![condition, if_true, if_false])
    }

    /// `freeze`.
    fn freeze(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        self.simple(Opcode::Freeze, ty, vec![value])
    }

    /// Any cast; nothing if the value has that type. Casts of vectors of pointers are `llx` ops.
    fn cast(&mut self, opcode: Opcode, value: Value, to: TypeHandle) -> Value {
        if self.type_of(value) == to {
            return value;
        }
        let b = self.builder();
        let op = llx::create_cast(b.ctx, opcode, value, to);
        Flags::empty().store(b.ctx, op, opcode);
        b.append_value(op)
    }

    /// `bitcast`; nothing if the value has that type.
    fn bitcast(&mut self, value: Value, to: TypeHandle) -> Value {
        self.cast(Opcode::Bitcast, value, to)
    }

    /// Truncates or zero-extends an integer, or a vector of them.
    fn resize(&mut self, value: Value, to: TypeHandle) -> Value {
        let ctx = &*self.builder().ctx;
        let opcode =
            if value.get_type(ctx).bits(ctx) < to.bits(ctx) { Opcode::ZExt } else { Opcode::Trunc };
        self.cast(opcode, value, to)
    }

    /// One member of a struct or an array.
    fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let b = self.builder();
        let op =
            llvm::ExtractValueOp::new(b.ctx, aggregate, vec![index]).expect("the member exists");
        b.append_value(op.get_operation())
    }

    /// A struct or an array with one member replaced.
    fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        let b = self.builder();
        let op = llvm::InsertValueOp::new(b.ctx, aggregate, member, vec![index]);
        b.append_value(op.get_operation())
    }

    /// One element of a vector.
    fn extract_element(&mut self, vector: Value, index: u32) -> Value {
        let element = self.type_of(vector).scalar(self.builder().ctx);
        let index = self.i32(index as i32);
        self.simple(Opcode::ExtractElement, element, vec![vector, index])
    }

    /// A vector with one element replaced.
    fn insert_element(&mut self, vector: Value, element: Value, index: u32) -> Value {
        let (ty, index) = (self.type_of(vector), self.i32(index as i32));
        self.simple(Opcode::InsertElement, ty, vec![vector, element, index])
    }

    /// `shufflevector`, with -1 for poison.
    fn shuffle_vector(&mut self, left: Value, right: Value, mask: Vec<i32>) -> Value {
        let b = self.builder();
        let op = llvm::ShuffleVectorOp::new(b.ctx, left, right, mask);
        b.append_value(op.get_operation())
    }

    /// A call whose type follows from its arguments and result.
    fn call(&mut self, callee: Callee, result: TypeHandle, arguments: &[Value]) -> Value {
        let b = self.builder();
        let params = arguments.iter().map(|argument| argument.get_type(b.ctx)).collect();
        let function_type = ty::function(b.ctx, result, params, false);
        let call =
            Call::create(b.ctx, callee, function_type, arguments.to_vec(), Vec::new(), false);
        b.append_value(call.op)
    }

    /// A call of the intrinsic with this full name.
    fn intrinsic(&mut self, name: &str, result: TypeHandle, arguments: &[Value]) -> Value {
        self.call(Callee::Intrinsic(name.into()), result, arguments)
    }

    /// A call of an intrinsic that is overloaded on its result type alone.
    fn overloaded(&mut self, stem: &str, result: TypeHandle, arguments: &[Value]) -> Value {
        let name = format!("{stem}.{}", result.mangled(self.builder().ctx));
        self.call(Callee::Intrinsic(name), result, arguments)
    }

    /// Applies a combiner.
    fn combine(&mut self, combiner: Combiner, left: Value, right: Value) -> Value {
        let stem = match combiner {
            Combiner::Add => return self.add(left, right),
            Combiner::Mul => return self.mul(left, right),
            Combiner::And => return self.and(left, right),
            Combiner::Or => return self.or(left, right),
            Combiner::Xor => return self.xor(left, right),
            Combiner::FAdd => return self.binary(Opcode::FAdd, left, right),
            Combiner::FMul => return self.binary(Opcode::FMul, left, right),
            Combiner::SMin => "llvm.smin",
            Combiner::SMax => "llvm.smax",
            Combiner::UMin => "llvm.umin",
            Combiner::UMax => "llvm.umax",
            Combiner::FMin => "llvm.minnum",
            Combiner::FMax => "llvm.maxnum",
            Combiner::FMinimum => "llvm.minimum",
            Combiner::FMaximum => "llvm.maximum",
        };
        let ty = self.type_of(left);
        self.overloaded(stem, ty, &[left, right])
    }

    /// The value that a combiner leaves unchanged: -0 for `fadd`, a quiet NaN for `fmin` and `fmax`.
    fn identity(&mut self, combiner: Combiner, ty: TypeHandle) -> Value {
        let scalar = match ty.shape(self.builder().ctx).0 {
            TypeKind::Int(bits) => int_identity(combiner, bits),
            TypeKind::Float(kind) => float_identity(combiner, kind),
            _ => panic!("only integers and floats combine"),
        };
        self.splat(ty, scalar)
    }

    /// Replaces an op's only result and erases the op. The value takes over its name if it has none.
    fn replace(&mut self, op: OpPtr, value: Value) {
        let b = self.builder();
        if let (Some(name), Some((opcode, heir))) = (op.name(b.ctx), value.definition(b.ctx))
            && !opcode.is_literal()
            && heir.name(b.ctx).is_none()
        {
            heir.set_name(b.ctx, name);
        }
        b.replace_results(op, vec![value]);
    }
}

impl<'a> BuildValues<'a> for Builder<'a> {}

fn int_identity(combiner: Combiner, bits: u32) -> Constant {
    use pliron::utils::apint::APInt;
    let width = std::num::NonZero::new(bits as usize).expect("no integer has 0 bits");
    match combiner {
        Combiner::Mul => Constant::int(bits, 1),
        Combiner::And | Combiner::UMin => Constant::int(bits, -1),
        Combiner::SMin => Constant::Int(APInt::imax(width)),
        Combiner::SMax => Constant::Int(APInt::imin(width)),
        _ => Constant::int(bits, 0),
    }
}

fn float_identity(combiner: Combiner, kind: FloatKind) -> Constant {
    let value = match combiner {
        Combiner::FAdd => -0.0,
        Combiner::FMul => 1.0,
        Combiner::FMinimum => f64::INFINITY,
        Combiner::FMaximum => f64::NEG_INFINITY,
        _ => f64::NAN,
    };
    Constant::float(kind, value)
}
