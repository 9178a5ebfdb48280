//! Shrinking a module for as long as something still goes wrong with it.

mod edits;

use std::ops::Range;

use pliron::{context::Context, result::Result};
use wavefold_ll::{Source, read, write_module};

use self::edits::{EDITS, Edit};

/// The text without the metadata that nothing reaches, if it is valid.
fn tidied(text: String) -> Option<String> {
    let source = Source::new("", text, None).ok()?;
    let module = source.read_module(&mut Context::new()).ok()?;
    let symbols: Vec<_> = module.symbols().map(|(id, _)| id).collect();
    String::from_utf8(source.excerpt(&module, &symbols, |_| false)).ok()
}

/// Makes an edit at a range of its places. Returns how many places there are, and the new text.
fn edited(text: &str, edit: Option<Edit>, range: Range<usize>) -> (usize, Option<String>) {
    let ctx = &mut Context::new();
    let (places, module) = match edit {
        Some(edit) => {
            let Ok(mut module) = read(ctx, "", text) else { return (0, None) };
            (edit(ctx, &mut module, range), Ok(module))
        }
        None => {
            let (places, rest) = without_lines(text, range);
            (places, read(ctx, "", &rest))
        }
    };
    (places, module.and_then(|module| write_module(ctx, &module)).ok())
}

/// The edit for what has no op: attribute groups, named metadata, types and comdats.
fn without_lines(text: &str, range: Range<usize>) -> (usize, String) {
    let mut places = 0;
    let stays = |line: &&str| {
        let is_place = match line.as_bytes() {
            [b'!', next, ..] => !next.is_ascii_digit(),
            _ => ["attributes ", "%", "$", "source_filename"].iter().any(|it| line.starts_with(it)),
        };
        places += usize::from(is_place);
        !(is_place && range.contains(&(places - 1)))
    };
    let rest = text.split_inclusive('\n').filter(stays).collect();
    (places, rest)
}

fn size(text: &str) -> (usize, usize) {
    (text.lines().count(), text.len())
}

/// Shrinks LLVM IR for as long as `fails` holds, and returns the smallest text that it held for.
///
/// It drops functions, variables, branches, instructions and metadata, in large runs first. `fails`
/// sees only valid modules; it should tell the failure that you are after from others, since a
/// value that became zero may be an address. The same answers always give the same result.
///
/// ```
/// let text = "define i32 @f(i32 %x) {
///     %sum = add i32 %x, 1
///     %half = udiv i32 %sum, 2
///     ret i32 %half
/// }";
/// let small = wavefold::ll::reduce(text, |text| text.contains("udiv"))?;
/// assert!(small.contains("udiv i32 0, 2") && !small.contains("add"));
/// # Ok::<(), wavefold::pliron::result::Error>(())
/// ```
pub fn reduce(text: &str, mut fails: impl FnMut(&str) -> bool) -> Result<String> {
    let ctx = &mut Context::new();
    let module = read(ctx, "the input", text)?;
    let (mut current, mut smallest) = (write_module(ctx, &module)?, text.to_owned());
    loop {
        let before = size(&current);
        for edit in EDITS.iter().copied().map(Some).chain([None]) {
            let mut run = edited(&current, edit, 0..0).0;
            while run > 0 {
                // From the end, so that a success leaves the numbers of the untried places alone.
                let mut end = edited(&current, edit, 0..0).0;
                while end > 0 {
                    let start = end.saturating_sub(run);
                    let smaller = edited(&current, edit, start..end).1.and_then(tidied);
                    if let Some(smaller) =
                        smaller.filter(|it| size(it) < size(&current) && fails(it))
                    {
                        smallest.clone_from(&smaller);
                        current = smaller;
                    }
                    end = start;
                }
                run = if run == 1 { 0 } else { run.div_ceil(2) };
            }
        }
        if size(&current) == before {
            return Ok(smallest);
        }
    }
}
