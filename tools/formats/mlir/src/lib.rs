//! Writes a module as text in MLIR 22's `llvm` and `rocdl` dialects. It links no MLIR.
//!
//! A hint that MLIR cannot hold is dropped with a note. A fact that the program's meaning depends
//! on, such as an `!absolute_symbol`, is an error.

mod aliases;
mod attributes;
mod body;
mod calls;
mod constants;
mod header;
mod instructions;
mod intrinsics;
mod locations;
mod loops;
mod losses;
mod memory;
mod metadata;
mod placed;
mod symbols;
mod syntax;
mod types;
mod writer;

use pliron::{context::Context, location::Location, result::Result};
use wavefold_dialects::Module;

/// The text of a whole module that holds only LLVM's ops, as `convert-to-llvm` leaves it.
///
/// LDS must have been lowered to constant addresses with no tables, or not at all. `notes`, which may
/// be a `Remarks`, gets a place, a source and a message for each kind of fact that was dropped.
pub fn write(
    ctx: &mut Context,
    module: &Module,
    notes: &mut impl Extend<(Location, &'static str, String)>,
) -> Result<String> {
    assert!(module.is_whole(), "the MLIR writer needs every op: call `Module::load_all` first");
    let mut writer = writer::Writer::new(ctx, module);
    writer.module()?;
    notes.extend(writer.losses.notes());
    Ok(writer.aliases.text + &writer.out)
}
