//! Writes a binary SPIR-V module, from a program whose instructions have been selected.
//!
//! The writer declares the types, constants and capabilities that those use, each once.

mod body;
mod constants;
mod control;
mod entry;
mod registry;
mod requirements;
mod symbols;
mod words;

use pliron::{context::Context, result::Result as IrResult};
use spirv::{AddressingModel, Capability, MAGIC_NUMBER, MemoryModel, Op, SourceLanguage, Word};
use wavefold_spirv_dialect::{AtOp, Program};

use crate::{
    entry::EntryPoints,
    registry::Registry,
    symbols::Writer,
    words::{Section, string},
};

/// The bytes of the module. What SPIR-V cannot hold is an error at its location.
pub fn write(ctx: &Context, program: &Program) -> IrResult<Vec<u8>> {
    let module = program.platform.module;
    let mut writer = Writer {
        registry: Registry::new(ctx, &program.platform),
        entry_points: EntryPoints::new(&module.metadata).at(ctx, module.operation())?,
        names: Section::default(),
        imports: Section::default(),
        definitions: Section::default(),
    };
    for (symbol, global) in &program.variables {
        writer.write_variable(symbol, *global)?;
    }
    for routine in program.routines.values().filter(|routine| routine.symbol.is_definition) {
        writer.write_function(routine)?;
    }
    // Which declarations are still called is known once the definitions are written.
    for routine in program.routines.values().filter(|routine| !routine.symbol.is_definition) {
        if writer.registry.functions.contains_key(&routine.symbol.identifier) {
            writer.write_function(routine)?;
        }
    }
    assemble(writer).at(ctx, module.operation())
}

fn assemble(writer: Writer) -> Result<Vec<u8>, String> {
    let Writer { mut registry, entry_points, names, imports, definitions } = writer;
    if entry_points.is_empty() {
        registry.requirements.capability(Capability::Linkage)?;
    }
    let (generator, bound, schema) = (0, registry.new_id(), 0);
    let version = registry.requirements.version().word();
    let mut head = Section(vec![MAGIC_NUMBER, version, generator, bound, schema]);
    registry.requirements.write(&mut head)?;
    if let Some(id) = registry.opencl_std {
        head.push(Op::ExtInstImport, &[&[id], &string("OpenCL.std")])?;
    }
    let addressing = match registry.platform.pointer_bits {
        32 => AddressingModel::Physical32,
        _ => AddressingModel::Physical64,
    };
    head.push(Op::MemoryModel, &[&[addressing as Word, MemoryModel::OpenCL as Word]])?;
    entry_points.write(&registry, &mut head)?;
    // With any other language, Intel's runtime links only OpenCL 1's built-ins unless told more.
    head.push(Op::Source, &[&[SourceLanguage::OpenCL_CPP as Word, 100_000]])?;

    let sections = [head, names, registry.annotations, registry.declarations, imports, definitions];
    let words = sections.into_iter().flat_map(|section| section.0);
    Ok(words.flat_map(Word::to_le_bytes).collect())
}
