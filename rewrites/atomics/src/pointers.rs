//! Where a pointer leads: its memory, the object it is derived from, and its offset.

use wavefold_dialects::{Convention, Gep, SymbolKind, phi_inputs, prelude::*};
use wavefold_target::AddressSpace;

use crate::Subject;

/// The most values that one question about a pointer visits.
const SEARCH_LIMIT: usize = 32;

/// What an address space holds, whichever target numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    Flat,
    Device,
    Region,
    Lds,
    Constant,
    Private,
    Unknown,
}

/// The allocation that a pointer is derived from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Variable(Identifier),
    Stack(OpPtr),
    Parameter { index: usize, noalias: bool },
    Unknown,
}

/// A value, compared so that two ops that make one constant are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Constant(Constant),
    Value(Value),
}

impl Term {
    pub fn of(ctx: &Context, value: Value) -> Self {
        Constant::of(ctx, value).map_or(Self::Value(value), Self::Constant)
    }
}

impl Subject<'_> {
    pub(crate) fn memory(&self, ctx: &Context, pointer: Value) -> Memory {
        let Some(number) = pointer.get_type(ctx).address_space(ctx) else { return Memory::Unknown };
        if self.facts.spir_spaces {
            let spaces =
                [Memory::Private, Memory::Device, Memory::Constant, Memory::Lds, Memory::Flat];
            return spaces.get(number as usize).copied().unwrap_or(Memory::Unknown);
        }
        match AddressSpace::from_number(number) {
            Some(AddressSpace::Flat) => Memory::Flat,
            Some(AddressSpace::Region) => Memory::Region,
            Some(AddressSpace::Lds) => Memory::Lds,
            Some(AddressSpace::Private) => Memory::Private,
            Some(space) if space.is_read_only() => Memory::Constant,
            Some(space) if space == AddressSpace::Global || space.is_buffer() => Memory::Device,
            _ => Memory::Unknown,
        }
    }

    /// The pointers that `pointer` is derived from by offsets, casts, selects and phis.
    fn roots(&self, ctx: &Context, pointer: Value) -> Option<Vec<Value>> {
        let (mut visited, mut roots) = (vec![pointer], Vec::new());
        let mut next = 0;
        while let Some(&value) = visited.get(next) {
            next += 1;
            let sources = match (value.definition(ctx), value.defining_block()) {
                (Some((Opcode::Gep | Opcode::AddrSpaceCast, op)), _) => vec![op.operand(ctx, 0)],
                (Some((Opcode::Select, op)), _) => op.operands(ctx).split_off(1),
                (_, Some(block)) if block.num_preds(ctx) > SEARCH_LIMIT => return None,
                (_, Some(_)) => phi_inputs(ctx, value).into_iter().map(|input| input.1).collect(),
                _ => Vec::new(),
            };
            if sources.is_empty() {
                roots.push(value);
            }
            for source in sources {
                if !visited.contains(&source) {
                    visited.push(source);
                }
            }
            if visited.len() > SEARCH_LIMIT {
                return None;
            }
        }
        Some(roots)
    }

    fn object(&self, ctx: &Context, root: Value) -> Object {
        match root.definition(ctx) {
            Some((Opcode::Alloca, op)) => Object::Stack(op),
            Some((Opcode::AddressOf, op)) => {
                let identifier = op.symbol(ctx);
                // Declarations may share an address, and all dynamic LDS does.
                let symbol = self.module.symbol(&identifier).filter(|it| !it.is_dynamic_lds);
                match symbol.is_some_and(|it| it.kind == SymbolKind::Variable && it.is_definition) {
                    true => Object::Variable(identifier),
                    false => Object::Unknown,
                }
            }
            None if root.defining_block() == self.function.entry(ctx) => {
                let index = root.find_index(ctx);
                Object::Parameter { index, noalias: self.signature.param(index).has("noalias") }
            }
            _ => Object::Unknown,
        }
    }

    /// The narrowest memory and the one object that `pointer` is known to be in.
    pub(crate) fn origin(&self, ctx: &Context, pointer: Value) -> (Memory, Object) {
        let stated = self.memory(ctx, pointer);
        match self.roots(ctx, pointer).as_deref() {
            Some(&[root]) => match (stated, self.memory(ctx, root)) {
                (Memory::Flat, Memory::Constant) => (stated, self.object(ctx, root)),
                (Memory::Flat, narrower) => (narrower, self.object(ctx, root)),
                _ => (stated, self.object(ctx, root)),
            },
            _ => (stated, Object::Unknown),
        }
    }

    /// Whether an atomic on a flat pointer may reach the lane's own private memory.
    pub(crate) fn may_be_private(&self, ctx: &Context, atomic: Atomic) -> bool {
        let private = i64::from(AddressSpace::Private.number());
        let excluded = atomic.op.metadata(ctx, "noalias.addrspace");
        let excluded = excluded.and_then(|ranges| self.module.metadata.integers(&ranges));
        let covers_private = |range: &[i64]| (range[0]..range[1]).contains(&private);
        if !self.facts.spir_spaces
            && excluded.is_some_and(|ends| ends.chunks_exact(2).any(covers_private))
        {
            return false;
        }
        let is_shared = |root: Value| match self.memory(ctx, root) {
            // The host has no private addresses to pass.
            Memory::Flat => {
                self.facts.convention == Convention::Kernel
                    && matches!(self.object(ctx, root), Object::Parameter { .. })
            }
            memory => !matches!(memory, Memory::Private | Memory::Unknown),
        };
        self.roots(ctx, atomic.pointer(ctx)).is_none_or(|roots| !roots.into_iter().all(is_shared))
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub(crate) fn base_and_offset(&self, ctx: &Context, pointer: Value) -> (Value, i64) {
        let (mut base, mut bytes) = (pointer, 0i64);
        for _ in 0..SEARCH_LIMIT {
            let Some(gep) = base.defined_by(ctx, Opcode::Gep) else { break };
            match Gep(gep).offset(ctx, &self.module.layout) {
                Some(offset) if offset.scaled.is_empty() => {
                    (base, bytes) = (gep.operand(ctx, 0), bytes.wrapping_add(offset.constant));
                }
                _ => break,
            }
        }
        (base, bytes)
    }
}
