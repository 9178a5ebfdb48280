//! pliron's own text form, which shows a module at any stage.
//!
//! It takes `//` comments, and `;` comments at the start of a line, so a file can be a lit test.

mod guard;
mod screen;
mod shapes;

use pliron::{
    builtin::ops::ModuleOp,
    combine::{Parser, easy, eof, parser::char::spaces},
    context::Context,
    input_err,
    linked_list::ContainsLinkedList,
    location::{Location, Source},
    operation::Operation,
    parsable::{State, state_stream_from_iterator},
    printable::Printable,
    result::{Error, Result},
};
use wavefold_dialects::{BlockPtr, Module, OpExt, OpPtr, nested_ops, verify_module, verify_op};

use crate::error::{Parsed, Position};

/// The version of the format, which the first line states.
pub const VERSION: u32 = 1;
const VERSION_LINE: &str = "// wavefold pliron text, version ";

/// Whether these bytes start with a module in pliron's text, after any comments.
pub fn looks_like(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|byte| b"\n\r".contains(byte)).map(<[u8]>::trim_ascii);
    let first =
        lines.find(|line| !(line.is_empty() || line.starts_with(b"//") || line.starts_with(b";")));
    bytes.starts_with(VERSION_LINE.as_bytes())
        || first.is_some_and(|line| line.starts_with(b"builtin.module"))
}

/// The text of a whole module. It leaves out where each op came from, so that a fault found after
/// reading it points into this text.
pub fn write(ctx: &Context, module: &Module) -> String {
    module.store(ctx);
    let ops = [vec![module.operation()], nested_ops(ctx, module.operation())].concat();
    let regions = ops.iter().flat_map(|op| op.deref(ctx).regions().collect::<Vec<_>>());
    let blocks: Vec<BlockPtr> = regions.flat_map(|region| region.deref(ctx).iter(ctx)).collect();
    let of_ops: Vec<_> = ops.iter().map(|op| op.location(ctx)).collect();
    let of_blocks: Vec<_> = blocks.iter().map(|block| block.deref(ctx).loc().clone()).collect();

    ops.iter().for_each(|op| op.deref_mut(ctx).set_loc(Location::Unknown));
    blocks.iter().for_each(|block| block.deref_mut(ctx).set_loc(Location::Unknown));
    let text = module.operation().disp(ctx).to_string();
    ops.iter().zip(of_ops).for_each(|(op, location)| op.deref_mut(ctx).set_loc(location));
    blocks
        .iter()
        .zip(of_blocks)
        .for_each(|(block, location)| block.deref_mut(ctx).set_loc(location));
    format!("{VERSION_LINE}{VERSION}\n{}\n", text.trim_end())
}

/// Reads and verifies a module. `name` is what locations call the file.
pub fn read(ctx: &mut Context, name: &str, text: &str) -> Result<Module> {
    let file = Source::new_from_file(ctx, name);
    let parsed = check_version(text).and_then(|()| screen::without_comments(text));
    let op = parsed
        .and_then(|text| guard::run(&text, |chars| parse(ctx, file, chars)))
        .map_err(|error| error.in_file(file))?;
    let Some(module) = Operation::get_op::<ModuleOp>(op, ctx) else {
        return input_err!(op.location(ctx), "expected a `builtin.module`");
    };
    shapes::check(ctx, op)?;
    // Indexing a module already relies on the form of its ops.
    nested_ops(ctx, op).into_iter().try_for_each(|op| verify_op(ctx, op))?;
    let module = Module::of(ctx, module)?;
    verify_module(ctx, &module)?;
    shapes::check_metadata(ctx, &module)?;
    Ok(module)
}

fn check_version(text: &str) -> Parsed<()> {
    let Some(stated) =
        text.split(['\n', '\r']).next().and_then(|line| line.strip_prefix(VERSION_LINE))
    else {
        return Ok(());
    };
    let position = Position { line: 1, column: VERSION_LINE.len() as u32 + 1 };
    ensure!(
        stated.split_whitespace().next().is_some_and(|number| number.parse() == Ok(VERSION)),
        position,
        "only version {VERSION} of this format is read: convert the file to LLVM IR with the release that wrote it"
    );
    Ok(())
}

fn parse<'a>(
    ctx: &'a mut Context,
    file: Source,
    chars: impl Iterator<Item = char> + 'a,
) -> Parsed<OpPtr> {
    let stream = state_stream_from_iterator(chars, State::new(ctx, file));
    let errors =
        match spaces().with(Operation::top_level_parser()).skip((spaces(), eof())).parse(stream) {
            Ok((op, _)) => return Ok(op),
            Err(errors) => errors,
        };
    let (mut at, mut found, mut expected, mut causes) =
        (errors.position, Vec::new(), Vec::new(), Vec::new());
    for error in errors.errors {
        match error {
            easy::Error::Unexpected(info) => found.push(info.to_string()),
            easy::Error::Expected(info) => expected.push(info.to_string()),
            easy::Error::Message(info) => causes.push(info.to_string()),
            easy::Error::Other(other) => causes.push(match other.downcast_ref::<Error>() {
                Some(error) => {
                    if let Location::SrcPos { pos, .. } = error.loc {
                        at = pos;
                    }
                    error.err.to_string()
                }
                None => other.to_string(),
            }),
        }
    }
    expected.retain(|what| !what.starts_with("whitespace"));
    let found = found.first().map_or("this", String::as_str).replace(char::is_control, "?");
    let message = match (causes.is_empty(), expected.is_empty()) {
        (false, _) => causes.join("; "),
        (_, false) => format!("expected {}, found {found}", expected.join(" or ")),
        _ => format!("{found} is not expected here"),
    };
    Err(Position { line: at.line as u32, column: at.column as u32 }.error(message))
}
