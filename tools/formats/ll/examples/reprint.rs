//! Reads a `.ll` file and writes it back, a symbol at a time: `reprint FILE`.

use std::{error::Error, io::Write};

use pliron::{context::Context, operation::Operation, printable::Printable, result::Result};
use wavefold_ll::{Reader, Source, Writer, symbol_order, write_epilogue, write_prologue};

fn reprint(ctx: &mut Context, source: std::sync::Arc<Source>) -> Result<String> {
    let module = source.lazy_module(ctx)?;
    let (mut reader, mut writer, mut out) = (Reader::new(source), Writer::default(), String::new());
    write_prologue(ctx, &module, &mut out)?;
    for id in symbol_order(&module) {
        let op = reader.read_symbol(ctx, &module, id)?;
        writer.write_symbol(ctx, &module, op, &mut out)?;
        Operation::erase(op, ctx);
    }
    write_epilogue(&module, &writer.take_intrinsics(), &mut out);
    Ok(out)
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: reprint FILE")?;
    let source = Source::new(&path, std::fs::read(&path)?, None)?;
    let mut ctx = Context::new();
    let text = reprint(&mut ctx, source).map_err(|error| error.disp(&ctx).to_string())?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
