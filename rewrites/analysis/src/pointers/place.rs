//! The memory that an access touches, and whether two accesses may meet.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Md, ModuleInfo, prelude::*};

use super::origin::{Memory, Object};

/// A value, compared so that two ops that make one constant are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A constant, with its type: null is another address in each space.
    Constant(Constant, TypeHandle),
    /// Any other value.
    Value(Value),
}

impl Term {
    /// The term of a value.
    pub fn of(ctx: &Context, value: Value) -> Self {
        let with_type = |constant| Self::Constant(constant, value.get_type(ctx));
        Constant::of(ctx, value).map_or(Self::Value(value), with_type)
    }
}

/// What is known of the bytes that one op accesses.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The memory that they are in.
    pub memory: Memory,
    /// The object that they are in.
    pub object: Object,
    /// A base and the bytes from it. Take it away to compare two rounds of a loop that changes
    /// the base.
    pub extent: Option<(Term, Range<i64>)>,
    /// `!alias.scope`.
    pub(super) scopes: Option<Md>,
    /// `!noalias`.
    pub(super) avoided: Option<Md>,
}

impl Place {
    /// Any bytes of this memory.
    pub fn anywhere_in(memory: Memory) -> Self {
        Self { memory, object: Object::Unknown, extent: None, scopes: None, avoided: None }
    }

    /// Whether the two may share a byte, whatever their alias scopes say.
    pub fn may_overlap(&self, other: &Self) -> bool {
        use Object::*;
        let shares_object = match (self.object, other.object) {
            (Unknown | Nothing, _) | (_, Unknown | Nothing) => true,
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
        self.memory.overlaps(other.memory) && shares_object && shares_bytes
    }

    /// Whether alias scopes keep the two apart. That holds only until a scope is declared again.
    pub fn is_scoped_apart(&self, other: &Self, module: &ModuleInfo) -> bool {
        self.avoids(other, module) || other.avoids(self, module)
    }

    /// In some domain, it must avoid every scope that `other` is in.
    fn avoids(&self, other: &Self, module: &ModuleInfo) -> bool {
        let (Some(avoided), Some(scopes)) = (&self.avoided, &other.scopes) else { return false };
        let [avoided, scopes] = [avoided, scopes].map(|list| module.metadata.resolve(list));
        let avoided: FxHashSet<_> = avoided.operands().iter().collect();
        let mut avoids_domain = FxHashMap::default();
        for scope in scopes.operands() {
            let Some(domain) = module.metadata.resolve(scope).operands().get(1).cloned() else {
                return false;
            };
            *avoids_domain.entry(domain).or_insert(true) &= avoided.contains(scope);
        }
        avoids_domain.into_values().any(|avoids| avoids)
    }
}
