//! Writes a module whose ops have all been selected.

mod body;
mod constants;
mod control;
mod entry;
mod instruction;
mod registry;
mod requirements;
mod symbols;
mod words;

use pliron::result::Result;
use pliron_spirv::spirv::{
    AddressingModel, Capability, ExecutionMode, MAGIC_NUMBER, MemoryModel, Op, SourceLanguage, Word,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{
    Md,
    prelude::{Context, Identifier},
};
use wavefold_rewrite::Match;

use self::{
    entry::{EntryPoint, listed_mode},
    instruction::Grammar,
    registry::Registry,
    words::{Section, string},
};
use crate::{AtOp, contents::Contents, platform::Platform};

struct Writer<'a> {
    registry: Registry<'a>,
    grammar: Grammar,
    /// The functions that some function calls.
    called: FxHashSet<Identifier>,
    listed_modes: FxHashMap<String, Vec<(ExecutionMode, Vec<Word>)>>,
    entry_points: Vec<EntryPoint>,
    modes: Section,
    names: Section,
    imports: Section,
    definitions: Section,
}

pub(crate) fn write(ctx: &Context, platform: &Platform, contents: &Contents) -> Result<Vec<u8>> {
    let module = platform.module;
    let calls = module.symbols().flat_map(|(_, symbol)| &symbol.references.calls);
    let mut writer = Writer {
        registry: Registry::new(ctx, platform),
        grammar: Grammar::default(),
        called: calls.map(|id| module[*id].identifier.clone()).collect(),
        listed_modes: FxHashMap::default(),
        entry_points: Vec::new(),
        modes: Section::default(),
        names: Section::default(),
        imports: Section::default(),
        definitions: Section::default(),
    };
    for node in writer.named_metadata("spirv.ExecutionMode") {
        let (kernel, mode, operands) = listed_mode(&node).at(ctx, module.operation())?;
        writer.listed_modes.entry(kernel).or_default().push((mode, operands));
    }
    for (symbol, global) in &contents.variables {
        writer.write_variable(symbol, *global)?;
    }
    // Which declarations are still called is known once the definitions are written.
    for is_definition in [true, false] {
        for (symbol, function) in &contents.functions {
            let is_needed =
                is_definition || writer.registry.functions.contains_key(&symbol.identifier);
            if symbol.is_definition == is_definition && is_needed {
                writer.write_function(
                    symbol,
                    *function,
                    &contents.parameters[&symbol.identifier],
                )?;
            }
        }
    }
    writer.assemble().at(ctx, module.operation())
}

impl Writer<'_> {
    fn named_metadata(&self, name: &str) -> Vec<Md> {
        let metadata = &self.registry.platform.module.metadata;
        let lists = metadata.named().iter().filter(|(known, _)| &**known == name);
        lists.flat_map(|(_, nodes)| nodes).map(|node| metadata.resolve(node)).collect()
    }

    fn assemble(mut self) -> Match<Vec<u8>> {
        let registry = &mut self.registry;
        if self.entry_points.is_empty() {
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
        let built_ins: Vec<_> = registry.built_ins.iter().map(|(_, id)| *id).collect();
        for entry_point in &self.entry_points {
            head.push(Op::EntryPoint, &[&entry_point.operands(&built_ins)])?;
        }
        head.0.append(&mut self.modes.0);
        // With any other language, Intel's runtime links only OpenCL 1's built-ins unless told more.
        head.push(Op::Source, &[&[SourceLanguage::OpenCL_CPP as Word, 100_000]])?;

        let Registry { annotations, declarations, .. } = self.registry;
        let sections =
            [head, self.names, annotations, declarations, self.imports, self.definitions];
        let words = sections.into_iter().flat_map(|section| section.0);
        Ok(words.flat_map(Word::to_le_bytes).collect())
    }
}
