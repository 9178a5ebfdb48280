//! pliron's own text form, which shows a module at any stage.

use pliron::{
    builtin::ops::ModuleOp,
    combine::{Parser, eof, parser::char::spaces},
    context::Context,
    input_err, location,
    operation::Operation,
    parsable::{State, state_stream_from_iterator},
    printable::Printable,
    result::Result,
};
use wavefold_dialects::{Module, OpExt, verify_module};

use crate::error::Position;

/// The version of the format, which the first line states.
pub const VERSION: u32 = 1;
const VERSION_LINE: &str = "// wavefold pliron text, version ";

/// Whether these bytes start with a module in pliron's text, after any comments.
pub fn looks_like(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let first =
        lines.find(|line| !(line.is_empty() || line.starts_with(b"//") || line.starts_with(b";")));
    first.is_some_and(|line| line.starts_with(b"builtin.module"))
}

/// The text of a whole module.
pub fn write(ctx: &Context, module: &Module) -> String {
    module.store(ctx);
    format!("{VERSION_LINE}{VERSION}\n{}\n", module.operation().disp(ctx).to_string().trim_end())
}

/// Reads and verifies a module. `name` is what locations call the file.
pub fn read(ctx: &mut Context, name: &str, text: &str) -> Result<Module> {
    let file = location::Source::new_from_file(ctx, name);
    let start = Position { line: 1, column: 1 }.location(file);
    let is_comment = |line: &str| line.trim_start().starts_with("//") || line.starts_with(';');
    let text: String =
        text.split_inclusive('\n').map(|line| if is_comment(line) { "\n" } else { line }).collect();
    let stream = state_stream_from_iterator(text.chars(), State::new(ctx, file));
    let op =
        match spaces().with(Operation::top_level_parser()).skip((spaces(), eof())).parse(stream) {
            Ok((op, _)) => op,
            Err(error) => return input_err!(start, "{}", error),
        };
    let Some(module) = Operation::get_op::<ModuleOp>(op, ctx) else {
        return input_err!(op.location(ctx), "expected a `builtin.module`");
    };
    let module = Module::of(ctx, module)?;
    verify_module(ctx, &module)?;
    Ok(module)
}
