//! Source locations: those of the debug information, or else the places in the input.

use std::rc::Rc;

use pliron::{
    context::Context,
    location::{Location, Source},
    uniqued_any,
};
use wavefold_dialects::{Md, Metadata};

use crate::{
    aliases::{Aliases, spell_bottom_up},
    syntax::{list, string, when},
    writer::Writer,
};

/// A location of the IR, as it stands inside `loc(...)`.
pub(crate) fn input_location(ctx: &Context, location: &Location) -> String {
    let spell = |location| input_location(ctx, location);
    match location {
        Location::SrcPos { src, pos } => {
            let file = match src {
                Source::File(path) => string(&uniqued_any::get(ctx, *path).to_string_lossy()),
                Source::InMemory => string("-"),
            };
            format!("{file}:{}:{}", pos.line, pos.column)
        }
        Location::Fused { locations, .. } => {
            format!("fused[{}]", list(locations.iter().map(spell)))
        }
        Location::Named { name, child_loc } => format!("{}({})", string(name), spell(child_loc)),
        Location::CallSite { callee, caller } => {
            format!("callsite({} at {})", spell(callee), spell(caller))
        }
        Location::Unknown => "unknown".into(),
    }
}

/// `DILocation` for `!DILocation(...)`.
fn kind(node: &Md) -> &str {
    let Md::Other(text) = node else { return "" };
    text.trim_start_matches('!').split('(').next().unwrap_or_default()
}

fn number(node: &Md, field: &str) -> i64 {
    node.field(field).and_then(|value| value.as_int()).unwrap_or(0)
}

fn text(node: &Md, field: &str) -> String {
    string(node.field(field).as_ref().and_then(Md::as_str).unwrap_or_default())
}

fn word(node: &Md, field: &str) -> String {
    node.field(field).map(|value| value.to_string()).unwrap_or_default()
}

/// The nodes that [`spell`] takes as `parts`.
fn needs(node: &Md) -> Vec<Md> {
    let fields: &[&str] = match kind(node) {
        "DILocation" => &["scope", "inlinedAt"],
        "DILexicalBlock" | "DILexicalBlockFile" => &["scope", "file"],
        "DISubprogram" => &["unit", "file"],
        "DICompileUnit" => &["file"],
        _ => &[],
    };
    fields.iter().filter_map(|field| node.field(field)).filter(|need| *need != Md::Null).collect()
}

/// A position in the file of `scope`, with the attribute of that scope.
fn position(metadata: &Metadata, scope: &Md, scope_alias: &str, line: i64, column: i64) -> String {
    let file = metadata.resolve(&scope.field("file").unwrap_or(Md::Null));
    format!("fused<{scope_alias}>[{}:{line}:{column}]", text(&file, "filename"))
}

fn spell(
    metadata: &Metadata,
    aliases: &mut Aliases,
    node: &Md,
    parts: &[Rc<str>],
) -> Option<Rc<str>> {
    let (line, column) = (number(node, "line"), number(node, "column"));
    let file =
        |index: usize| parts.get(index).map(|file| format!(", file = {file}")).unwrap_or_default();
    let (stem, fields) = match kind(node) {
        "DILocation" => {
            let scope = metadata.resolve(&node.field("scope")?);
            let here = position(metadata, &scope, parts.first()?, line, column);
            let location = match parts.get(1) {
                Some(caller) => format!("loc(callsite({here} at {caller}))"),
                None => format!("loc({here})"),
            };
            return Some(aliases.define("#loc", location));
        }
        "DIFile" => ("file", format!("{} in {}", text(node, "filename"), text(node, "directory"))),
        "DILexicalBlock" => (
            "lexical_block",
            format!("scope = {}{}, line = {line}, column = {column}", parts.first()?, file(1)),
        ),
        "DILexicalBlockFile" => {
            let discriminator = number(node, "discriminator");
            let fields =
                format!("scope = {}{}, discriminator = {discriminator}", parts.first()?, file(1));
            ("lexical_block_file", fields)
        }
        "DISubprogram" => {
            let fields = [
                format!("id = {}, compileUnit = {}", aliases.distinct(), parts.first()?),
                format!(
                    "name = {}, linkageName = {}{}",
                    text(node, "name"),
                    text(node, "linkageName"),
                    file(1)
                ),
                format!("line = {line}, scopeLine = {}", number(node, "scopeLine")),
                format!(
                    "subprogramFlags = \"Definition{}\"",
                    when(word(node, "spFlags").contains("Optimized"), "|Optimized")
                ),
                "type = #llvm.di_subroutine_type<>".into(),
            ];
            ("subprogram", list(fields))
        }
        "DICompileUnit" => {
            let language = Some(word(node, "language")).filter(|name| name.starts_with("DW_LANG_"));
            let is_silent = word(node, "emissionKind") == "NoDebug";
            let fields = [
                format!("id = {}", aliases.distinct()),
                format!(
                    "sourceLanguage = {}{}",
                    language.as_deref().unwrap_or("DW_LANG_C"),
                    file(0)
                ),
                format!("producer = {}", text(node, "producer")),
                format!("isOptimized = {}", word(node, "isOptimized") == "true"),
                format!("emissionKind = {}", if is_silent { "None" } else { "LineTablesOnly" }),
            ];
            ("compile_unit", list(fields))
        }
        _ => return None,
    };
    Some(aliases.define(&format!("#di_{stem}"), format!("#llvm.di_{stem}<{fields}>")))
}

impl Writer<'_> {
    /// The alias of a `!DILocation` or of a scope.
    pub fn debug_node(&mut self, node: &Md) -> Option<Rc<str>> {
        let metadata = &self.module.metadata;
        let spelling = spell_bottom_up(
            &mut self.debug_nodes,
            node,
            |node| needs(&metadata.resolve(node)),
            |node, parts| spell(metadata, &mut self.aliases, &metadata.resolve(node), parts),
        );
        if spelling.is_none() {
            self.lose("a `!dbg` outside the scope of any function".into());
        }
        spelling
    }

    /// The location of a function whose `!dbg` is `subprogram`.
    pub fn subprogram_location(&mut self, subprogram: &Md) -> Option<String> {
        let alias = self.debug_node(subprogram)?;
        let metadata = &self.module.metadata;
        let subprogram = metadata.resolve(subprogram);
        Some(position(metadata, &subprogram, &alias, number(&subprogram, "line"), 0))
    }

    /// Reports what a compile unit describes beyond lines and scopes.
    pub fn lose_debug_details(&mut self, unit: &Md) {
        if word(&self.module.metadata.resolve(unit), "emissionKind") == "FullDebug" {
            self.lose_variables();
        }
    }

    pub fn lose_variables(&mut self) {
        self.lose(
            "the variables and types of debug information (lines and scopes are kept)".into(),
        );
    }
}
