//! The flags of an instruction, wherever they are kept.

use pliron::{
    attribute::{Attribute, AttributeDict},
    builtin::attributes::BoolAttr,
    context::Context,
    derive::pliron_attr,
    dict_key,
    identifier::Identifier,
    operation::Operation,
};
use pliron_llvm::{
    attributes::{
        FastmathFlags, FastmathFlagsAttr, GepNoWrapFlags, GepNoWrapFlagsAttr,
        IntegerOverflowFlagsAttr,
    },
    op_interfaces::{
        ATTR_KEY_FAST_MATH_FLAGS, ATTR_KEY_INTEGER_OVERFLOW_FLAGS, ATTR_KEY_LLVM_VOLATILE,
        ATTR_KEY_NNEG_FLAG,
    },
    ops::{
        CallIntrinsicOp, CallOp,
        call_intrinsic_op_attr_names::ATTR_KEY_LLVM_INTRINSIC_FASTMATH_FLAGS,
        call_op_attr_names::ATTR_KEY_LLVM_CALL_FASTMATH_FLAGS,
        get_element_ptr_op_attr_names::ATTR_KEY_LLVM_GEP_NO_WRAP_FLAGS,
        select_op_attr_names::ATTR_KEY_LLVM_SELECT_FAST_MATH_FLAGS,
    },
};

use crate::{OpPtr, Opcode, TypeExt, TypeKind, dictionary::Dictionary, macros::Words};

dict_key!(ATTR_KEY_FLAGS, "wavefold_flags");

/// The keywords that qualify an instruction. Each is named as in LLVM.
#[pliron_attr(name = "llx.flags", verifier = "succ")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

bitflags::bitflags! {
    impl Flags: u32 {
        const NNAN = 1;
        const NINF = 1 << 1;
        const NSZ = 1 << 2;
        const ARCP = 1 << 3;
        const CONTRACT = 1 << 4;
        const AFN = 1 << 5;
        const REASSOC = 1 << 6;
        const INBOUNDS = 1 << 7;
        const NUSW = 1 << 8;
        const NUW = 1 << 9;
        const NSW = 1 << 10;
        const EXACT = 1 << 11;
        const DISJOINT = 1 << 12;
        const SAMESIGN = 1 << 13;
        const NNEG = 1 << 14;
        /// Of a plain load or store. An atomic keeps it in its [`Access`](crate::Access).
        const VOLATILE = 1 << 15;
        const TAIL = 1 << 16;
        const MUSTTAIL = 1 << 17;
        const NOTAIL = 1 << 18;
        const ALIGNSTACK = 1 << 19;
        const INTELDIALECT = 1 << 20;
        const UNWIND = 1 << 21;
        const INALLOCA = 1 << 22;
        const SWIFTERROR = 1 << 23;
        /// The op is written as a constant expression for as long as its operands are constants.
        const CONSTANT_EXPR = 1 << 24;
    }
}

words_syntax!(Flags);
outlined!(Flags);

impl Words for Flags {
    fn to_words(&self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_lowercase()).collect()
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        words.iter().map(|word| Self::from_name(&word.to_uppercase())).collect()
    }
}

/// The stock attribute that holds some of an op's flags.
enum StockFlags {
    Overflow,
    Gep,
    /// The key, and whether the stock verifier demands it.
    FastMath(&'static Identifier, bool),
    Single(&'static Identifier, Flags, bool),
    None,
}

impl StockFlags {
    fn of(ctx: &Context, op: OpPtr, opcode: Opcode) -> Self {
        use Opcode::*;
        match opcode {
            Add | Sub | Mul | Shl => Self::Overflow,
            Gep => Self::Gep,
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FPExt | FPTrunc => {
                Self::FastMath(&ATTR_KEY_FAST_MATH_FLAGS, true)
            }
            ZExt | UIToFP => Self::Single(&ATTR_KEY_NNEG_FLAG, Flags::NNEG, true),
            Load | Store => Self::Single(&ATTR_KEY_LLVM_VOLATILE, Flags::VOLATILE, false),
            Select if matches!(op.deref(ctx).get_type(0).shape(ctx).0, TypeKind::Float(_)) => {
                Self::FastMath(&ATTR_KEY_LLVM_SELECT_FAST_MATH_FLAGS, false)
            }
            Call if Operation::is_op::<CallOp>(op, ctx) => {
                Self::FastMath(&ATTR_KEY_LLVM_CALL_FASTMATH_FLAGS, false)
            }
            Call if Operation::is_op::<CallIntrinsicOp>(op, ctx) => {
                Self::FastMath(&ATTR_KEY_LLVM_INTRINSIC_FASTMATH_FLAGS, false)
            }
            _ => Self::None,
        }
    }
}

fn put<T: Attribute>(attributes: &mut AttributeDict, key: &Identifier, keep: bool, value: T) {
    if keep {
        attributes.set(key.clone(), value);
    } else {
        attributes.discard(key);
    }
}

impl Flags {
    /// All the fast-math flags.
    pub const FAST: Self = Self(0x7f);
    const GEP: Self = Self::INBOUNDS.union(Self::NUSW).union(Self::NUW);
    const GEP_SHIFT: u32 = 7;

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// The flags of an op whose opcode is known.
    pub fn of(ctx: &Context, op: OpPtr, opcode: Opcode) -> Self {
        let attributes = &op.deref(ctx).attributes;
        if attributes.0.is_empty() {
            return Self::empty();
        }
        let stock = match StockFlags::of(ctx, op, opcode) {
            StockFlags::Overflow => (attributes.find(&ATTR_KEY_INTEGER_OVERFLOW_FLAGS)).map(
                |stock: &IntegerOverflowFlagsAttr| {
                    Self::NUW.when(stock.nuw) | Self::NSW.when(stock.nsw)
                },
            ),
            StockFlags::Gep => (attributes.find(&ATTR_KEY_LLVM_GEP_NO_WRAP_FLAGS)).map(
                |stock: &GepNoWrapFlagsAttr| {
                    Self(u32::from(stock.0.normalized().bits()) << Self::GEP_SHIFT)
                },
            ),
            StockFlags::FastMath(key, _) => {
                attributes.find(key).map(|stock: &FastmathFlagsAttr| Self(stock.0.bits().into()))
            }
            StockFlags::Single(key, flag, _) => {
                attributes.find(key).map(|stock: &BoolAttr| flag.when(stock.clone().into()))
            }
            StockFlags::None => None,
        };
        stock.unwrap_or_default() | attributes.find(&ATTR_KEY_FLAGS).copied().unwrap_or_default()
    }

    /// Sets the flags of an op whose opcode is known, with the attributes that its verifier demands.
    pub fn store(self, ctx: &Context, op: OpPtr, opcode: Opcode) {
        let stock = StockFlags::of(ctx, op, opcode);
        let attributes = &mut op.deref_mut(ctx).attributes;
        let held = match stock {
            StockFlags::Overflow => {
                let (nuw, nsw) = (self.contains(Self::NUW), self.contains(Self::NSW));
                put(
                    attributes,
                    &ATTR_KEY_INTEGER_OVERFLOW_FLAGS,
                    true,
                    IntegerOverflowFlagsAttr { nsw, nuw },
                );
                Self::NUW | Self::NSW
            }
            StockFlags::Gep => {
                let stock = GepNoWrapFlags::from_bits_truncate((self.0 >> Self::GEP_SHIFT) as u8);
                put(
                    attributes,
                    &ATTR_KEY_LLVM_GEP_NO_WRAP_FLAGS,
                    !stock.is_empty(),
                    GepNoWrapFlagsAttr::from(stock),
                );
                Self::GEP
            }
            StockFlags::FastMath(key, demanded) => {
                let stock = FastmathFlags::from_bits_truncate(self.0 as u8);
                put(attributes, key, demanded || !stock.is_empty(), FastmathFlagsAttr(stock));
                Self::FAST
            }
            StockFlags::Single(key, flag, demanded) => {
                put(
                    attributes,
                    key,
                    demanded || self.contains(flag),
                    BoolAttr::new(self.contains(flag)),
                );
                flag
            }
            StockFlags::None => Self::empty(),
        };
        let rest = self - held;
        put(attributes, &ATTR_KEY_FLAGS, !rest.is_empty(), rest);
    }
}
