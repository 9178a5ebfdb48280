//! The main road: after the plans, each function is read, lowered, written and dropped.
//!
//! Threads take batches of neighbouring symbols, and results are written in order, so the output
//! is the same for any number of threads.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use pliron::{context::Context, operation::Operation, result::Result as IrResult};
use wavefold_dialects::{Function, Module, ModuleInfo, OpPtr, SymbolId};
use wavefold_ll::{Reader, Source, Writer};
use wavefold_pipeline::{Execution, Log};

use super::{args::Args, messages};
use crate::files::Diagnostic;

/// Takes the result piece by piece.
pub(super) type Sink<'a> = dyn FnMut(&[u8]) -> Result<(), Diagnostic> + 'a;

/// The least and the most input text in one batch. A batch must be worth a thread.
const BATCH_BYTES: RangeInclusive<usize> = 8 << 10..=48 << 10;
/// Within those limits, the batches of a file.
const BATCHES: usize = 32;
/// pliron never frees a type, and a small context stays in the cache: a thread starts afresh
/// after this many batches.
const BATCHES_PER_CONTEXT: usize = 16;
/// A longer function goes with its context, since pliron searches a block's phis for each use
/// that it erases.
const ERASED_BYTES: usize = 256 << 10;
const STACK_BYTES: usize = 16 << 20;

/// The result of some neighbouring symbols.
#[derive(Default)]
struct Piece {
    text: String,
    intrinsics: BTreeMap<String, String>,
    log: Log,
}

enum Item {
    /// Still only text.
    Unread(SymbolId),
    /// A plan loaded or added it, so it was written from the module's own context.
    Written(String),
}

/// What every thread reads.
struct Shared<'a> {
    source: &'a Arc<Source>,
    module: &'a ModuleInfo,
    execution: &'a Execution<'a>,
    tracing: bool,
}

impl Shared<'_> {
    fn lower(
        &self,
        ctx: &mut Context,
        writer: &mut Writer,
        op: OpPtr,
        log: &mut Log,
        text: &mut String,
    ) -> IrResult<()> {
        if let Some(function) =
            Function::of(ctx, op).filter(|function| function.entry(ctx).is_some())
        {
            self.execution.run_function(ctx, self.module, function, log)?;
        }
        writer.write_symbol(ctx, self.module, op, text)
    }
}

/// One thread's tools.
struct Worker<'a> {
    first_ctx: &'a mut Context,
    later_ctx: Option<Context>,
    reader: Reader,
    writer: Writer,
    batches: usize,
}

impl<'a> Worker<'a> {
    fn new(shared: &Shared, first_ctx: &'a mut Context) -> Self {
        Self {
            first_ctx,
            later_ctx: None,
            reader: Reader::new(shared.source.clone()),
            writer: Writer::default(),
            batches: 0,
        }
    }

    fn run(&mut self, shared: &Shared, batch: &[Item]) -> Result<Piece, Diagnostic> {
        if self.batches == BATCHES_PER_CONTEXT {
            self.later_ctx = Some(Context::new());
            (self.reader, self.writer) = (Reader::new(shared.source.clone()), Writer::default());
            self.batches = 0;
        }
        self.batches += 1;
        let ctx = self.later_ctx.as_mut().unwrap_or(self.first_ctx);
        let text = String::with_capacity(2 * BATCH_BYTES.end());
        let mut piece = Piece { text, ..Piece::default() };
        piece.log.tracing = shared.tracing;
        for item in batch {
            match item {
                Item::Written(text) => piece.text += text,
                Item::Unread(id) => {
                    let op = self.reader.read_symbol(ctx, shared.module, *id)?;
                    shared.lower(ctx, &mut self.writer, op, &mut piece.log, &mut piece.text)?;
                    match shared.source.span(*id).len() < ERASED_BYTES {
                        true => Operation::erase(op, ctx),
                        false => self.batches = BATCHES_PER_CONTEXT,
                    }
                }
            }
        }
        piece.intrinsics = self.writer.take_intrinsics();
        Ok(piece)
    }
}

/// Gives the pieces to `take` in order, and stops at the first error in that order.
fn run_batches(
    shared: &Shared,
    ctx: &mut Context,
    batches: &[Vec<Item>],
    threads: usize,
    mut take: impl FnMut(Piece) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let next = AtomicUsize::new(0);
    let claim =
        || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < batches.len());
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 1..threads {
            let sender = sender.clone();
            let work = move || {
                let ctx = &mut Context::new();
                let mut worker = Worker::new(shared, ctx);
                while claim().is_some_and(|index| {
                    sender.send((index, worker.run(shared, &batches[index]))).is_ok()
                }) {}
            };
            // This thread works too, so the run does not depend on getting another.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        drop(sender);

        let (mut worker, mut waiting) = (Worker::new(shared, ctx), BTreeMap::new());
        for due in 0..batches.len() {
            while !waiting.contains_key(&due) {
                let own = || claim().map(|index| (index, worker.run(shared, &batches[index])));
                let done = receiver.try_recv().ok().or_else(own).or_else(|| receiver.recv().ok());
                waiting.extend([done.ok_or_else(|| Diagnostic::error("a thread stopped early"))?]);
            }
            take(waiting.remove(&due).expect("it has arrived")?)?;
        }
        Ok(())
    })
}

pub(super) fn run(
    args: &Args,
    source: &Arc<Source>,
    ctx: &mut Context,
    module: &mut Module,
    execution: &mut Execution,
    log: &mut Log,
    sink: &mut Sink,
) -> Result<(), Diagnostic> {
    execution.plan(ctx, module, log)?;
    let shared = Shared { source, module, execution, tracing: log.tracing };

    let mut writer = Writer::default();
    let (mut batches, mut room) = (Vec::<Vec<Item>>::new(), 0usize);
    let batch_bytes =
        (source.bytes().len() / BATCHES).clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end());
    for id in wavefold_ll::symbol_order(module) {
        let (item, size) = match module.loaded(id) {
            None => (Item::Unread(id), source.span(id).len()),
            Some(op) => {
                let mut text = String::new();
                shared.lower(ctx, &mut writer, op, log, &mut text)?;
                (Item::Written(text), 0)
            }
        };
        match batches.last_mut().filter(|_| room > 0) {
            Some(batch) => batch.push(item),
            None => {
                batches.push(vec![item]);
                room = batch_bytes;
            }
        }
        room = room.saturating_sub(size);
    }

    let mut text = String::new();
    wavefold_ll::write_prologue(ctx, module, &mut text)?;
    sink(text.as_bytes())?;
    let mut intrinsics = writer.take_intrinsics();
    run_batches(&shared, ctx, &batches, args.threads_for(batches.len()), |piece| {
        intrinsics.extend(piece.intrinsics);
        messages::merge(args, log, piece.log);
        sink(piece.text.as_bytes())
    })?;
    text.clear();
    wavefold_ll::write_epilogue(module, &intrinsics, &mut text);
    sink(text.as_bytes())
}
