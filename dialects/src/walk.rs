//! Walks over the ops inside another.

use std::{
    any::TypeId,
    hash::{BuildHasher, BuildHasherDefault, Hasher},
};

use pliron::{
    context::{Context, Ptr},
    linked_list::{ContainsLinkedList, LinkedList},
    operation::Operation,
    region::Region,
};
use rustc_hash::FxHashMap;

use crate::{memo, root::op_type};

#[inline(always)]
fn walk(ctx: &Context, root: Ptr<Operation>, mut visit: impl FnMut(Ptr<Operation>)) {
    let mut regions: Vec<_> = root.deref(ctx).regions().collect();
    let mut next = 0;
    while let Some(region) = regions.get(next).copied() {
        next += 1;
        for block in region.deref(ctx).iter(ctx) {
            let mut following = block.deref(ctx).get_head();
            while let Some(pointer) = following {
                let has_regions;
                (following, has_regions) = {
                    let op = pointer.deref(ctx);
                    (op.get_next(), op.num_regions() > 0)
                };
                if has_regions {
                    add_regions(ctx, pointer, &mut regions);
                }
                visit(pointer);
            }
        }
    }
}

#[cold]
fn add_regions(ctx: &Context, op: Ptr<Operation>, regions: &mut Vec<Ptr<Region>>) {
    regions.extend(op.deref(ctx).regions());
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
    let Some(memo) = memo::find::<OpTypes>(ctx) else {
        let mut verdicts = FxHashMap::default();
        let mut ops = nested_ops(ctx, root);
        ops.retain(|op| *verdicts.entry(op_type(ctx, *op)).or_insert_with_key(|it| is_wanted(*it)));
        return ops;
    };
    let memo = &mut *memo.borrow_mut();
    let verdicts = vec![None; memo.types.len()];
    let mut sieve = Sieve { ctx, memo, is_wanted, verdicts, kept: Vec::with_capacity(32) };
    walk(ctx, root, |op| {
        if !sieve.has_refused_type_of(op) {
            sieve.consider(op);
        }
    });
    sieve.kept
}

/// How many ops [`OpTypes`] holds. Few functions have more.
const RECENT_OPS: usize = 2048;

/// The types of recent ops, for each of which pliron makes three virtual calls.
///
/// It is never stale: an op keeps its type, and its pointer is not used again in its context.
pub(crate) struct OpTypes {
    /// Each op with the place of its type in `types`.
    recent: Box<[(Option<Ptr<Operation>>, u32); RECENT_OPS]>,
    types: Vec<TypeId>,
    places: FxHashMap<TypeId, u32>,
}

impl Default for OpTypes {
    fn default() -> Self {
        let (types, places) = Default::default();
        Self { recent: Box::new([(None, 0); RECENT_OPS]), types, places }
    }
}

impl OpTypes {
    #[inline(always)]
    fn slot(op: Ptr<Operation>) -> usize {
        BuildHasherDefault::<ArenaSlot>::new().hash_one(op) as usize % RECENT_OPS
    }

    fn place_of_type(&mut self, ctx: &Context, op: Ptr<Operation>) -> usize {
        let entry = &mut self.recent[Self::slot(op)];
        if entry.0 != Some(op) {
            let place = *self.places.entry(op_type(ctx, op)).or_insert_with_key(|new| {
                self.types.push(*new);
                self.types.len() as u32 - 1
            });
            *entry = (Some(op), place);
        }
        entry.1 as usize
    }
}

/// Keeps the ops whose type is wanted.
struct Sieve<'a> {
    ctx: &'a Context,
    memo: &'a mut OpTypes,
    is_wanted: &'a mut dyn FnMut(TypeId) -> bool,
    /// For each of the memo's types.
    verdicts: Vec<Option<bool>>,
    kept: Vec<Ptr<Operation>>,
}

impl Sieve<'_> {
    /// The answer for most ops, and so the only code in the loop of a walk.
    #[inline(always)]
    fn has_refused_type_of(&self, op: Ptr<Operation>) -> bool {
        let (known, place) = self.memo.recent[OpTypes::slot(op)];
        known == Some(op) && self.verdicts.get(place as usize) == Some(&Some(false))
    }

    #[inline(never)]
    fn consider(&mut self, op: Ptr<Operation>) {
        let place = self.memo.place_of_type(self.ctx, op);
        if place >= self.verdicts.len() {
            self.verdicts.resize(place + 1, None);
        }
        if *self.verdicts[place].get_or_insert_with(|| (self.is_wanted)(self.memo.types[place])) {
            self.kept.push(op);
        }
    }
}

/// Hashes a pointer to itself, whose low bits number its slot. So one function's ops do not collide.
#[derive(Default)]
struct ArenaSlot(u64);

impl Hasher for ArenaSlot {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.0 = self.0.rotate_left(8) ^ u64::from(*byte));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = word;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
