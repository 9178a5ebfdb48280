//! Functions' headers, variables and aliases.

use pliron::{
    op::Op,
    r#type::{TypeHandle, TypedHandle},
};
use pliron_llvm::{attributes::LinkageAttr, ops::FuncOp};
use wavefold_dialects::{
    Attachments, Function, Global, OpExt, OpPtr, Opcode, Param, Signature, Symbol, SymbolId,
    SymbolKind, SymbolText, Text, TypeExt, TypeKind,
};

use super::{constants::Folded, parser::Parser, state::Simple};
use crate::{
    error::Parsed,
    syntax::{Kind, Token, keywords},
};

pub struct Parameter<'a> {
    /// Its name, or else the start of its type.
    pub token: Token<'a>,
    pub ty: TypeHandle,
}

/// A function's header, up to the end of its parameters.
pub struct Prototype<'a> {
    pub ty: TypeHandle,
    result: TypeHandle,
    linkage: Option<LinkageAttr>,
    prefix: Text,
    signature: Signature,
    params: Vec<Parameter<'a>>,
    attachments: Attachments,
}

fn is_declaration(linkage: &LinkageAttr) -> bool {
    matches!(linkage, LinkageAttr::ExternalLinkage | LinkageAttr::ExternalWeakLinkage)
}

impl<'a> Parser<'a> {
    /// Without `body`, a function is read as a declaration.
    pub(super) fn symbol(&mut self, id: SymbolId, body: bool) -> Parsed<OpPtr> {
        let (position, symbol) = (self.position(), &self.info[id]);
        if body && symbol.kind == SymbolKind::Function && symbol.is_definition {
            self.locals.reserve_for(self.source.span(id).len());
        }
        let op = match symbol.kind {
            SymbolKind::Function => self.function(symbol, body)?,
            _ => self.global(symbol)?,
        };
        if body || symbol.kind != SymbolKind::Function {
            self.end_of(self.source.index.symbols[id.index()], "definition")?;
        }
        self.check_symbol(symbol, op).map_err(|rule| position.error(rule))?;
        self.discard_constants();
        symbol.name_op(self.ctx, op);
        self.locate(op, position);
        Ok(op)
    }

    pub(super) fn prototype(&mut self) -> Parsed<Prototype<'a>> {
        let (is_declared, mut attachments) =
            (self.take().text == b"declare", Attachments::default());
        while is_declared && self.next.kind == Kind::MetadataName {
            self.attachment(&mut attachments)?;
        }
        let (token, linkage, mut prefix) =
            (self.next, self.eat_with(keywords::linkage), Text::default());
        let fits = linkage.as_ref().is_none_or(|linkage| match linkage {
            LinkageAttr::AppendingLinkage | LinkageAttr::CommonLinkage => false,
            LinkageAttr::ExternalWeakLinkage => is_declared,
            _ => !is_declared || is_declaration(linkage),
        });
        ensure!(fits, token.position, "this function cannot have {token} linkage");
        while keywords::is_symbol_prefix(self.word()) {
            prefix.push_word(self.take().as_str());
        }
        let (convention, result) = (self.calling_convention()?, self.result_attributes()?);
        let mut signature = Signature { convention, result, ..Signature::default() };
        let (position, result) = (self.position(), self.any_type()?);
        self.check_result_type(result, position)?;
        self.expect_kind(Kind::Global, "the function's name")?;
        let (params, variadic) = self.parameters(&mut signature.params)?;
        let ty =
            self.function_type(result, params.iter().map(|param| param.ty).collect(), variadic);
        Ok(Prototype { ty, result, linkage, prefix, signature, params, attachments })
    }

    fn parameters(&mut self, attributes: &mut Vec<Param>) -> Parsed<(Vec<Parameter<'a>>, bool)> {
        let mut params = Vec::new();
        self.expect(b'(')?;
        while self.more(b')', params.is_empty())? {
            if self.eat_word("...") {
                self.expect(b')')?;
                return Ok((params, true));
            }
            let (start, ty) = (Token { kind: Kind::Word, ..self.next }, self.parameter_type()?);
            attributes.push(self.parameter_attributes()?);
            params.push(Parameter {
                token: if self.next.kind == Kind::Local { self.take() } else { start },
                ty,
            });
        }
        Ok((params, false))
    }

    fn function(&mut self, symbol: &Symbol, body: bool) -> Parsed<OpPtr> {
        let Prototype { ty, result, linkage, prefix, mut signature, params, mut attachments } =
            self.prototype()?;
        let mut text = SymbolText { prefix, ..SymbolText::default() };
        if keywords::is_unnamed_addr(self.word()) {
            text.infix.push_word(self.take().as_str());
        }
        if let Some(space) = self.tokens.address_space(&self.info.layout)? {
            text.infix.push_word(&format!("addrspace({space})"));
        }
        loop {
            self.function_attributes(&mut signature.attributes)?;
            let start = self.next.mark();
            if !(self.placement(symbol)? || self.function_clause()?) {
                break;
            }
            text.suffix.push_word(&self.text_since(start));
        }
        while symbol.is_definition && self.next.kind == Kind::MetadataName {
            self.attachment(&mut attachments)?;
        }

        let ty = TypedHandle::from_handle(ty, self.ctx).expect("a function type");
        let function = FuncOp::new(self.ctx, symbol.identifier.clone(), ty);
        linkage
            .into_iter()
            .for_each(|linkage| function.set_attr_llvm_function_linkage(self.ctx, linkage));
        let op = function.get_operation();
        Function(op).set_signature(self.ctx, signature);
        op.set_attachments(self.ctx, attachments);
        text.store(self.ctx, op);
        if symbol.is_definition && body {
            self.flow.result = Some(result);
            self.body(op, &params)?;
        }
        Ok(op)
    }

    /// Takes a section, a partition or a comdat, if one is next.
    fn placement(&mut self, symbol: &Symbol) -> Parsed<bool> {
        let position = self.position();
        if self.eat_word("section") || self.eat_word("partition") {
            return self.string().map(|_| true);
        }
        if !self.eat_word("comdat") {
            return Ok(false);
        }
        let mut name = Text::from(symbol.name.plain());
        if self.eat(b'(') {
            name = self.expect_kind(Kind::Comdat, "a comdat's name")?.to_text();
            self.expect(b')')?;
        }
        let is_defined = self.source.index.comdats.contains(&name);
        ensure!(is_defined, position, "the comdat `${}` is not defined", name.escape_debug());
        Ok(true)
    }

    fn function_clause(&mut self) -> Parsed<bool> {
        if self.eat_word("align") {
            self.alignment()?;
        } else if self.eat_word("prefalign") {
            self.copy_parentheses(&mut String::new())?;
        } else if self.eat_word("gc") {
            self.string()?;
        } else if self.eat_word("prefix")
            || self.eat_word("prologue")
            || self.eat_word("personality")
        {
            let ty = self.value_type()?;
            self.literal(ty)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn global(&mut self, symbol: &Symbol) -> Parsed<OpPtr> {
        self.advance();
        self.expect(b'=')?;
        let linkage = self.eat_with(keywords::linkage).unwrap_or(LinkageAttr::ExternalLinkage);
        let mut text = SymbolText { prefix: self.global_prefix()?.into(), ..SymbolText::default() };
        self.tokens.address_space(&self.info.layout)?;
        let is_alias = symbol.kind == SymbolKind::Alias;
        if !is_alias && self.at_word("externally_initialized") {
            text.infix = self.take().to_text();
        }
        let is_constant = !is_alias && self.eat_word("constant");
        if !(is_constant || self.eat_word(if is_alias { "alias" } else { "global" })) {
            return Err(self.unknown("`global`, `constant` or `alias`"));
        }
        let ty = if is_alias { self.any_type()? } else { self.value_type()? };
        let opcode = if is_alias { Opcode::Alias } else { Opcode::Global };
        let global =
            Global::create(self.ctx, opcode, symbol.identifier.clone(), ty, symbol.address_space);
        global.set_linkage(self.ctx, linkage);
        if is_constant {
            global.set_constant(self.ctx);
        }
        if is_alias {
            self.aliasee(global, symbol.address_space)?;
        } else if symbol.is_definition {
            self.initializer(global, ty)?;
        }
        text.suffix = self.global_clauses(global, symbol)?;
        text.store(self.ctx, global.0);
        Ok(global.0)
    }

    fn aliasee(&mut self, alias: Global, space: u32) -> Parsed<()> {
        self.expect(b',')?;
        let ty = self.simple(Simple::Pointer(space));
        // An expression stands without its type.
        if keywords::opcode(self.word()).is_none() {
            self.expect_type(ty)?;
        }
        self.initializer(alias, ty)
    }

    fn initializer(&mut self, global: Global, ty: TypeHandle) -> Parsed<()> {
        let position = self.position();
        ensure!(ty.kind(self.ctx) != TypeKind::Token, position, "a variable cannot hold a `token`");
        match self.constant(ty)? {
            Folded::Literal(constant) if global.0.opcode(self.ctx) == Opcode::Global => {
                global.set_initializer(self.ctx, constant)
            }
            folded => {
                let value = self.materialize(folded, ty, position);
                let block = global.new_initializer_block(self.ctx);
                let end = Opcode::Return.create(self.ctx, Vec::new(), vec![value]);
                self.locate(end, position);
                end.insert_at_back(block, self.ctx);
                self.hoist_constants(block);
            }
        }
        Ok(())
    }

    /// Reads what follows the initializer, and returns the clauses that stay text.
    fn global_clauses(&mut self, global: Global, symbol: &Symbol) -> Parsed<Text> {
        let (mut clauses, mut attachments, mut signature) =
            (Vec::new(), Attachments::default(), Signature::default());
        while self.eat(b',') {
            let start = self.next.mark();
            if self.next.kind == Kind::MetadataName {
                self.attachment(&mut attachments)?;
                continue;
            } else if self.eat_word("align") {
                let align = self.alignment()?;
                global.0.set_alignment(self.ctx, align);
                continue;
            } else if self.eat_word("code_model") {
                self.string()?;
            } else if keywords::is_sanitizer_mark(self.word()) {
                self.advance();
            } else if !self.placement(symbol)? {
                return Err(self.expected("`align`, `section`, `comdat` or metadata"));
            }
            clauses.push(self.text_since(start));
        }
        global.0.set_attachments(self.ctx, attachments);
        // A variable's attributes are kept where a function's are.
        self.function_attributes(&mut signature.attributes)?;
        if !signature.attributes.is_empty() {
            Function(global.0).set_signature(self.ctx, signature);
        }
        Ok(clauses.join(", ").into())
    }
}
