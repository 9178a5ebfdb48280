//! Short questions about ops, and the facts that ride on any op.

use std::any::Any;

use pliron::{
    attribute::Attribute,
    builtin::attributes::{IdentifierAttr, TypeAttr},
    context::Context,
    derive::pliron_attr,
    dict_key,
    identifier::Identifier,
    location::Location,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    attributes::{
        AlignmentAttr, FCmpPredicateAttr, ICmpPredicateAttr, InsertExtractValueIndicesAttr,
        ShuffleVectorMaskAttr,
    },
    metadata::{ATTR_KEY_MD_ATTACHMENTS, MdAttachmentsAttr},
    op_interfaces::ATTR_KEY_LLVM_ALIGNMENT,
    ops::{
        address_of_op_attr_names::ATTR_KEY_LLVM_GLOBAL_NAME,
        alloca_op_attr_names::ATTR_KEY_LLVM_ALLOCA_ELEMENT_TYPE,
        extract_value_op_attr_names::ATTR_KEY_LLVM_EXTRACT_VALUE_INDICES,
        f_cmp_op_attr_names::ATTR_KEY_LLVM_FCMP_PREDICATE,
        i_cmp_op_attr_names::ATTR_KEY_LLVM_ICMP_PREDICATE,
        insert_value_op_attr_names::ATTR_KEY_LLVM_INSERT_VALUE_INDICES,
        shuffle_vector_op_attr_names::ATTR_KEY_LLVM_SHUFFLE_VECTOR_MASK,
    },
    types::VoidType,
};

use crate::{
    ATTR_KEY_DEBUG_LOCATION, Attachments, BlockPtr, Flags, Md, OpPtr, Opcode, Text,
    dictionary::Dictionary, metadata::DebugLocationAttr,
};

dict_key!(
    /// The attribute that holds LLVM's name of a result or a block.
    ATTR_KEY_NAME,
    "wavefold_name"
);
dict_key!(ATTR_KEY_METADATA, "wavefold_metadata");
dict_key!(ATTR_KEY_PROPS, "wavefold_props");

/// LLVM's name of a result or a block. pliron's own names cannot hold a dot.
#[pliron_attr(name = "llx.name", format = "$0", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NameAttr(pub Text);

outlined!(NameAttr);

const MALFORMED: &str = "a verified op has this attribute";

/// Questions about an op. Those for one kind of op panic on another.
pub trait OpExt: Copy + Into<OpPtr> {
    /// What the op does.
    fn opcode(self, ctx: &Context) -> Opcode {
        Opcode::of(ctx, self.into())
    }

    /// Whether the op is of this very type.
    fn is<T: Op>(self, ctx: &Context) -> bool {
        Operation::is_op::<T>(self.into(), ctx)
    }

    /// One operand.
    fn operand(self, ctx: &Context, index: usize) -> Value {
        self.into().deref(ctx).get_operand(index)
    }

    /// All operands.
    fn operands(self, ctx: &Context) -> Vec<Value> {
        self.into().deref(ctx).operands().collect()
    }

    /// The first result.
    fn result(self, ctx: &Context) -> Value {
        self.into().deref(ctx).get_result(0)
    }

    /// The type of the first result.
    fn result_type(self, ctx: &Context) -> TypeHandle {
        self.into().deref(ctx).get_type(0)
    }

    /// The first result, unless there is none or it is `void`.
    fn value(self, ctx: &Context) -> Option<Value> {
        let op = self.into().deref(ctx);
        let is_void = |ty: TypeHandle| (&*ty.deref(ctx) as &dyn Any).is::<VoidType>();
        (op.get_num_results() > 0 && !is_void(op.get_type(0))).then(|| op.get_result(0))
    }

    /// The block that holds the op.
    fn block(self, ctx: &Context) -> BlockPtr {
        self.into().deref(ctx).get_parent_block().expect("the op is in a block")
    }

    /// Where the op came from.
    fn location(self, ctx: &Context) -> Location {
        self.into().deref(ctx).loc().clone()
    }

    /// A copy of one attribute.
    fn attr<T: Attribute + Clone>(self, ctx: &Context, key: &Identifier) -> Option<T> {
        self.into().deref(ctx).attributes.find::<T>(key).cloned()
    }

    /// Sets one attribute.
    fn set_attr<T: Attribute>(self, ctx: &Context, key: &Identifier, value: T) {
        self.into().deref_mut(ctx).attributes.set(key.clone(), value);
    }

    /// The one attribute of a `gpu`, `amdgpu` or `llx` op. Each op's page names its type.
    fn props<T: Attribute + Clone>(self, ctx: &Context) -> T {
        self.try_props(ctx).expect(MALFORMED)
    }

    /// Like [`OpExt::props`], for an op that may lack it.
    fn try_props<T: Attribute + Clone>(self, ctx: &Context) -> Option<T> {
        self.attr(ctx, &ATTR_KEY_PROPS)
    }

    /// Sets the attribute that [`OpExt::props`] reads.
    fn set_props<T: Attribute>(self, ctx: &Context, props: T) {
        self.set_attr(ctx, &ATTR_KEY_PROPS, props);
    }

    /// `nsw`, `volatile`, fast-math flags and the like.
    fn flags(self, ctx: &Context) -> Flags {
        Flags::of(ctx, self.into(), self.opcode(ctx))
    }

    /// Replaces the flags.
    fn set_flags(self, ctx: &Context, flags: Flags) {
        flags.store(ctx, self.into(), self.opcode(ctx));
    }

    /// The stated alignment of a plain load, a plain store, a stack slot or a global.
    fn alignment(self, ctx: &Context) -> Option<u32> {
        self.attr(ctx, &ATTR_KEY_LLVM_ALIGNMENT).map(|AlignmentAttr(align)| align)
    }

    /// Sets what [`OpExt::alignment`] reads.
    fn set_alignment(self, ctx: &Context, align: u32) {
        self.set_attr(ctx, &ATTR_KEY_LLVM_ALIGNMENT, AlignmentAttr(align));
    }

    /// The name of the result in the input.
    fn name(self, ctx: &Context) -> Option<Text> {
        self.attr(ctx, &ATTR_KEY_NAME).map(|NameAttr(name)| name)
    }

    /// Names the result. The writer makes repeated names distinct.
    fn set_name(self, ctx: &Context, name: Text) {
        self.set_attr(ctx, &ATTR_KEY_NAME, NameAttr(name));
    }

    /// The number of the node in an instruction's `!dbg`.
    fn debug_location(self, ctx: &Context) -> Option<u32> {
        self.attr(ctx, &ATTR_KEY_DEBUG_LOCATION).map(|DebugLocationAttr(node)| node)
    }

    /// Sets an instruction's `!dbg`.
    fn set_debug_location(self, ctx: &Context, node: u32) {
        self.set_attr(ctx, &ATTR_KEY_DEBUG_LOCATION, DebugLocationAttr(node));
    }

    /// The metadata, apart from [`OpExt::debug_location`].
    fn attachments(self, ctx: &Context) -> Attachments {
        self.attr(ctx, &ATTR_KEY_METADATA).unwrap_or_else(|| {
            let op = self.into().deref(ctx);
            let stock = op.attributes.find::<MdAttachmentsAttr>(&ATTR_KEY_MD_ATTACHMENTS);
            stock
                .iter()
                .flat_map(|stock| stock.iter())
                .map(|(kind, id)| (kind.into(), Md::Ref(id)))
                .collect()
        })
    }

    /// Replaces the metadata.
    fn set_attachments(self, ctx: &Context, attachments: Attachments) {
        let attributes = &mut self.into().deref_mut(ctx).attributes;
        attributes.discard(&ATTR_KEY_MD_ATTACHMENTS);
        match attachments.is_empty() {
            true => attributes.discard(&ATTR_KEY_METADATA),
            false => attributes.set(ATTR_KEY_METADATA.clone(), attachments),
        }
    }

    /// One attachment. [`Metadata::resolve`](crate::Metadata::resolve) opens it.
    fn metadata(self, ctx: &Context, kind: &str) -> Option<Md> {
        self.attachments(ctx).get(kind).cloned()
    }

    /// Sets one attachment.
    fn set_metadata(self, ctx: &Context, kind: &str, node: Md) {
        let mut attachments = self.attachments(ctx);
        attachments.set(kind, node);
        self.set_attachments(ctx, attachments);
    }

    /// The predicate of an `ICmp`.
    fn icmp_predicate(self, ctx: &Context) -> ICmpPredicateAttr {
        self.attr(ctx, &ATTR_KEY_LLVM_ICMP_PREDICATE).expect(MALFORMED)
    }

    /// The predicate of an `FCmp`.
    fn fcmp_predicate(self, ctx: &Context) -> FCmpPredicateAttr {
        self.attr(ctx, &ATTR_KEY_LLVM_FCMP_PREDICATE).expect(MALFORMED)
    }

    /// The path of an `ExtractValue` or an `InsertValue`.
    fn value_indices(self, ctx: &Context) -> Vec<u32> {
        let indices = |key| self.attr::<InsertExtractValueIndicesAttr>(ctx, key);
        let found = indices(&ATTR_KEY_LLVM_EXTRACT_VALUE_INDICES)
            .or_else(|| indices(&ATTR_KEY_LLVM_INSERT_VALUE_INDICES));
        found.expect(MALFORMED).0
    }

    /// The mask of a `ShuffleVector`, with -1 for poison.
    fn shuffle_mask(self, ctx: &Context) -> Vec<i32> {
        self.attr::<ShuffleVectorMaskAttr>(ctx, &ATTR_KEY_LLVM_SHUFFLE_VECTOR_MASK)
            .expect(MALFORMED)
            .0
    }

    /// The element type of an `Alloca`, whose operand is the count.
    fn allocated_type(self, ctx: &Context) -> TypeHandle {
        self.attr::<TypeAttr>(ctx, &ATTR_KEY_LLVM_ALLOCA_ELEMENT_TYPE)
            .expect(MALFORMED)
            .get_type(ctx)
    }

    /// The symbol of an `AddressOf`.
    fn symbol(self, ctx: &Context) -> Identifier {
        self.attr::<IdentifierAttr>(ctx, &ATTR_KEY_LLVM_GLOBAL_NAME).expect(MALFORMED).into()
    }
}

impl OpExt for OpPtr {}

/// Whether an op has a `!dbg` or another attachment. Most have none, and one look tells.
#[inline]
pub fn has_metadata(ctx: &Context, op: OpPtr) -> bool {
    let keys = [&ATTR_KEY_DEBUG_LOCATION, &ATTR_KEY_METADATA, &ATTR_KEY_MD_ATTACHMENTS];
    op.deref(ctx).attributes.0.iter().any(|(key, _)| keys.contains(&key))
}
