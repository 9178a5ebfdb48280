//! The one op, and its operands.

use std::{cell::Ref, sync::LazyLock};

use pliron::{
    derive::{format, pliron_attr, pliron_op},
    dict_key,
    operation::Operation,
};
use rustc_hash::FxHashMap;
use spirv::{
    BuiltIn, Decoration, FPRoundingMode, GroupOperation, MemorySemantics, Op as Core,
    OpenclStd100Op as OpenCl, Scope, StorageClass,
};
use wavefold_dialects::prelude::*;

dict_key!(ATTR_KEY_INSTRUCTION, "spirv_instruction");

/// Any instruction of a function's body. Its [`Instruction`] says which.
#[pliron_op(name = "spirv.instruction", format, verifier = "succ")]
pub struct InstructionOp;

/// What an instruction does.
#[derive(Clone, Copy, Debug)]
pub enum Code {
    /// An instruction of SPIR-V itself.
    Core(Core),
    /// One of the `OpenCL.std` set.
    OpenCl(OpenCl),
}

/// The instruction of `OpenCL.std` with this name, if it is no load, store or `printf`.
pub fn extended_instruction(name: &str) -> Option<OpenCl> {
    static BY_NAME: LazyLock<FxHashMap<String, OpenCl>> = LazyLock::new(|| {
        let all = (0..=OpenCl::u_mad_hi as u32).filter_map(OpenCl::from_u32);
        let others = [OpenCl::vloadn..=OpenCl::vstorea_halfn_r, OpenCl::printf..=OpenCl::prefetch];
        let wanted = all.filter(|code| !others.iter().any(|range| range.contains(code)));
        wanted.map(|code| (format!("{code:?}"), code)).collect()
    });
    BY_NAME.get(name).copied()
}

/// One word of an instruction, after its result.
#[format]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The id of the op's next operand.
    Value,
    /// This very word.
    Literal(u32),
    /// The id of a 32-bit constant.
    Constant(u32),
    /// The id of a function or a variable.
    Symbol(Identifier),
    /// The id of the input variable of this [`BuiltIn`], which points to the result's type.
    Input(u32),
    /// The id of the `OpenCL.std` set.
    OpenCl,
}

/// A slot, with the value that fills it if it is a [`Slot::Value`].
#[derive(Clone, Debug)]
pub struct Operand(Slot, Option<Value>);

macro_rules! conversions {
    ($($name:ident: $from:ty => $to:ty = $body:expr;)+) => {$(
        impl From<$from> for $to {
            fn from($name: $from) -> Self {
                $body
            }
        }
    )+};
}

conversions! {
    core: Core => Code = Self::Core(core);
    extended: OpenCl => Code = Self::OpenCl(extended);
    value: Value => Operand = Self(Slot::Value, Some(value));
    value: &Value => Operand = Self::from(*value);
    word: u32 => Operand = Self(Slot::Literal(word), None);
    lanes: GroupOperation => Operand = Self::from(lanes as u32);
    class: StorageClass => Operand = Self::from(class as u32);
    mode: FPRoundingMode => Operand = Self::from(mode as u32);
    scope: Scope => Operand = Self(Slot::Constant(scope as u32), None);
    semantics: MemorySemantics => Operand = Self(Slot::Constant(semantics.bits()), None);
    symbol: Identifier => Operand = Self(Slot::Symbol(symbol), None);
    built_in: BuiltIn => Operand = Self(Slot::Input(built_in as u32), None);
}

/// A list of [`Operand`]s of different kinds, in the order of SPIR-V's grammar.
#[macro_export]
macro_rules! operands {
    ($($operand:expr),+ $(,)?) => { vec![$($crate::Operand::from($operand)),+] };
}

/// A decoration's number, then its operand if it has one.
#[format("`(` vec($0, CharSpace(`,`)) `)`")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Decorated(Vec<u32>);

/// All of an instruction but its values.
#[pliron_attr(
    name = "spirv.instruction",
    format = "`<` $opcode ` [` vec($slots, CharSpace(`,`)) `] [` vec($decorations, CharSpace(`,`)) `]>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    opcode: u32,
    slots: Vec<Slot>,
    decorations: Vec<Decorated>,
}

impl Instruction {
    /// Makes an op in no block.
    pub(crate) fn create(
        ctx: &mut Context,
        code: Code,
        result: Option<TypeHandle>,
        operands: impl Iterator<Item = Operand>,
    ) -> OpPtr {
        let (opcode, mut slots) = match code {
            Code::Core(opcode) => (opcode, Vec::new()),
            Code::OpenCl(number) => {
                (Core::ExtInst, vec![Slot::OpenCl, Slot::Literal(number as u32)])
            }
        };
        let mut values = Vec::new();
        for Operand(slot, value) in operands {
            slots.push(slot);
            values.extend(value);
        }
        let info = InstructionOp::get_concrete_op_info();
        let op = Operation::new(ctx, info, Vec::from_iter(result), values, Vec::new(), 0);
        let this = Self { opcode: opcode as u32, slots, decorations: Vec::new() };
        op.set_attr(ctx, &ATTR_KEY_INSTRUCTION, this);
        op
    }

    /// The instruction of an [`InstructionOp`].
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Ref<'_, Self>> {
        Ref::filter_map(op.deref(ctx), |op| op.attributes.get(&ATTR_KEY_INSTRUCTION)).ok()
    }

    /// Whether the op is an instruction with this opcode.
    pub fn is(ctx: &Context, op: OpPtr, opcode: Core) -> bool {
        Self::of(ctx, op).is_some_and(|this| this.opcode == opcode as u32)
    }

    /// Decorates the result of an instruction.
    pub fn decorate(ctx: &Context, result: Value, decoration: Decoration, operand: Option<u32>) {
        let mut op = result.defining_op().expect("a result").deref_mut(ctx);
        let this: &mut Self = op.attributes.get_mut(&ATTR_KEY_INSTRUCTION).expect("an instruction");
        this.decorations.push(Decorated([decoration as u32].into_iter().chain(operand).collect()));
    }

    /// Its opcode.
    pub fn opcode(&self) -> Core {
        Core::from_u32(self.opcode).expect("it was made from one")
    }

    /// Its operands.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The decorations of its result, each with its operands.
    pub fn decorations(&self) -> impl Iterator<Item = (Decoration, &[u32])> {
        self.decorations.iter().map(|Decorated(words)| {
            (Decoration::from_u32(words[0]).expect("it was made from one"), &words[1..])
        })
    }
}
