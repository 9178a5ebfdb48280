//! Runs pliron's parser, which needs a deep stack and panics on some malformed text.

use std::{
    panic,
    str::Chars,
    sync::{
        Once,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use crate::error::{Parsed, Position};

const THREAD: &str = "wavefold-pliron-parser";
/// Enough for the limit on nesting in a build without optimisation. Only what is used is mapped.
const STACK_BYTES: usize = 256 << 20;

/// The characters of a text. It records how many bytes are left.
pub struct Tracked<'a>(Chars<'a>, &'a AtomicUsize);

impl Iterator for Tracked<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        self.1.store(self.0.as_str().len(), Ordering::Relaxed);
        self.0.next()
    }
}

/// A panic in `parse` becomes an error at the place that it had reached, and prints nothing.
pub fn run<T: Send>(text: &str, parse: impl FnOnce(Tracked) -> Parsed<T> + Send) -> Parsed<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(THREAD) {
                report(info);
            }
        }));
    });
    let left = AtomicUsize::new(text.len());
    let reached = || Position::of(text.as_bytes(), text.len() - left.load(Ordering::Relaxed));
    thread::scope(|scope| {
        let builder = thread::Builder::new().name(THREAD.into()).stack_size(STACK_BYTES);
        let parser = builder.spawn_scoped(scope, || parse(Tracked(text.chars(), &left)));
        let parser =
            parser.map_err(|error| reached().error(format!("cannot start the parser: {error}")))?;
        parser.join().unwrap_or_else(|cause| {
            let cause = cause
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(cause.downcast_ref::<&str>().copied());
            fail!(
                reached(),
                "the text before this is malformed: {}",
                cause.unwrap_or_default().lines().next().unwrap_or_default()
            )
        })
    })
}
