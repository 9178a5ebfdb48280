//! The module: its target, data layout, flags and comdats.

use std::fmt::Write;

use pliron::{operation::Operation, result::Result};
use wavefold_dialects::{Global, Md, prelude::*};

use crate::{
    symbols::{COMDATS, comdat_name},
    syntax::{Entries, enclosed, list, string},
    writer::Writer,
};

/// The behaviours of module flags, which LLVM numbers from 1.
const FLAG_BEHAVIOURS: [&str; 8] =
    ["error", "warning", "require", "override", "append", "append_unique", "max", "min"];

/// One entry of LLVM's data layout, as a key and a value for the `dlti` dialect.
fn layout_entry(entry: &str) -> Option<(String, String)> {
    let (kind, rest) = entry.split_at_checked(1)?;
    let fields: Vec<_> = rest.split(':').collect();
    let field = |index: usize, fallback: usize| fields.get(index).or(fields.get(fallback));
    let named = |key: &str, value: String| Some((format!("\"dlti.{key}\""), value));
    match (kind, fields[0]) {
        ("e", "") => named("endianness", string("little")),
        ("E", "") => named("endianness", string("big")),
        ("A", space) => named("alloca_memory_space", format!("{space} : ui64")),
        ("G", space) => named("global_memory_space", format!("{space} : ui64")),
        ("S", bits) if bits != "0" => named("stack_alignment", format!("{bits} : i64")),
        ("p", space) => {
            let numbers = list([field(1, 1)?, field(2, 2)?, field(3, 2)?, field(4, 1)?]);
            let space = space.parse().ok().or(space.is_empty().then_some(0u32))?;
            Some((format!("!llvm.ptr<{space}>"), format!("dense<[{numbers}]> : vector<4xi64>")))
        }
        ("i", bits) | ("f", bits @ ("16" | "32" | "64" | "80" | "128")) => {
            let numbers = list([field(1, 1)?, field(2, 1)?]);
            Some((format!("{kind}{bits}"), format!("dense<[{numbers}]> : vector<2xi64>")))
        }
        _ => None,
    }
}

/// MLIR's own passes read sizes from this, and its translation from the string.
fn layout_spec(layout: &str) -> String {
    let defaults = "e-p:64:64-i8:8-i16:16-i32:32-i64:32:64";
    let entries: std::collections::BTreeMap<_, _> =
        defaults.split('-').chain(layout.split('-')).filter_map(layout_entry).collect();
    format!(
        "#dlti.dl_spec<{}>",
        list(entries.iter().map(|(key, value)| format!("{key} = {value}")))
    )
}

impl Writer<'_> {
    pub fn module(&mut self) -> Result<()> {
        let (ctx, module) = (self.ctx, self.module);
        let (attributes, flags) = self.module_attributes();
        _ = writeln!(self.out, "module{} {{", enclosed(" attributes {", &attributes, "}"));
        self.out += &enclosed("  llvm.module_flags [", &flags, "]\n");
        self.comdats();
        for op in module.body(ctx).ops(ctx) {
            self.origin = op.location(ctx);
            match (Function::of(ctx, op), Global::of(ctx, op)) {
                (Some(function), _) => self.function(function)?,
                (_, Some(global)) => self.global(global)?,
                _ => return Err(self.cannot_hold(format!("`{}`", Operation::get_opid(op, ctx)))),
            }
        }
        self.intrinsic_declarations()?;
        self.out += "}";
        if let Some(file) = &module.header.source_filename {
            _ = write!(self.out, " loc({}:0:0)", string(file));
        }
        self.out += "\n";
        Ok(())
    }

    /// The attributes of the module op, and the module flags.
    fn module_attributes(&mut self) -> (Entries, Entries) {
        let (header, metadata) = (&self.module.header, &self.module.metadata);
        let (mut entries, mut flags) = (Vec::new(), Vec::new());
        let layout = header.effective_data_layout();
        if !layout.is_empty() {
            entries.push(format!(
                "dlti.dl_spec = {}",
                self.aliases.define("#layout", layout_spec(layout))
            ));
            entries.push(format!("llvm.data_layout = {}", string(layout)));
        }
        if !header.triple.is_empty() {
            let triple = header.amdgpu().map_or(header.triple.to_string(), |it| it.for_llvm_22());
            entries.push(format!("llvm.target_triple = {}", string(&triple)));
        }
        if !header.asm.is_empty() {
            entries.push(format!(
                "llvm.module_asm = [{}]",
                list(header.asm.iter().map(|line| string(line)))
            ));
        }
        for (name, nodes) in metadata.named() {
            match &**name {
                "llvm.module.flags" => {
                    flags.extend(nodes.iter().filter_map(|flag| self.module_flag(flag)))
                }
                "llvm.dbg.cu" => nodes.iter().for_each(|unit| self.lose_debug_details(unit)),
                "llvm.ident" | "llvm.commandline" => {
                    entries.extend(self.single_string(name, nodes))
                }
                _ => self.lose(format!("`!{name}` metadata")),
            }
        }
        (entries, flags)
    }

    /// MLIR has room for one string where LLVM has a list.
    fn single_string(&mut self, name: &str, nodes: &[Md]) -> Option<String> {
        let metadata = &self.module.metadata;
        let first = metadata.resolve(nodes.first()?);
        if nodes.iter().any(|node| metadata.resolve(node) != first) {
            self.lose(format!("more than one `!{name}`"));
        }
        Some(format!("{name} = {}", string(first.operands().first()?.as_str()?)))
    }

    fn module_flag(&mut self, flag: &Md) -> Option<String> {
        let flag = self.module.metadata.resolve(flag);
        let [Md::Int(_, behaviour @ 1..=8), Md::String(key), value] = flag.operands() else {
            self.lose("a malformed module flag".into());
            return None;
        };
        let value = match value {
            Md::Int(32, number) => format!("{number} : i32"),
            Md::String(text) => string(text),
            _ => {
                self.lose(format!("the module flag {}", string(key)));
                return None;
            }
        };
        let behaviour = FLAG_BEHAVIOURS[*behaviour as usize - 1];
        Some(format!("#llvm.mlir.module_flag<{behaviour}, {}, {value}>", string(key)))
    }

    fn comdats(&mut self) {
        let lines = &self.module.header.comdats;
        if lines.is_empty() {
            return;
        }
        _ = writeln!(self.out, "  llvm.comdat {COMDATS} {{");
        for (name, selection) in lines.iter().filter_map(|line| line.rsplit_once(" = comdat ")) {
            _ = writeln!(self.out, "    llvm.comdat_selector {} {selection}", comdat_name(name));
        }
        self.out += "  }\n";
    }
}
