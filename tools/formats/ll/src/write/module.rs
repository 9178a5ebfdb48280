//! What stands before and after the symbols.

use std::collections::BTreeMap;

use pliron::{context::Context, input_err, result::Result};
use wavefold_dialects::{
    Attribute, BlockExt, Function, Global, Module, ModuleInfo, OpExt, SymbolId, SymbolKind,
    TypeExt, text,
};

use super::{
    printer::{is_erased, no_form},
    types::{Reached, foreign},
    writer::Writer,
};
use crate::syntax::spelling::{push_metadata, push_metadata_name, push_number};

/// The order that symbols are written in: the input's, with added variables before the first function.
pub fn symbol_order(info: &ModuleInfo) -> Vec<SymbolId> {
    let (added, mut order): (Vec<_>, Vec<_>) = info
        .symbols()
        .map(|(id, _)| id)
        .partition(|id| info[*id].is_added && info[*id].kind != SymbolKind::Function);
    let first_function =
        order.iter().position(|id| info[*id].kind == SymbolKind::Function).unwrap_or(order.len());
    order.splice(first_function..first_function, added);
    order
}

/// Appends the header, the named types and the comdats. It is an error if the `ModuleOp` holds
/// an op that is no symbol, or a type that LLVM lacks.
pub fn write_prologue(ctx: &Context, module: &Module, out: &mut String) -> Result<()> {
    let is_symbol = |op| Function::of(ctx, op).is_some() || Global::of(ctx, op).is_some();
    if let Some(op) = module.body(ctx).ops(ctx).into_iter().find(|op| !is_symbol(*op)) {
        return input_err!(op.location(ctx), "{}", no_form(ctx, op));
    }
    let mut types = Vec::new();
    for ty in Reached::by_module(ctx, module) {
        let Some(name) = ty.struct_name(ctx) else { continue };
        if let Some(reason) =
            ty.fields(ctx).unwrap_or_default().0.into_iter().find_map(|field| foreign(ctx, field))
        {
            return input_err!(module.operation().location(ctx), "{}", reason);
        }
        types.push(format!("%{name} = type {}", ty.body_spelling(ctx)));
    }
    let header = &module.header;
    let stated = [
        ("source_filename", header.source_filename.as_ref()),
        ("target datalayout", header.data_layout.as_ref()),
        ("target triple", Some(&header.triple).filter(|triple| !triple.is_empty())),
    ];
    let stated = stated
        .iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}", text::quoted((*value)?))));
    let asm = header.asm.iter().map(|line| format!("module asm {}", text::quoted(line)));
    let comdats = header.comdats.iter().map(ToString::to_string);
    let paragraphs: [Vec<String>; 4] = [stated.collect(), asm.collect(), types, comdats.collect()];
    let mut text = paragraphs
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n") + "\n\n")
        .collect::<String>();
    // A function brings its own blank line.
    if module.symbols().all(|(_, symbol)| symbol.kind == SymbolKind::Function) {
        text.pop();
    }
    out.push_str(&text);
    Ok(())
}

/// Appends the declarations that [`Writer::take_intrinsics`] gave, the attribute groups and the metadata.
pub fn write_epilogue(info: &ModuleInfo, intrinsics: &BTreeMap<String, String>, out: &mut String) {
    intrinsics.values().for_each(|declaration| out.extend(["\n", declaration, "\n"]));
    let separate =
        |out: &mut String, index: usize| out.push_str(if index == 0 { "\n" } else { "" });
    for (index, (number, group)) in info.attribute_groups.iter().enumerate() {
        let spell = |attribute: &Attribute| match attribute {
            Attribute::Known(key, Some(value)) if matches!(&**key, "align" | "alignstack") => {
                format!("{key}={value}")
            }
            _ => attribute.to_string(),
        };
        separate(out, index);
        out.push_str(&format!(
            "attributes #{number} = {{ {} }}\n",
            group.iter().map(spell).collect::<Vec<_>>().join(" ")
        ));
    }
    for (index, (name, nodes)) in info.metadata.named().iter().enumerate() {
        separate(out, index);
        push_metadata_name(out, name);
        out.push_str(&format!(
            " = !{{{}}}\n",
            nodes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        ));
    }
    for (index, (number, text)) in info.metadata.nodes().enumerate() {
        separate(out, index);
        out.push('!');
        push_number(out, number);
        out.push_str(" = ");
        push_metadata(out, text, |name| is_erased(info, name));
        out.push('\n');
    }
}

/// The text of a whole module. It has the same bytes as the prologue, each symbol in
/// [`symbol_order`], and the epilogue.
pub fn write_module(ctx: &Context, module: &Module) -> Result<String> {
    let (mut out, mut writer) = (String::new(), Writer::default());
    write_prologue(ctx, module, &mut out)?;
    for id in symbol_order(module) {
        let Some(op) = module.loaded(id) else {
            return input_err!(
                module.operation().location(ctx),
                "`@{}` is not loaded, so the module is not whole",
                module[id].name
            );
        };
        writer.write_symbol(ctx, module, op, &mut out)?;
    }
    write_epilogue(module, &writer.take_intrinsics(), &mut out);
    Ok(out)
}
