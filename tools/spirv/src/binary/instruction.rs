//! Encodes any op of the SPIR-V dialect, by SPIR-V's grammar.
//!
//! pliron-spirv's own writer cannot declare imports, decorate parameters or learn further ops.

use std::any::TypeId;

use pliron::{
    attribute::Attribute,
    builtin::attributes::{IdentifierAttr, VecAttr},
    operation::Operation,
};
use pliron_spirv::{
    attrs::*,
    decorations::decoration_for_key,
    spirv::{Capability, Decoration, GroupOperation, Op, Word},
};
use rustc_hash::FxHashMap;
use tracel_rspirv::grammar::{
    CoreInstructionTable, LogicalOperand, OpenCLStd100InstructionTable, OperandKind,
};
use wavefold_dialects::prelude::{Context, OpExt, OpPtr, TypeExt, TypeKind, Typed};
use wavefold_rewrite::{Match, op_type};

use super::registry::Registry;
use crate::{Version, options};

/// What the grammar says of an op.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub opcode: Op,
    /// Its number in `OpenCL.std`, if the opcode is `ExtInst`.
    extended: Option<Word>,
    /// How many of its values come before its attributes.
    leading: usize,
    /// Any one of these allows it.
    capabilities: &'static [Capability],
}

#[derive(Default)]
pub(super) struct Grammar(FxHashMap<TypeId, Form>);

impl Grammar {
    pub fn form(&mut self, ctx: &Context, op: OpPtr) -> Form {
        let name = || Operation::get_opid(op, ctx).name.to_string();
        let look_up = || Form::named(&name()).expect("selected ops are named as in the grammar");
        *self.0.entry(op_type(ctx, op)).or_insert_with(look_up)
    }
}

impl Form {
    fn named(name: &str) -> Option<Self> {
        let leading = |operands: &[LogicalOperand]| {
            let inputs = operands.iter().map(|operand| operand.kind);
            let mut inputs = inputs
                .filter(|kind| !matches!(kind, OperandKind::IdResultType | OperandKind::IdResult));
            inputs.position(|kind| kind != OperandKind::IdRef).unwrap_or(usize::MAX)
        };
        let name = match name.split_once('_') {
            Some(("CL", name)) => {
                let entry = OpenCLStd100InstructionTable::iter().find(|it| it.opname == name)?;
                let (extended, leading) = (Some(entry.opcode), leading(entry.operands));
                return Some(Self { opcode: Op::ExtInst, extended, leading, capabilities: &[] });
            }
            Some((vendor, name)) => format!("{name}{vendor}"),
            None => name.into(),
        };
        let entry = CoreInstructionTable::iter().find(|entry| entry.opname == name)?;
        // The callee is an id in the grammar, and an attribute in the dialect.
        let leading = if entry.opcode == Op::FunctionCall { 0 } else { leading(entry.operands) };
        Some(Self {
            opcode: entry.opcode,
            extended: None,
            leading,
            capabilities: entry.capabilities,
        })
    }
}

/// An op's operands as words, and the decorations of its result.
pub(super) struct Encoded {
    pub operands: Vec<Word>,
    pub decorations: Vec<(Decoration, Vec<Word>)>,
}

impl Registry<'_> {
    /// Encodes an op whose operands have the ids `values`, and requests what it needs.
    pub fn encode(&mut self, op: OpPtr, form: Form, values: &[Word]) -> Match<Encoded> {
        self.request_capabilities(op, form)?;
        let (before, after) = values.split_at(form.leading.min(values.len()));
        let mut encoded = Encoded { operands: Vec::new(), decorations: Vec::new() };
        encoded.operands.extend(form.extended.iter().flat_map(|it| [self.opencl_std(), *it]));
        encoded.operands.extend(before);
        // The dialect's constructors set attributes in the grammar's order.
        for (key, attribute) in op.deref(self.ctx).attributes.0.iter() {
            let Some(decoration) = decoration_for_key(key) else {
                self.encode_attribute(&**attribute, &mut encoded.operands)?;
                continue;
            };
            let is_wrap =
                matches!(decoration, Decoration::NoSignedWrap | Decoration::NoUnsignedWrap);
            if is_wrap && !self.platform.options.asks_for(Version::V1_4) {
                self.requirements.extension(options::NO_INTEGER_WRAP);
            }
            let mut words = Vec::new();
            self.encode_attribute(&**attribute, &mut words)?;
            encoded.decorations.push((decoration, words));
        }
        encoded.operands.extend(after);
        Ok(encoded)
    }

    /// Attributes of other dialects, such as names, give no words.
    fn encode_attribute(&mut self, attribute: &dyn Attribute, out: &mut Vec<Word>) -> Match<()> {
        macro_rules! cases {
            ($($name:ident: $kind:ty => $action:expr,)+) => {
                $(if let Some($name) = attribute.as_any().downcast_ref::<$kind>() {
                    $action;
                    return Ok(());
                })+
            };
        }
        cases! {
            literal: LiteralIntegerAttr => out.push(literal.0),
            access: MemoryAccessAttr => out.extend(Some(access.0.bits()).filter(|bits| *bits != 0)),
            list: VecAttr => list.0.iter().try_for_each(|it| self.encode_attribute(&**it, out))?,
            callee: IdentifierAttr => out.push(self.function(&callee.clone().into())),
            scope: ScopeAttr => out.push(self.integer(32, scope.0 as u64)?),
            semantics: MemorySemanticsAttr => out.push(self.integer(32, semantics.0.bits().into())?),
            class: StorageClassAttr => out.push(class.0 as Word),
            rounding: FPRoundingModeAttr => out.push(rounding.0 as Word),
            fast_math: FPFastMathModeAttr => out.push(fast_math.0.bits()),
            operation: GroupOperationAttr => {
                if operation.0 == GroupOperation::ClusteredReduce {
                    self.requirements.capability(Capability::GroupNonUniformClustered)?;
                }
                out.push(operation.0 as Word)
            },
        }
        Ok(())
    }

    fn request_capabilities(&mut self, op: OpPtr, form: Form) -> Match<()> {
        use Capability::*;
        let ctx = self.ctx;
        let accessed = || match form.opcode {
            Op::AtomicStore => op.operand(ctx, 1).get_type(ctx),
            _ => op.result_type(ctx),
        };
        let by_width = |narrow, wide| if accessed().bits(ctx) == Some(64) { wide } else { narrow };
        let capability = match form.opcode {
            Op::AtomicFAddEXT => by_width(AtomicFloat32AddEXT, AtomicFloat64AddEXT),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                by_width(AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT)
            }
            opcode if (Op::AtomicLoad..=Op::AtomicXor).contains(&opcode) => {
                if accessed().kind(ctx) == TypeKind::Int(64) { Int64Atomics } else { Kernel }
            }
            Op::BitReverse => BitInstructions,
            _ if form.capabilities.contains(&Kernel) => Kernel,
            _ => form.capabilities.first().copied().unwrap_or(Kernel),
        };
        self.requirements.capability(capability)
    }
}
