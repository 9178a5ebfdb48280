//! The memory that an access touches, and whether two accesses may meet.

use std::ops::Range;

use wavefold_dialects::{Md, prelude::*};

use crate::{
    Subject,
    pointers::{Memory, Object, Term},
};

/// What is known of the bytes that one op accesses.
#[derive(Clone, PartialEq)]
pub(crate) struct Place {
    memory: Memory,
    object: Object,
    /// A base and the bytes from it.
    pub extent: Option<(Term, Range<i64>)>,
    /// The domain and the scope of each entry of `!alias.scope`.
    scopes: Vec<(Md, Md)>,
    /// The scopes of `!noalias`.
    avoided: Vec<Md>,
}

impl Place {
    pub fn anywhere_in(memory: Memory) -> Self {
        let (scopes, avoided) = Default::default();
        Self { memory, object: Object::Unknown, extent: None, scopes, avoided }
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        use {Memory::*, Object::*};
        let shares_memory = match (self.memory, other.memory) {
            (Flat | Memory::Unknown, _) | (_, Flat | Memory::Unknown) => true,
            (mine, theirs) => mine == theirs,
        };
        let shares_object = match (&self.object, &other.object) {
            (Object::Unknown, _) | (_, Object::Unknown) => true,
            (mine, theirs) if mine == theirs => true,
            (Parameter { noalias: false, .. }, Parameter { noalias: false, .. } | Variable(_))
            | (Variable(_), Parameter { noalias: false, .. }) => true,
            _ => false,
        };
        let shares_bytes = match (&self.extent, &other.extent) {
            (Some((base, mine)), Some((other_base, theirs))) if base == other_base => {
                mine.start < theirs.end && theirs.start < mine.end
            }
            _ => true,
        };
        shares_memory && shares_object && shares_bytes
    }

    /// Whether alias scopes keep the two apart. That holds only until a scope is declared again.
    pub fn is_scoped_apart(&self, other: &Self) -> bool {
        self.avoids(other) || other.avoids(self)
    }

    /// In some domain, it must avoid every scope that `other` is in.
    fn avoids(&self, other: &Self) -> bool {
        other.scopes.iter().any(|(domain, _)| {
            let mut in_domain = other.scopes.iter().filter(|entry| entry.0 == *domain);
            in_domain.all(|(_, scope)| self.avoided.contains(scope))
        })
    }
}

impl Subject<'_> {
    /// The place that `op` accesses through `pointer`. Without a type, its size is unknown.
    pub(crate) fn place(
        &self,
        ctx: &Context,
        op: OpPtr,
        pointer: Value,
        ty: Option<TypeHandle>,
    ) -> Place {
        let (memory, object) = self.origin(ctx, pointer);
        let (base, start) = self.base_and_offset(ctx, pointer);
        let size = ty.and_then(|ty| self.module.layout.of(ctx, ty)).map(|layout| layout.store_size);
        // Small offsets cannot wrap around in any address space.
        let bytes =
            size.and_then(|size| Some((i32::try_from(start).ok()?, i32::try_from(size).ok()?)));
        let bytes = bytes.map(|(start, size)| i64::from(start)..i64::from(start) + i64::from(size));

        let operands = |node: &Md| self.module.metadata.resolve(node).operands().to_vec();
        let list = |kind| op.metadata(ctx, kind).as_ref().map(operands).unwrap_or_default();
        let with_domain = |scope: Md| Some((operands(&scope).get(1)?.clone(), scope));
        let scopes: Option<_> = list("alias.scope").into_iter().map(with_domain).collect();
        Place {
            memory,
            object,
            extent: bytes.map(|bytes| (Term::of(ctx, base), bytes)),
            scopes: scopes.unwrap_or_default(),
            avoided: list("noalias"),
        }
    }

    /// The place that a load reads, or `None` if that never changes.
    pub(crate) fn place_read(&self, ctx: &Context, load: OpPtr) -> Option<Place> {
        let pointer = load.operand(ctx, 0);
        let is_unchanging = self.memory(ctx, pointer) == Memory::Constant
            || load.metadata(ctx, "invariant.load").is_some();
        (!is_unchanging).then(|| self.place(ctx, load, pointer, Some(load.result_type(ctx))))
    }
}
