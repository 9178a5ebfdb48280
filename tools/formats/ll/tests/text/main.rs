//! The reader and the writer, through their public interface.

mod errors;
mod limits;
mod pliron_text;
mod properties;
mod references;
mod round_trip;
mod versions;
mod writer;

use pliron::{context::Context, location::Location, result::Error};
use wavefold_dialects::Module;
use wavefold_ll::{Source, write_module};

const SAMPLES: [&str; 3] = [
    include_str!("../samples/symbols.ll"),
    include_str!("../samples/instructions.ll"),
    include_str!("../samples/debug-info.ll"),
];

/// `line:column: cause`.
fn describe(error: Error) -> String {
    match error.loc {
        Location::SrcPos { pos, .. } => format!("{}:{}: {}", pos.line, pos.column, error.err),
        _ => panic!("an error with no position: {error}"),
    }
}

fn read(ctx: &mut Context, text: impl AsRef<[u8]>) -> Result<Module, String> {
    let source =
        Source::new("test.ll", text.as_ref().to_vec(), None).map_err(|error| error.to_string())?;
    source.read_module(ctx).map_err(describe)
}

fn reprint(text: impl AsRef<[u8]>) -> Result<String, String> {
    let ctx = &mut Context::new();
    let module = read(ctx, text)?;
    write_module(ctx, &module).map_err(describe)
}

/// LLVM's text for a module in pliron's.
fn from_pliron(text: &str) -> Result<String, String> {
    let ctx = &mut Context::new();
    let module = wavefold_ll::pliron_text::read(ctx, "test.pliron", text).map_err(describe)?;
    write_module(ctx, &module).map_err(describe)
}

fn to_pliron(text: &str) -> String {
    let ctx = &mut Context::new();
    let module = read(ctx, text).unwrap();
    wavefold_ll::pliron_text::write(ctx, &module)
}
