//! The updates in a function's loops that can share an accumulator.

use rustc_hash::FxHashMap;
use wavefold_analysis::{CycleId, Term};
use wavefold_dialects::{Attachments, prelude::*};
use wavefold_target::RmwKind;

use super::loops::Loops;
use crate::{Subject, update::Update};

/// What the atomics of a stream have in common.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    address: Vec<Term>,
    offset: i64,
    kind: RmwKind,
    ty: TypeHandle,
    properties: Option<(Access, Attachments)>,
}

/// Updates of one address that differ only in their operands, as those of an unrolled loop do.
pub(super) struct Stream {
    /// The address, without the constant offset that each update may compute for itself.
    pub base: Vec<Value>,
    /// Each update, with its innermost cycle.
    pub updates: Vec<(Update, CycleId)>,
}

#[derive(Default)]
pub(super) struct Streams {
    pub list: Vec<Stream>,
    pub by_op: FxHashMap<OpPtr, usize>,
    by_key: FxHashMap<Key, usize>,
}

impl Streams {
    pub fn add(
        &mut self,
        ctx: &Context,
        subject: &Subject,
        loops: &Loops,
        (update, cycle): (Update, CycleId),
    ) {
        let (mut base, mut offset) = (update.address(ctx), 0);
        if update.atomic.is_some() {
            (base[0], offset) = subject.pointers.base_and_offset(ctx, base[0]);
        }
        let key = Key {
            address: base.iter().map(|part| Term::of(ctx, loops.source(ctx, *part, &[]))).collect(),
            offset,
            kind: update.kind,
            ty: update.op.result_type(ctx),
            properties: update.atomic.map(|it| (it.access(ctx), it.other_attachments(ctx))),
        };
        let index = *self.by_key.entry(key).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Stream { base, updates: Vec::new() });
        }
        self.list[index].updates.push((update, cycle));
        self.by_op.insert(update.op, index);
    }
}
