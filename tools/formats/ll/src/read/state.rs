//! What the parser remembers: types for a whole `Context`, the rest for one symbol.

use std::borrow::Cow;

use pliron::{builtin::attributes::IntegerAttr, r#type::TypeHandle, value::Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavefold_dialects::{Attachments, BlockPtr, Constant, FloatKind, Name, OpPtr, Opcode};

use crate::{error::Position, syntax::Token};

/// A value with its type, which pliron would have to search for.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub ty: TypeHandle,
}

/// The types that are cheaper to look up here than in the context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Simple {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer(u32),
    Vector(TypeHandle, u32),
    Array(TypeHandle, u64),
}

/// The types that are read without tokens, as LLVM spells them.
pub const COMMON: [(&[u8], Simple); 10] = [
    (b"i32", Simple::Int(32)),
    (b"float", Simple::Float(FloatKind::Float)),
    (b"i64", Simple::Int(64)),
    (b"i1", Simple::Int(1)),
    (b"double", Simple::Float(FloatKind::Double)),
    (b"ptr addrspace(1)", Simple::Pointer(1)),
    (b"ptr addrspace(3)", Simple::Pointer(3)),
    (b"ptr addrspace(4)", Simple::Pointer(4)),
    (b"ptr addrspace(5)", Simple::Pointer(5)),
    (b"i8", Simple::Int(8)),
];

#[derive(Clone, Copy)]
pub struct Named {
    pub ty: TypeHandle,
    /// The levels within it.
    pub height: u32,
    /// The types that a mention of it writes out.
    pub parts: u64,
}

#[derive(Default)]
pub struct Types {
    pub simple: FxHashMap<Simple, TypeHandle>,
    pub common: [Option<TypeHandle>; COMMON.len()],
    /// The types that were found fit for a value.
    pub of_values: FxHashSet<TypeHandle>,
    /// The key lists the parameters, then the result. The index says whether it is variadic.
    pub functions: [FxHashMap<Vec<TypeHandle>, TypeHandle>; 2],
    /// `None` while its body is being read.
    pub named: FxHashMap<Name, Option<Named>>,
    pub is_defining: bool,
    /// Running measures, from which a named type takes its own.
    pub deepest: u32,
    pub parts: u64,
}

/// The constants of one symbol.
#[derive(Default)]
pub struct Pool<'a> {
    /// In an order where operands come first.
    pub ops: Vec<OpPtr>,
    pub by_token: FxHashMap<(TypeHandle, &'a [u8]), Value>,
    pub by_value: FxHashMap<(TypeHandle, Constant), Value>,
    pub by_text: FxHashMap<(TypeHandle, String), Value>,
    /// Whether the next operand is part of a constant expression.
    pub in_expression: bool,
    /// Whether an expression can become an instruction.
    pub in_function: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Number(u32),
    Name(Cow<'a, [u8]>),
}

impl<'a> Key<'a> {
    #[inline]
    pub fn of(token: &Token<'a>) -> Self {
        token.number().map_or_else(|| Self::Name(token.bytes()), Self::Number)
    }
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Value(Operand),
    Block(BlockPtr),
}

#[derive(Clone, Copy)]
pub struct Local {
    pub meaning: Meaning,
    pub is_defined: bool,
}

/// Most locals are small numbers, which need no hashing.
#[derive(Default)]
pub struct Table<'a> {
    /// How many locals are likely. Each kind of table grows to that when it is first needed.
    pub expected: usize,
    pub numbered: Vec<Option<Local>>,
    pub others: FxHashMap<Key<'a>, Option<Local>>,
}

impl<'a> Table<'a> {
    #[inline]
    pub fn slot(&mut self, key: Key<'a>) -> &mut Option<Local> {
        match key {
            Key::Number(number) if (number as usize) < self.expected => {
                if self.numbered.is_empty() {
                    self.numbered.resize(self.expected, None);
                }
                &mut self.numbered[number as usize]
            }
            _ => {
                if self.others.is_empty() {
                    self.others.reserve(self.expected);
                }
                self.others.entry(key).or_default()
            }
        }
    }
}

#[derive(Default)]
pub struct Locals<'a> {
    pub table: Table<'a>,
    pub next_number: u32,
    /// Each use that came before any definition.
    pub early: Vec<Token<'a>>,
    /// What each stand-in for a later value turned out to be.
    pub stand_ins: FxHashMap<Value, Value>,
}

impl Locals<'_> {
    /// Makes room for the names that a function of this many bytes is likely to have.
    pub fn reserve_for(&mut self, bytes: usize) {
        const BYTES_PER_NAME: usize = 40;
        self.table.expected = bytes / BYTES_PER_NAME;
    }

    /// The value itself, if this was only its stand-in.
    pub fn settled(&self, value: Value) -> Value {
        self.stand_ins.get(&value).copied().unwrap_or(value)
    }
}

pub struct Terminator {
    pub block: BlockPtr,
    pub opcode: Opcode,
    pub position: Position,
    /// The condition, or what is returned.
    pub operand: Option<Value>,
    pub targets: SmallVec<[BlockPtr; 2]>,
    pub cases: Vec<IntegerAttr>,
    pub attachments: Attachments,
}

pub struct PhiInputs<'a> {
    pub block: BlockPtr,
    pub index: usize,
    pub position: Position,
    pub inputs: Vec<(Value, Token<'a>, BlockPtr)>,
}

#[derive(Default)]
pub struct Flow<'a> {
    /// What the function returns.
    pub result: Option<TypeHandle>,
    pub terminators: Vec<Terminator>,
    pub phis: Vec<PhiInputs<'a>>,
}
