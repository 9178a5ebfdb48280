//! A view of constants, over the many attributes that hold them.

use std::num::NonZero;

use pliron::{
    attribute::{AttrObj, Attribute},
    builtin::{
        attr_interfaces::TypedAttrInterface,
        attributes::{FPBFloatAttr, FPDoubleAttr, FPHalfAttr, FPSingleAttr, IntegerAttr},
    },
    context::Context,
    identifier::Identifier,
    op::Op,
    r#type::{TypeHandle, TypedHandle},
    utils::{apfloat::Float, apint::APInt},
    value::Value,
};
use pliron_llvm::{
    attributes::{
        AggregateAttr, BytesAttr, PoisonAttr, SplatAttr, SymbolAddrAttr, UndefAttr, ZeroAttr,
    },
    ops::{AddressOfOp, constant_op_attr_names::ATTR_KEY_LLVM_CONSTANT_VALUE},
};

use crate::{FloatKind, OpExt, OpPtr, Opcode, TypeExt, TypeKind, llx::WideFloatAttr};

/// A constant without its type. Constant expressions are ordinary ops, and so is an aggregate
/// that holds one ([`Opcode::Aggregate`]).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer.
    Int(APInt),
    /// The bits of a float.
    Float(u128),
    /// `null`, `zeroinitializer` or `none`: all bits are 0, even where the space's null is -1.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// An array of `i8`.
    Bytes(Vec<u8>),
    /// A vector with the same value in each element.
    Splat(Box<Constant>),
    /// The members of a vector, an array or a struct.
    Aggregate(Vec<Constant>),
    /// The address of a global or a function.
    Symbol(Identifier),
}

/// pliron prints every NaN alike, so only the plain quiet one fits its attributes.
fn is_odd_nan(kind: TypeKind, bits: u128) -> bool {
    let (infinity, quiet): (u128, u128) = match kind {
        TypeKind::Float(FloatKind::Half) => (0x7c00, 0x7e00),
        TypeKind::Float(FloatKind::BFloat) => (0x7f80, 0x7fc0),
        TypeKind::Float(FloatKind::Float) => (0x7f80_0000, 0x7fc0_0000),
        TypeKind::Float(FloatKind::Double) => (0x7ff << 52, 0xfff << 51),
        _ => return false,
    };
    let magnitude = bits & (quiet.next_power_of_two() - 1);
    magnitude > infinity && bits != quiet
}

impl Constant {
    /// An integer of this width, cut off or sign-extended.
    pub fn int(bits: u32, value: i128) -> Self {
        Self::Int(APInt::from_i128(
            value,
            NonZero::new(bits as usize).expect("no integer has 0 bits"),
        ))
    }

    /// The float of this kind that is nearest to `value`. Only kinds of up to 64 bits.
    pub fn float(kind: FloatKind, value: f64) -> Self {
        Self::Float(match kind {
            FloatKind::Half => half::f16::from_f64(value).to_bits().into(),
            FloatKind::BFloat => half::bf16::from_f64(value).to_bits().into(),
            FloatKind::Float => (value as f32).to_bits().into(),
            FloatKind::Double => value.to_bits().into(),
            _ => panic!("`{}` is wider than a double", kind.keyword()),
        })
    }

    /// The constant that a value is.
    pub fn of(ctx: &Context, value: Value) -> Option<Self> {
        let op = value.defining_op()?;
        let opcode = op.opcode(ctx);
        Self::of_op(ctx, op, opcode)
    }

    /// The constant that an op with this opcode makes.
    pub fn of_op(ctx: &Context, op: OpPtr, opcode: Opcode) -> Option<Self> {
        match opcode {
            Opcode::Constant => {
                op.deref(ctx).attributes.0.values().find_map(|value| Self::of_attr(&**value))
            }
            Opcode::Zero => Some(Self::Zero),
            Opcode::Undef => Some(Self::Undef),
            Opcode::Poison => Some(Self::Poison),
            Opcode::AddressOf => Some(Self::Symbol(op.symbol(ctx))),
            _ => None,
        }
    }

    /// The constant that an attribute holds.
    pub fn of_attr(attr: &dyn Attribute) -> Option<Self> {
        let attr = attr.as_any();
        macro_rules! cases {
            ($($name:ident: $kind:ty => $constant:expr,)+) => {
                $(if let Some($name) = attr.downcast_ref::<$kind>() { return Some($constant); })+
            };
        }
        cases! {
            int: IntegerAttr => Self::Int(int.value()),
            float: FPSingleAttr => Self::Float(float.0.to_bits()),
            float: FPDoubleAttr => Self::Float(float.0.to_bits()),
            float: FPHalfAttr => Self::Float(float.0.to_bits()),
            float: FPBFloatAttr => Self::Float(float.0.to_bits()),
            splat: SplatAttr => Self::Splat(Box::new(Self::of_attr(splat.element())?)),
            list: AggregateAttr => {
                Self::Aggregate(list.elements().iter().map(|member| Self::of_attr(&**member)).collect::<Option<_>>()?)
            },
            _zero: ZeroAttr => Self::Zero,
            _undef: UndefAttr => Self::Undef,
            _poison: PoisonAttr => Self::Poison,
            bytes: BytesAttr => Self::Bytes(bytes.as_ref().clone()),
            address: SymbolAddrAttr => Self::Symbol(address.symbol().clone()),
            float: WideFloatAttr => Self::Float(u128::from(float.high) << 64 | u128::from(float.low)),
        }
        None
    }

    /// The stock attribute for this constant, which must fit `ty`.
    pub fn into_attr(self, ctx: &Context, ty: TypeHandle) -> Box<dyn TypedAttrInterface> {
        const MISFIT: &str = "the constant fits its type";
        match self {
            Self::Int(value) => {
                Box::new(IntegerAttr::new(TypedHandle::from_handle(ty, ctx).expect(MISFIT), value))
            }
            Self::Float(bits) => match ty.kind(ctx) {
                kind if is_odd_nan(kind, bits) => {
                    Box::new(WideFloatAttr { ty, high: 0, low: bits as u64 })
                }
                TypeKind::Float(FloatKind::Half) => Box::new(FPHalfAttr(Float::from_bits(bits))),
                TypeKind::Float(FloatKind::BFloat) => {
                    Box::new(FPBFloatAttr(Float::from_bits(bits)))
                }
                TypeKind::Float(FloatKind::Float) => Box::new(FPSingleAttr(Float::from_bits(bits))),
                TypeKind::Float(FloatKind::Double) => {
                    Box::new(FPDoubleAttr(Float::from_bits(bits)))
                }
                _ => Box::new(WideFloatAttr { ty, high: (bits >> 64) as u64, low: bits as u64 }),
            },
            Self::Zero => Box::new(ZeroAttr(ty)),
            Self::Undef => Box::new(UndefAttr(ty)),
            Self::Poison => Box::new(PoisonAttr(ty)),
            Self::Bytes(bytes) => Box::new(BytesAttr::new(bytes)),
            Self::Splat(element) => {
                let element = element.into_attr(ctx, ty.scalar(ctx));
                Box::new(SplatAttr::new(element, TypedHandle::from_handle(ty, ctx).expect(MISFIT)))
            }
            Self::Aggregate(members) => {
                let member = |(index, member): (u64, Self)| {
                    member.into_attr(ctx, ty.member(ctx, index).expect(MISFIT))
                };
                Box::new(AggregateAttr::new((0..).zip(members).map(member).collect(), ty))
            }
            Self::Symbol(symbol) => Box::new(SymbolAddrAttr::new(
                symbol,
                TypedHandle::from_handle(ty, ctx).expect(MISFIT),
            )),
        }
    }

    /// An op, in no block, that makes this constant.
    pub fn into_op(self, ctx: &mut Context, ty: TypeHandle) -> OpPtr {
        let opcode = match self {
            Self::Zero => Opcode::Zero,
            Self::Undef => Opcode::Undef,
            Self::Poison => Opcode::Poison,
            Self::Symbol(symbol) => {
                let space = ty.address_space(ctx).expect("an address is a pointer");
                return AddressOfOp::new(ctx, symbol, space).get_operation();
            }
            _ => Opcode::Constant,
        };
        let op = opcode.create(ctx, vec![ty], Vec::new());
        if opcode == Opcode::Constant {
            let value: AttrObj = self.into_attr(ctx, ty);
            op.deref_mut(ctx).attributes.0.insert(ATTR_KEY_LLVM_CONSTANT_VALUE.clone(), value);
        }
        op
    }

    /// One member of a vector, an array or a struct.
    pub fn member(&self, index: usize) -> Option<Self> {
        match self {
            Self::Zero | Self::Undef | Self::Poison => Some(self.clone()),
            Self::Bytes(bytes) => Some(Self::int(8, (*bytes.get(index)?).into())),
            Self::Splat(element) => Some((**element).clone()),
            Self::Aggregate(members) => members.get(index).cloned(),
            Self::Int(_) | Self::Float(_) | Self::Symbol(_) => None,
        }
    }

    /// Calls `visit` with each symbol in the constant.
    pub fn for_each_symbol(&self, visit: &mut impl FnMut(&Identifier)) {
        match self {
            Self::Symbol(symbol) => visit(symbol),
            Self::Splat(element) => element.for_each_symbol(visit),
            Self::Aggregate(members) => {
                members.iter().for_each(|member| member.for_each_symbol(visit))
            }
            _ => {}
        }
    }
}
