//! Walks over the ops inside another.

use std::{
    any::TypeId,
    cell::RefCell,
    hash::{BuildHasher, BuildHasherDefault, Hasher},
};

use pliron::{
    context::{Context, Ptr},
    linked_list::{ContainsLinkedList, LinkedList},
    operation::Operation,
};
use rustc_hash::FxHashMap;

use crate::{layout::PlacedStructs, memo, root::op_type};

#[inline]
fn walk(ctx: &Context, root: Ptr<Operation>, mut visit: impl FnMut(Ptr<Operation>)) {
    let mut regions: Vec<_> = root.deref(ctx).regions().collect();
    let mut next = 0;
    while let Some(region) = regions.get(next).copied() {
        next += 1;
        for block in region.deref(ctx).iter(ctx) {
            let mut following = block.deref(ctx).get_head();
            while let Some(pointer) = following {
                let op = pointer.deref(ctx);
                if op.num_regions() > 0 {
                    regions.extend(op.regions());
                }
                following = op.get_next();
                visit(pointer);
            }
        }
    }
}

/// Every op inside `root`. Within a region they are in program order.
pub fn nested_ops(ctx: &Context, root: Ptr<Operation>) -> Vec<Ptr<Operation>> {
    let mut ops = Vec::with_capacity(256);
    walk(ctx, root, |op| ops.push(op));
    ops
}

/// Those of [`nested_ops`] whose type `is_wanted` accepts. It is asked once for each type that occurs.
#[doc(hidden)]
pub fn nested_ops_by_type(
    ctx: &Context,
    root: Ptr<Operation>,
    is_wanted: &mut dyn FnMut(TypeId) -> bool,
) -> Vec<Ptr<Operation>> {
    let spare = RefCell::default();
    let memo = &mut *memo::find::<TypeMemo>(ctx).unwrap_or(&spare).borrow_mut();
    let (mut ops, mut verdicts) = (Vec::new(), vec![None; memo.types.len()]);
    walk(ctx, root, |op| {
        let number = memo.number(ctx, op);
        if number >= verdicts.len() {
            verdicts.resize(number + 1, None);
        }
        if *verdicts[number].get_or_insert_with(|| is_wanted(memo.types[number])) {
            ops.push(op);
        }
    });
    ops
}

/// Lets later walks and layouts in this context reuse what earlier ones learnt.
#[doc(hidden)]
pub fn remember_op_types(ctx: &mut Context) {
    memo::install(ctx, || TypeMemo::with_places(2048));
    memo::install(ctx, PlacedStructs::default);
}

/// The types of recent ops, for each of which pliron makes three virtual calls.
///
/// It is never stale: an op keeps its type, and its pointer is not used again in its context.
struct TypeMemo {
    recent: Vec<Option<(Ptr<Operation>, usize)>>,
    types: Vec<TypeId>,
    numbers: FxHashMap<TypeId, usize>,
}

impl Default for TypeMemo {
    fn default() -> Self {
        Self::with_places(1)
    }
}

impl TypeMemo {
    fn with_places(power_of_two: usize) -> Self {
        Self { recent: vec![None; power_of_two], types: Vec::new(), numbers: FxHashMap::default() }
    }

    /// The place of an op's type in `types`.
    #[inline]
    fn number(&mut self, ctx: &Context, op: Ptr<Operation>) -> usize {
        let slot = BuildHasherDefault::<ArenaSlot>::new().hash_one(op) as usize;
        let place = slot & (self.recent.len() - 1);
        match self.recent[place] {
            Some((known, number)) if known == op => number,
            _ => self.learn(ctx, op, place),
        }
    }

    #[inline(never)]
    fn learn(&mut self, ctx: &Context, op: Ptr<Operation>, place: usize) -> usize {
        let number = *self.numbers.entry(op_type(ctx, op)).or_insert_with_key(|new| {
            self.types.push(*new);
            self.types.len() - 1
        });
        self.recent[place] = Some((op, number));
        number
    }
}

/// Hashes a pointer to itself, whose low bits number its slot. So one function's ops do not collide.
#[derive(Default)]
struct ArenaSlot(u64);

impl Hasher for ArenaSlot {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.0 = self.0.rotate_left(8) ^ u64::from(*byte));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = word;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
