//! Functions, variables and aliases, without their bodies.

use std::fmt::Write;

use pliron::result::Result;
use pliron_llvm::attributes::LinkageAttr;
use wavefold_dialects::{
    Attribute, Global, Initializer, Md, Param, Signature, SymbolText, prelude::*, text,
};

use crate::{
    locations::input_location,
    syntax::{Entries, dictionary, enclosed, list, split_words, symbol, when},
    writer::{Scope, Writer},
};

/// The op that holds all comdats, under the name that MLIR's own importer gives it.
pub(crate) const COMDATS: &str = "@__llvm_global_comdat";

/// The calling conventions whose keyword in MLIR is LLVM's with `cc` after it. MLIR 22
/// has none for `amdgpu_ps`.
const SUFFIXED_CONVENTIONS: [&str; 12] = [
    "amdgpu_kernel",
    "amdgpu_gfx",
    "amdgpu_cs",
    "amdgpu_es",
    "amdgpu_gs",
    "amdgpu_hs",
    "amdgpu_ls",
    "amdgpu_vs",
    "spir_kernel",
    "spir_func",
    "ptx_kernel",
    "ptx_device",
];
const SAME_CONVENTIONS: [&str; 8] = [
    "ccc",
    "fastcc",
    "coldcc",
    "tailcc",
    "swiftcc",
    "swifttailcc",
    "preserve_mostcc",
    "preserve_allcc",
];

/// From LLVM's `$name` or `$"name"`.
pub(crate) fn comdat_name(name: &str) -> String {
    let name = name.trim_start_matches('$');
    match name.strip_prefix('"').and_then(|open| open.strip_suffix('"')) {
        Some(inside) => {
            symbol(&wavefold_dialects::Text::from_bytes(&text::unescape(inside.as_bytes())))
        }
        None => symbol(name),
    }
}

/// What the words around a symbol become. Each keyword ends with a space.
#[derive(Default)]
struct Qualifiers {
    visibility: String,
    thread_local: &'static str,
    unnamed_addr: String,
    comdat: String,
    entries: Entries,
}

impl Writer<'_> {
    /// MLIR's keyword and a space, or nothing for C's convention.
    pub fn convention(&self, keyword: &str) -> Result<String> {
        match keyword {
            "" => Ok(String::new()),
            _ if SUFFIXED_CONVENTIONS.contains(&keyword) => Ok(format!("{keyword}cc ")),
            _ if SAME_CONVENTIONS.contains(&keyword) => Ok(format!("{keyword} ")),
            _ => Err(self.cannot_hold(format!("the calling convention `{keyword}`"))),
        }
    }

    fn linkage(&self, linkage: LinkageAttr) -> Result<&'static str> {
        Ok(match linkage {
            LinkageAttr::ExternalLinkage => "external",
            LinkageAttr::AvailableExternallyLinkage => "available_externally",
            LinkageAttr::LinkOnceAnyLinkage => "linkonce",
            LinkageAttr::LinkOnceODRLinkage => "linkonce_odr",
            LinkageAttr::WeakAnyLinkage => "weak",
            LinkageAttr::WeakODRLinkage => "weak_odr",
            LinkageAttr::AppendingLinkage => "appending",
            LinkageAttr::InternalLinkage => "internal",
            LinkageAttr::PrivateLinkage => "private",
            LinkageAttr::ExternalWeakLinkage => "extern_weak",
            LinkageAttr::CommonLinkage => "common",
            other => return Err(self.cannot_hold(format!("the linkage `{other:?}`"))),
        })
    }

    fn qualifiers(&mut self, op: OpPtr, name: &str) -> Result<Qualifiers> {
        let SymbolText { prefix, infix, suffix } = SymbolText::of(self.ctx, op);
        let mut found = Qualifiers::default();
        let mut alignment = op.alignment(self.ctx).map(|align| align.to_string());
        for (word, argument) in
            [&prefix, &infix, &suffix].into_iter().flat_map(|words| split_words(words))
        {
            match (word, argument) {
                ("hidden" | "protected", _) => found.visibility = format!("{word} "),
                ("unnamed_addr" | "local_unnamed_addr", _) => {
                    found.unnamed_addr = format!("{word} ")
                }
                ("thread_local", _) => found.thread_local = "thread_local ",
                ("dso_local" | "externally_initialized", _) => found.entries.push(word.into()),
                ("section", _) => found.entries.push(format!("section = {argument}")),
                ("gc", _) => found.entries.push(format!("garbageCollector = {argument}")),
                ("align", _) => alignment = Some(argument.into()),
                ("comdat", "") => found.comdat = format!(" comdat({COMDATS}::{name})"),
                ("comdat", _) => {
                    found.comdat = format!(" comdat({COMDATS}::{})", comdat_name(argument))
                }
                ("default" | "dso_preemptable", _) | ("addrspace", "0") => {}
                ("addrspace", _) => {
                    return Err(self.cannot_hold("a function outside address space 0"));
                }
                ("prefix" | "prologue" | "personality", _) => {
                    return Err(self.cannot_hold(format!("a function's `{word}`")));
                }
                _ => self.lose(format!("`{word}` on a symbol")),
            }
        }
        found.entries.extend(alignment.map(|align| format!("alignment = {align} : i64")));
        Ok(found)
    }

    /// A type, with the attributes of the parameter that has it.
    pub fn attributed_type(&mut self, ty: TypeHandle, param: &Param) -> Result<String> {
        Ok(format!("{}{}", self.ty(ty)?, dictionary(&self.param_attributes(param)?)))
    }

    /// What follows the `->` of a function or a call.
    pub fn result_type(&mut self, ty: TypeHandle, signature: &Signature) -> Result<String> {
        if ty.kind(self.ctx) == TypeKind::Void {
            return Ok("()".into());
        }
        let entries =
            self.param_attributes(&Param { words: signature.result.clone(), ty: None })?;
        let ty = self.ty(ty)?;
        Ok(if entries.is_empty() {
            ty.to_string()
        } else {
            format!("({ty}{})", dictionary(&entries))
        })
    }

    /// What follows a function's name. A declaration has no `parameters`.
    fn prototype(
        &mut self,
        ty: TypeHandle,
        parameters: &[Value],
        signature: &Signature,
    ) -> Result<String> {
        let (result, types, is_variadic) = ty.function_parts(self.ctx).expect("a function type");
        let mut spelled = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            let name = parameters.get(index).map(|value| format!("{}: ", self.name(*value)));
            spelled.push(
                name.unwrap_or_default() + &self.attributed_type(ty, &signature.param(index))?,
            );
        }
        spelled.extend(is_variadic.then(|| "...".into()));
        Ok(match self.result_type(result, signature)?.as_str() {
            "()" => format!("({})", list(spelled)),
            result => format!("({}) -> {result}", list(spelled)),
        })
    }

    /// The entries for a function's metadata, apart from `!dbg`.
    fn function_metadata(&mut self, function: Function) -> Entries {
        let mut entries = Vec::new();
        for (kind, node) in function.0.attachments(self.ctx).iter() {
            match (kind, self.module.metadata.integers(node).as_deref()) {
                ("dbg", _) => {}
                ("reqd_work_group_size" | "work_group_size_hint", Some(sizes @ [_, _, _])) => {
                    entries.push(format!("{kind} = array<i32: {}>", list(sizes)));
                }
                ("intel_reqd_sub_group_size", Some([size])) => {
                    entries.push(format!("{kind} = {size} : i32"))
                }
                _ => self.lose(format!("`!{kind}` metadata")),
            }
        }
        entries
    }

    pub fn function(&mut self, function: Function) -> Result<()> {
        let ctx = self.ctx;
        let name = self.symbol(&function.identifier(ctx));
        let has_body = function.entry(ctx).is_some();
        if !has_body && name.starts_with("@llvm.") {
            return Ok(());
        }
        let subprogram =
            function.0.debug_location(ctx).map(Md::Ref).or_else(|| function.0.metadata(ctx, "dbg"));
        let debug_location =
            subprogram.filter(|_| has_body).and_then(|node| self.subprogram_location(&node));
        self.scope = Scope::default();
        self.scope.has_debug_info = debug_location.is_some();

        let mut signature = function.signature(ctx);
        // MLIR 22's triple cannot name the chip.
        if let Some(triple) = self.module.header.amdgpu()
            && signature.attributes.get("target-cpu").is_none_or(str::is_empty)
            && let Some(chip) =
                triple.chip().map_err(|error| self.cannot_hold(format!("the triple: {error}")))?
        {
            signature.attributes.set(Attribute::String("target-cpu".into(), chip.name().into()));
        }
        let linkage = self.linkage(function.linkage(ctx))?;
        let convention = self.convention(&signature.convention)?;
        let Qualifiers { visibility, unnamed_addr, comdat, mut entries, .. } =
            self.qualifiers(function.0, &name)?;
        let prototype =
            self.prototype(function.function_type(ctx), &function.parameters(ctx), &signature)?;
        entries.extend(
            self.function_attributes(
                &signature.attributes,
                &*signature.convention == "amdgpu_kernel",
            ),
        );
        entries.extend(self.function_metadata(function));
        _ = write!(
            self.out,
            "  llvm.func {}{visibility}{unnamed_addr}{convention}{name}{prototype}{comdat}{}",
            when(linkage != "external", &format!("{linkage} ")),
            enclosed(" attributes {", &entries, "}"),
        );
        if has_body {
            self.out += " {\n";
            self.function_body(function)?;
            self.out += "  }";
        }
        let location =
            debug_location.unwrap_or_else(|| input_location(ctx, &function.0.location(ctx)));
        _ = writeln!(self.out, " loc({location})");
        Ok(())
    }

    pub fn intrinsic_declarations(&mut self) -> Result<()> {
        for (name, ty) in std::mem::take(&mut self.declared_intrinsics) {
            let prototype = self.prototype(ty, &[], &Signature::default())?;
            _ = writeln!(self.out, "  llvm.func {name}{prototype}");
        }
        Ok(())
    }

    fn global_metadata(&mut self, global: Global, name: &str) -> Result<()> {
        for (kind, _) in global.0.attachments(self.ctx).iter() {
            match kind {
                "absolute_symbol" => {
                    return Err(self.cannot_hold(format!(
                        "the `!absolute_symbol` that places {name}; start from the module as it \
                         was before its LDS was lowered"
                    )));
                }
                "dbg" => self.lose_variables(),
                _ => self.lose(format!("`!{kind}` metadata")),
            }
        }
        Ok(())
    }

    pub fn global(&mut self, global: Global) -> Result<()> {
        let ctx = self.ctx;
        if self.placed.contains_key(&global.identifier(ctx)) {
            return Ok(());
        }
        self.scope = Scope::default();
        self.location_suffix.clear();
        let name = self.symbol(&global.identifier(ctx));
        self.global_metadata(global, &name)?;
        let linkage = self.linkage(global.linkage(ctx))?;
        let Qualifiers { visibility, thread_local, unnamed_addr, comdat, mut entries } =
            self.qualifiers(global.0, &name)?;
        let words = format!("{linkage} {visibility}{thread_local}{unnamed_addr}");
        let ty = global.value_type(ctx);
        let spelled_type = self.ty(ty)?;

        let mut initializer = global.initializer(ctx);
        if global.0.opcode(ctx) == Opcode::Alias {
            _ = write!(
                self.out,
                "  llvm.mlir.alias {words}{name}{} : {spelled_type}",
                dictionary(&entries)
            );
        } else {
            let value = match &initializer {
                // That is what a definition with no initializer means.
                Initializer::Constant(Constant::Undef) if linkage == "internal" => {
                    Some(String::new())
                }
                Initializer::Constant(constant) => self.constant_attribute(constant, ty)?,
                _ => None,
            };
            if value.is_some() {
                initializer = Initializer::None;
            }
            entries.push(format!("addr_space = {} : i32", global.address_space(ctx)));
            _ = write!(
                self.out,
                "  llvm.mlir.global {words}{}{name}({}){comdat}{} : {spelled_type}",
                when(global.is_constant(ctx), "constant "),
                value.unwrap_or_default(),
                dictionary(&entries),
            );
        }
        self.initializer_region(global, &initializer)?;
        _ = writeln!(self.out, " loc({})", input_location(ctx, &global.0.location(ctx)));
        Ok(())
    }

    fn initializer_region(&mut self, global: Global, initializer: &Initializer) -> Result<()> {
        if *initializer == Initializer::None {
            return Ok(());
        }
        self.out += " {\n";
        if let Initializer::Constant(constant) = initializer {
            let (ty, value) = (global.value_type(self.ctx), self.fresh_name());
            self.constant(value, constant, ty)?;
            let ty = self.ty(ty)?;
            self.emit(None, format!("llvm.return {value} : {ty}"));
        } else if let Some(block) = global.initializer_block(self.ctx) {
            self.block_ops(block)?;
        }
        self.out += "  }";
        Ok(())
    }
}
