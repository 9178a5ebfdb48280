//! Stack slots, addresses, loads, stores, atomics and fences.

use pliron::result::Result;
use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{Gep, prelude::*};

use crate::{
    metadata::{self, Kinds},
    syntax::{dictionary, list, string, when},
    writer::Writer,
};

/// MLIR packs a constant index into 29 bits.
const CONSTANT_INDICES: std::ops::Range<i32> = -(1 << 28)..1 << 28;

/// ` syncscope("agent") acquire`.
fn synchronization(access: &Access) -> String {
    let scope = format!(" syncscope({})", string(&access.scope));
    format!("{} {}", when(!access.scope.is_empty(), &scope), access.ordering.keyword())
}

impl Writer<'_> {
    fn memory_attributes(&mut self, op: OpPtr, align: Option<u64>, kinds: Kinds) -> String {
        let mut entries = Vec::from_iter(align.map(|align| format!("alignment = {align} : i64")));
        entries.extend(self.metadata_entries(&op.attachments(self.ctx), kinds));
        dictionary(&entries)
    }

    /// An atomic with no stated alignment is aligned to its size.
    fn atomic_alignment(&self, atomic: Atomic, access: &Access) -> Option<u64> {
        let bits = self.module.layout.bits(self.ctx, atomic.value_type(self.ctx));
        access.align.map(u64::from).or(bits.map(|bits| bits.div_ceil(8)))
    }

    pub fn alloca(&mut self, op: OpPtr) -> Result<String> {
        let ctx = self.ctx;
        let (count, flags) = (op.operand(ctx, 0), op.flags(ctx));
        if flags.contains(Flags::SWIFTERROR) {
            return Err(self.cannot_hold("a `swifterror` stack slot"));
        }
        Ok(format!(
            "llvm.alloca {}{} x {}{} : ({}) -> {}",
            when(flags.contains(Flags::INALLOCA), "inalloca "),
            self.name(count),
            self.ty(op.allocated_type(ctx))?,
            self.memory_attributes(op, op.alignment(ctx).map(u64::from), metadata::NONE),
            self.type_of(count)?,
            self.ty(op.result_type(ctx))?,
        ))
    }

    pub fn gep(&mut self, op: OpPtr) -> Result<String> {
        let ctx = self.ctx;
        let base = op.operand(ctx, 0);
        let (mut indices, mut types) = (Vec::new(), vec![self.type_of(base)?]);
        for index in Gep(op).indices(ctx) {
            match index {
                GepIndex::Constant(index) if CONSTANT_INDICES.contains(&(index as i32)) => {
                    indices.push((index as i32).to_string());
                }
                GepIndex::Constant(index) => {
                    indices.push(self.i32_constant((index as i32).into()).to_string());
                    types.push("i32".into());
                }
                GepIndex::Value(index) => {
                    indices.push(self.name(index).to_string());
                    types.push(self.type_of(index)?);
                }
            }
        }
        if indices.is_empty() {
            indices.push("0".into());
        }
        let flags = op.flags(ctx);
        let signed = [(Flags::INBOUNDS, "inbounds"), (Flags::NUSW, "nusw")];
        let signed =
            signed.into_iter().find(|(flag, _)| flags.contains(*flag)).map(|(_, word)| word);
        let words: Vec<_> =
            signed.into_iter().chain(flags.contains(Flags::NUW).then_some("nuw")).collect();
        Ok(format!(
            "llvm.getelementptr {}{}{}[{}]{} : ({}) -> {}, {}",
            words.join("|"),
            when(!words.is_empty(), " "),
            self.name(base),
            list(indices),
            self.memory_attributes(op, None, metadata::NONE),
            list(types),
            self.ty(op.result_type(ctx))?,
            self.ty(Gep(op).source_type(ctx))?,
        ))
    }

    pub fn load_or_store(&mut self, op: OpPtr, opcode: Opcode) -> Result<String> {
        let ctx = self.ctx;
        let (volatile, atomic, align) = match Atomic::of(ctx, op) {
            Some(atomic) if matches!(atomic.value_type(ctx).kind(ctx), TypeKind::Vector(..)) => {
                return Err(self.cannot_hold("an atomic load or store of a vector"));
            }
            Some(atomic) => {
                let access = atomic.access(ctx);
                let words = format!(" atomic{}", synchronization(&access));
                (access.volatile, words, self.atomic_alignment(atomic, &access))
            }
            None => (
                op.flags(ctx).contains(Flags::VOLATILE),
                String::new(),
                op.alignment(ctx).map(u64::from),
            ),
        };
        let operands = op.operands(ctx);
        let (names, types) = (self.names(&operands), self.types_of(&operands)?);
        let volatile = when(volatile, "volatile ");
        Ok(if matches!(opcode, Opcode::Load | Opcode::AtomicLoad) {
            let attributes = self.memory_attributes(op, align, metadata::LOAD);
            format!(
                "llvm.load {volatile}{names}{atomic}{attributes} : {types} -> {}",
                self.ty(op.result_type(ctx))?
            )
        } else {
            let attributes = self.memory_attributes(op, align, metadata::STORE);
            format!("llvm.store {volatile}{names}{atomic}{attributes} : {types}")
        })
    }

    /// An `atomicrmw` or a `cmpxchg`.
    pub fn atomic_update(&mut self, op: OpPtr) -> Result<String> {
        let ctx = self.ctx;
        let atomic = Atomic::of(ctx, op).expect("an atomic");
        let (access, operands) = (atomic.access(ctx), op.operands(ctx));
        let (names, types) = (self.names(&operands), self.types_of(&operands[..2])?);
        let (volatile, order) = (when(access.volatile, "volatile "), synchronization(&access));
        let attributes =
            self.memory_attributes(op, self.atomic_alignment(atomic, &access), metadata::ACCESS);
        Ok(match access.kind.map(|kind| kind.keyword()) {
            Some(kind) => {
                let escape = when(matches!(kind, "and" | "or" | "xor"), "_");
                format!(
                    "llvm.atomicrmw {volatile}{escape}{kind} {names}{order}{attributes} : {types}"
                )
            }
            None => {
                let failure = access.failure.unwrap_or(access.ordering.on_failure()).keyword();
                let weak = when(access.weak, "weak ");
                format!(
                    "llvm.cmpxchg {weak}{volatile}{names}{order} {failure}{attributes} : {types}"
                )
            }
        })
    }

    pub fn fence(&mut self, op: OpPtr) -> String {
        let order = synchronization(&Access::of_fence(self.ctx, op));
        format!("llvm.fence{order}{}", self.memory_attributes(op, None, metadata::NONE))
    }
}
