//! A view of calls that is the same for functions, pointers, intrinsics and inline assembly.

use std::{any::TypeId, cell::Ref, ops::Range};

use crate::Root;
use pliron::{
    builtin::{
        attributes::{BoolAttr, IdentifierAttr, StringAttr, TypeAttr},
        op_interfaces::ATTR_KEY_CALLEE_TYPE,
    },
    context::Context,
    derive::{format, pliron_attr},
    dict_key,
    identifier::Identifier,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    ops::{
        self as llvm,
        call_intrinsic_op_attr_names::{
            ATTR_KEY_LLVM_INTRINSIC_ATTRS, ATTR_KEY_LLVM_INTRINSIC_NAME,
            ATTR_KEY_LLVM_INTRINSIC_TYPE,
        },
        call_op_attr_names::{ATTR_KEY_LLVM_CALL_ATTRS, ATTR_KEY_LLVM_CALL_CALLEE},
        inline_asm_op_attr_names::{
            ATTR_KEY_LLVM_INLINE_ASM_ATTRS, ATTR_KEY_LLVM_INLINE_ASM_CONSTRAINTS,
            ATTR_KEY_LLVM_INLINE_ASM_SIDE_EFFECTS, ATTR_KEY_LLVM_INLINE_ASM_TEMPLATE,
        },
    },
    types::FuncType,
};

use crate::{
    Attributes, OpExt, OpPtr, Opcode, Signature, Text, attributes::ATTR_KEY_SIGNATURE,
    dictionary::Dictionary, llx, ty,
};

dict_key!(ATTR_KEY_BUNDLES, "wavefold_bundles");

/// What a call calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A function or an alias of the module.
    Direct(Identifier),
    /// A pointer, which is the call's first operand.
    Indirect(Value),
    /// An intrinsic, by its full name. It needs no declaration.
    Intrinsic(String),
    /// Inline assembly.
    Asm {
        /// The instructions.
        template: String,
        /// The constraints on results and arguments.
        constraints: String,
        /// Whether it does more than compute its results.
        side_effects: bool,
    },
}

/// An operand bundle. Its operands follow the arguments.
#[format("$tag ` x ` $operands")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Such as `convergencectrl`.
    pub tag: Text,
    /// How many operands it has.
    pub operands: usize,
}

#[pliron_attr(name = "llx.bundles", format = "`[` vec($0, CharSpace(`,`)) `]`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct BundlesAttr(Vec<Bundle>);

/// Any call. It has one result, which may be `void`. It can be a pattern's root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The op.
    pub op: OpPtr,
}

impl Root for Call {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        Self::of(ctx, op)
    }

    fn op_types() -> Vec<TypeId> {
        Opcode::Call.op_types()
    }
}

impl Call {
    /// The view of `op`, if it is a call.
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        (op.opcode(ctx) == Opcode::Call).then_some(Self { op })
    }

    /// Makes a call in no block. `operands` are the arguments, then those of the bundles.
    ///
    /// The op is a stock one unless there are bundles, or `irregular` says that its verifier would
    /// object: to a callee that is an alias, has another type, or is a variadic intrinsic.
    pub fn create(
        ctx: &mut Context,
        callee: Callee,
        function_type: TypeHandle,
        mut operands: Vec<Value>,
        bundles: Vec<Bundle>,
        irregular: bool,
    ) -> Self {
        let result = function_type
            .deref(ctx)
            .downcast_ref::<FuncType>()
            .expect("a function type")
            .result_type();
        let info = match callee {
            _ if irregular || !bundles.is_empty() => llx::CallOp::get_concrete_op_info(),
            Callee::Intrinsic(_) => llvm::CallIntrinsicOp::get_concrete_op_info(),
            Callee::Asm { .. } => llvm::InlineAsmOp::get_concrete_op_info(),
            _ => llvm::CallOp::get_concrete_op_info(),
        };
        if let Callee::Indirect(pointer) = callee {
            operands.insert(0, pointer);
        }
        let op = Operation::new(ctx, info, vec![result], operands, Vec::new(), 0);
        let function_type = TypeAttr::new(function_type);
        match callee {
            Callee::Direct(symbol) => {
                op.set_attr(ctx, &ATTR_KEY_LLVM_CALL_CALLEE, IdentifierAttr::new(symbol));
                op.set_attr(ctx, &ATTR_KEY_CALLEE_TYPE, function_type);
            }
            Callee::Indirect(_) => op.set_attr(ctx, &ATTR_KEY_CALLEE_TYPE, function_type),
            Callee::Intrinsic(name) => {
                op.set_attr(ctx, &ATTR_KEY_LLVM_INTRINSIC_NAME, StringAttr::new(name));
                op.set_attr(ctx, &ATTR_KEY_LLVM_INTRINSIC_TYPE, function_type);
            }
            Callee::Asm { template, constraints, side_effects } => {
                op.set_attr(ctx, &ATTR_KEY_LLVM_INLINE_ASM_TEMPLATE, StringAttr::new(template));
                op.set_attr(
                    ctx,
                    &ATTR_KEY_LLVM_INLINE_ASM_CONSTRAINTS,
                    StringAttr::new(constraints),
                );
                op.set_attr(
                    ctx,
                    &ATTR_KEY_LLVM_INLINE_ASM_SIDE_EFFECTS,
                    BoolAttr::new(side_effects),
                );
            }
        }
        if !bundles.is_empty() {
            op.set_attr(ctx, &ATTR_KEY_BUNDLES, BundlesAttr(bundles));
        }
        Self { op }
    }

    /// What it calls.
    pub fn callee(self, ctx: &Context) -> Callee {
        let string = |key| self.op.attr::<StringAttr>(ctx, key).map(String::from);
        if let Some(name) = string(&ATTR_KEY_LLVM_INTRINSIC_NAME) {
            Callee::Intrinsic(name)
        } else if let Some(symbol) = self.op.attr::<IdentifierAttr>(ctx, &ATTR_KEY_LLVM_CALL_CALLEE)
        {
            Callee::Direct(symbol.into())
        } else if let Some(template) = string(&ATTR_KEY_LLVM_INLINE_ASM_TEMPLATE) {
            let constraints = string(&ATTR_KEY_LLVM_INLINE_ASM_CONSTRAINTS).unwrap_or_default();
            let side_effects =
                self.op.attr::<BoolAttr>(ctx, &ATTR_KEY_LLVM_INLINE_ASM_SIDE_EFFECTS);
            Callee::Asm {
                template,
                constraints,
                side_effects: side_effects.is_some_and(bool::from),
            }
        } else {
            Callee::Indirect(self.op.operand(ctx, 0))
        }
    }

    /// The full name of the intrinsic that it calls, borrowed from the op.
    pub fn intrinsic(self, ctx: &Context) -> Option<Ref<'_, str>> {
        Ref::filter_map(self.op.deref(ctx), |op| {
            op.attributes.find(&ATTR_KEY_LLVM_INTRINSIC_NAME).map(StringAttr::as_str)
        })
        .ok()
    }

    /// Whether it calls this intrinsic, with or without a suffix. Mind names that extend others,
    /// as `llvm.memcpy.inline` does.
    pub fn is_intrinsic(self, ctx: &Context, stem: &str) -> bool {
        self.intrinsic(ctx).is_some_and(|name| {
            name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// Whether it calls through a pointer.
    pub fn is_indirect(self, ctx: &Context) -> bool {
        let attributes = &self.op.deref(ctx).attributes;
        attributes.find::<StringAttr>(&ATTR_KEY_LLVM_INTRINSIC_NAME).is_none()
            && attributes.find::<IdentifierAttr>(&ATTR_KEY_LLVM_CALL_CALLEE).is_none()
            && attributes.find::<StringAttr>(&ATTR_KEY_LLVM_INLINE_ASM_TEMPLATE).is_none()
    }

    /// The operand bundles.
    pub fn bundles(self, ctx: &Context) -> Vec<Bundle> {
        let bundles = self.op.is::<llx::CallOp>(ctx).then(|| self.op.attr(ctx, &ATTR_KEY_BUNDLES));
        bundles.flatten().map_or_else(Vec::new, |BundlesAttr(bundles)| bundles)
    }

    /// Where the arguments are among the operands.
    pub fn argument_range(self, ctx: &Context) -> Range<usize> {
        if self.op.is::<llvm::CallIntrinsicOp>(ctx) {
            return 0..self.op.deref(ctx).get_num_operands();
        }
        let in_bundles = self
            .bundles(ctx)
            .iter()
            .fold(0, |sum: usize, bundle| sum.saturating_add(bundle.operands));
        usize::from(self.is_indirect(ctx))
            ..self.op.deref(ctx).get_num_operands().saturating_sub(in_bundles)
    }

    /// The arguments.
    pub fn arguments(self, ctx: &Context) -> Vec<Value> {
        let op = self.op.deref(ctx);
        self.argument_range(ctx).map(|index| op.get_operand(index)).collect()
    }

    /// The function type that the call states.
    pub fn function_type(self, ctx: &Context) -> TypeHandle {
        let stated = |key| self.op.attr::<TypeAttr>(ctx, key).map(|attr| attr.get_type(ctx));
        stated(&ATTR_KEY_LLVM_INTRINSIC_TYPE)
            .or_else(|| stated(&ATTR_KEY_CALLEE_TYPE))
            .unwrap_or_else(|| {
                let params =
                    self.arguments(ctx).iter().map(|argument| argument.get_type(ctx)).collect();
                ty::function(ctx, self.op.result_type(ctx), params, false)
            })
    }

    /// Whether it may take more arguments than its type lists.
    pub fn is_variadic(self, ctx: &Context) -> bool {
        self.function_type(ctx).deref(ctx).downcast_ref().is_some_and(FuncType::is_var_arg)
    }

    /// The convention and the attributes at the call.
    pub fn signature(self, ctx: &Context) -> Signature {
        self.op.attr(ctx, &ATTR_KEY_SIGNATURE).unwrap_or_else(|| {
            let keys = [
                &ATTR_KEY_LLVM_CALL_ATTRS,
                &ATTR_KEY_LLVM_INTRINSIC_ATTRS,
                &ATTR_KEY_LLVM_INLINE_ASM_ATTRS,
            ];
            let op = self.op.deref(ctx);
            let stock = keys.iter().find_map(|key| op.attributes.find(key));
            let attributes =
                stock.map(|stock| Attributes::from_stock(ctx, stock)).unwrap_or_default();
            Signature { attributes, ..Signature::default() }
        })
    }

    /// Sets what [`Call::signature`] reads. Stock pliron-llvm cannot hold it.
    pub fn set_signature(self, ctx: &Context, signature: Signature) {
        self.op.set_attr(ctx, &ATTR_KEY_SIGNATURE, signature);
    }

    /// Removes an attribute from the call, wherever it is kept, and says whether it was there.
    pub fn remove_attribute(self, ctx: &Context, key: &str) -> bool {
        crate::function::remove_attribute(ctx, self.op, &ATTR_KEY_LLVM_CALL_ATTRS, key)
    }
}
