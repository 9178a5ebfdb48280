//! Functions' headers, variables and aliases.

use pliron::{identifier::Identifier, result::Result};
use pliron_llvm::attributes::LinkageAttr;
use wavefold_dialects::{
    Function, Global, Initializer, OpExt, Opcode, SymbolText, TypeExt, ValueExt,
};

use super::printer::Printer;
use crate::syntax::keywords;

impl Printer<'_> {
    /// `external` is implied, unless `states_external`.
    fn linkage(&mut self, linkage: LinkageAttr, states_external: bool) -> &mut Self {
        match keywords::linkage_word(&linkage) {
            Some("external") if !states_external => self,
            Some(word) => self.words(word),
            None => self.fail(format!("LLVM no longer has the linkage `{linkage:?}`")),
        }
    }

    fn own_name(&mut self, identifier: Identifier) -> &mut Self {
        self.address(&identifier).refuse_erased();
        self
    }

    pub(super) fn function(&mut self, function: Function) -> Result<()> {
        let (ctx, Function(op)) = (self.ctx, function);
        let (signature, text, attachments) =
            (function.signature(ctx), SymbolText::of(ctx, op), op.attachments(ctx));
        let (result, types, variadic) =
            function.function_type(ctx).function_parts(ctx).expect("a function type");
        let body = function
            .entry(ctx)
            .map(|_| self.name_body(function.blocks(ctx), &types))
            .transpose()?;
        match body {
            Some(_) => self.text("\ndefine "),
            None => self.text("\ndeclare").attachments(" ", &attachments).text(" "),
        };
        self.linkage(function.linkage(ctx), false).words(&text.prefix).words(&signature.convention);
        self.words(&signature.result)
            .ty(result)
            .text(" ")
            .own_name(function.identifier(ctx))
            .text("(");
        let values = function.parameters(ctx);
        self.list(types.iter().enumerate(), |this, (index, &ty)| {
            this.ty(ty).parameter_attributes(signature.params.get(index));
            if let Some(&value) = values.get(index) {
                this.text(" ").value(value);
            }
        });
        if variadic {
            self.text(if types.is_empty() { "..." } else { ", ..." });
        }
        self.text(")")
            .clause(" ", &text.infix)
            .attributes(&signature.attributes)
            .clause(" ", &text.suffix);
        self.check(op)?;
        if let Some(body) = body {
            self.attachments(" ", &attachments).text(" {\n").body(&body)?;
            self.text("}");
        }
        self.text("\n");
        Ok(())
    }

    pub(super) fn global(&mut self, global: Global) -> Result<()> {
        let (ctx, Global(op)) = (self.ctx, global);
        let (text, ty, is_alias) =
            (SymbolText::of(ctx, op), global.value_type(ctx), op.opcode(ctx) == Opcode::Alias);
        if let Some(block) = global.initializer_block(ctx) {
            self.define_initializer(block)?;
        }
        self.own_name(global.identifier(ctx)).text(" = ");
        self.linkage(global.linkage(ctx), !global.is_definition(ctx)).words(&text.prefix);
        if let (space @ 1.., false) = (global.address_space(ctx), is_alias) {
            self.text("addrspace(").number(space).text(") ");
        }
        let keyword = match (is_alias, global.is_constant(ctx)) {
            (true, _) => "alias ",
            (_, true) => "constant ",
            _ => "global ",
        };
        self.words(&text.infix).text(keyword).ty(ty);
        // Stock modules leave local variables without an initializer, which LLVM's text cannot say.
        let is_external = matches!(
            global.linkage(ctx),
            LinkageAttr::ExternalLinkage | LinkageAttr::ExternalWeakLinkage
        );
        let is_bare = |opcode| {
            matches!(
                opcode,
                Opcode::Bitcast | Opcode::Gep | Opcode::AddrSpaceCast | Opcode::IntToPtr
            )
        };
        match global.initializer(ctx) {
            Initializer::None if global.is_definition(ctx) => {
                self.fail("this initializer has no form in LLVM IR".into())
            }
            Initializer::None if is_external => self,
            Initializer::None => self.text(" undef"),
            Initializer::Constant(constant) => self.text(" ").constant(ty, &constant),
            Initializer::Computed(value) if !is_alias => self.text(" ").value(value),
            Initializer::Computed(value)
                if value.definition(ctx).is_some_and(|(opcode, _)| is_bare(opcode)) =>
            {
                self.text(", ").value(value)
            }
            Initializer::Computed(value) => self.text(", ").operand(value),
        };
        self.refuse_erased();
        self.clause(", ", &text.suffix)
            .alignment(op.alignment(ctx))
            .attachments(", ", &op.attachments(ctx));
        self.attributes(&Function(op).signature(ctx).attributes).text("\n");
        Ok(())
    }
}
