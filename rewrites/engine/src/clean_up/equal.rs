//! When two ops compute the same, and what is left when one stands for both.

use std::{
    any::{Any, TypeId},
    hash::{BuildHasher, Hash, Hasher},
};

use pliron::{
    attribute::AttrObj, builtin::attributes::GivenNamesAttr, context::Context,
    identifier::Identifier, operation::Operation, r#type::Typed, value::Value,
};
use pliron_llvm::{
    attributes::{FastmathFlagsAttr, GepNoWrapFlagsAttr, IntegerOverflowFlagsAttr},
    metadata::MdAttachmentsAttr,
    op_interfaces::ATTR_KEY_NNEG_FLAG,
};
use rustc_hash::{FxBuildHasher, FxHasher};
use wavefold_dialects::{
    ATTR_KEY_DEBUG_LOCATION, ATTR_KEY_NAME, Attachments, Constant, Flags, OpExt, OpPtr, Opcode,
    OpcodeSet, ValueExt, has_metadata, op_type,
};

/// The flags that only promise something, so that dropping them is safe.
const PROMISES: Flags = Flags::FAST
    .union(Flags::INBOUNDS)
    .union(Flags::NUSW)
    .union(Flags::NUW)
    .union(Flags::NSW)
    .union(Flags::EXACT)
    .union(Flags::DISJOINT)
    .union(Flags::SAMESIGN)
    .union(Flags::NNEG)
    .union(Flags::TAIL);

/// An op, as far as it decides its results.
#[derive(Clone, Copy)]
pub(super) struct Computation {
    pub op: OpPtr,
    pub opcode: Opcode,
    /// Whether equal constants count as one operand, for IR that does not share them.
    pub reads_constants: bool,
}

impl Computation {
    /// Leaves out names, locations, metadata and the flags that [`OpExt::flags`] reads.
    fn attributes(self, op: &Operation) -> impl Iterator<Item = (&Identifier, &AttrObj)> {
        const NOTES: [TypeId; 3] = [
            TypeId::of::<GivenNamesAttr>(),
            TypeId::of::<Attachments>(),
            TypeId::of::<MdAttachmentsAttr>(),
        ];
        const FLAGS: [TypeId; 4] = [
            TypeId::of::<Flags>(),
            TypeId::of::<IntegerOverflowFlagsAttr>(),
            TypeId::of::<FastmathFlagsAttr>(),
            TypeId::of::<GepNoWrapFlagsAttr>(),
        ];
        op.attributes.0.iter().filter(move |(key, value)| {
            let kind = Any::type_id(&***value);
            let is_flag = || FLAGS.contains(&kind) || **key == ATTR_KEY_NNEG_FLAG;
            let is_note = [&ATTR_KEY_NAME, &ATTR_KEY_DEBUG_LOCATION].contains(key);
            !(is_note || NOTES.contains(&kind) || self.opcode != Opcode::Other && is_flag())
        })
    }

    fn constant(self, ctx: &Context, operand: Value) -> Option<Constant> {
        self.reads_constants.then(|| Constant::of(ctx, operand))?
    }

    pub fn fingerprint(self, ctx: &Context, hasher: &mut FxHasher) {
        let op = self.op.deref(ctx);
        let commutes = OpcodeSet::COMMUTATIVE.contains(self.opcode);
        // Sums, since neither attributes nor operands that commute have an order.
        let mut sum = 0u64;
        for (index, operand) in op.operands().enumerate() {
            let place = if commutes { 0 } else { index };
            sum = sum.wrapping_add(match self.constant(ctx, operand) {
                Some(constant) => FxBuildHasher.hash_one((place, constant)),
                None => FxBuildHasher.hash_one((operand, place)),
            });
        }
        for (_, value) in self.attributes(&op) {
            sum = sum.wrapping_add(FxBuildHasher.hash_one(value));
        }
        hasher.write_u64(sum);
        (self.opcode, op.get_type(0)).hash(hasher);
    }

    pub fn equals(self, ctx: &Context, other: OpPtr) -> bool {
        let (this, that) = (self.op.deref(ctx), other.deref(ctx));
        let same = |(a, b): (Value, Value)| {
            let is_equal = |constant| Constant::of(ctx, b) == Some(constant);
            a == b
                || a.get_type(ctx) == b.get_type(ctx) && self.constant(ctx, a).is_some_and(is_equal)
        };
        let is_swapped = || {
            OpcodeSet::COMMUTATIVE.contains(self.opcode)
                && this.operands().eq([1, 0].map(|index| that.get_operand(index)))
        };
        op_type(ctx, self.op) == op_type(ctx, other)
            && this.result_types().eq(that.result_types())
            && this.get_num_operands() == that.get_num_operands()
            && (this.operands().zip(that.operands()).all(same) || is_swapped())
            && self.attributes(&this).count() == self.attributes(&that).count()
            && self.attributes(&this).all(|(key, value)| that.attributes.0.get(key) == Some(value))
            && self.op.flags(ctx) - PROMISES == other.flags(ctx) - PROMISES
    }

    /// Gives its users the results of an equal op, which keeps only what both promise.
    pub fn yield_to(self, ctx: &mut Context, heir: OpPtr) {
        let (flags, own) = (heir.flags(ctx), self.op.flags(ctx));
        if !own.contains(flags) {
            heir.set_flags(ctx, flags & own);
        }
        if has_metadata(ctx, heir) {
            let (all, own) = (heir.attachments(ctx), self.op.attachments(ctx));
            if all != own {
                let mut common = all.clone();
                common.retain(|kind| all.get(kind) == own.get(kind));
                heir.set_attachments(ctx, common);
            }
        }
        let results: Vec<_> = self.op.deref(ctx).results().zip(heir.deref(ctx).results()).collect();
        results.into_iter().for_each(|(old, new)| old.replace_uses(ctx, new));
        Operation::erase(self.op, ctx);
    }
}
