//! What a symbol is, and where it ends, without reading its types or its body.

use pliron_llvm::attributes::LinkageAttr;
use wavefold_dialects::{Convention, DataLayout, Symbol, SymbolKind};

use super::mentions::Mentions;
use crate::{
    error::Parsed,
    syntax::{Kind, Token, Tokens, keywords},
};

/// Whether the next token starts a top-level item. Line breaks mean nothing in LLVM's text.
fn at_item(tokens: &Tokens) -> bool {
    match tokens.next.kind {
        Kind::Word => match tokens.word() {
            b"define" | b"declare" | b"attributes" | b"module" | b"source_filename" => true,
            b"uselistorder" | b"uselistorder_bb" => true,
            b"target" => tokens.second().kind == Kind::Word,
            _ => false,
        },
        Kind::Global | Kind::Local | Kind::Comdat | Kind::MetadataName | Kind::MetadataNumber => {
            tokens.second().kind == Kind::Symbol(b'=')
        }
        Kind::End | Kind::Symbol(b'^') => true,
        _ => false,
    }
}

/// Moves to the next item. `visit` sees each word and `*` outside square brackets and braces, with the
/// number of parentheses around it, and may take it.
pub fn skip_item<'a>(
    tokens: &mut Tokens<'a>,
    mentions: &mut Mentions<'a>,
    mut visit: impl FnMut(&mut Tokens<'a>, u32) -> Parsed<()>,
) -> Parsed<()> {
    let mut depth = 0u32;
    while depth > 0 && tokens.next.kind != Kind::End || !at_item(tokens) {
        let token = tokens.next;
        match token.kind {
            Kind::Symbol(b'(') => depth += 1,
            Kind::Symbol(b')') => depth = depth.saturating_sub(1),
            Kind::Symbol(open @ (b'{' | b'[')) => {
                let is_closed = mentions.skim(&mut tokens.lexer, open);
                ensure!(
                    is_closed,
                    token.position,
                    "this {token} is never closed: is the file cut off?"
                );
            }
            Kind::Global => mentions.address(token),
            Kind::Word | Kind::Symbol(b'*') => visit(tokens, depth)?,
            Kind::Unclosed => fail!(token.position, "this is {token}"),
            _ => {}
        }
        if tokens.next.offset == token.offset {
            tokens.advance();
        }
    }
    Ok(())
}

/// Takes a function, variable or alias. Returns the token of its name too.
pub fn symbol<'a>(
    tokens: &mut Tokens<'a>,
    layout: &DataLayout,
    mentions: &mut Mentions<'a>,
) -> Parsed<(Token<'a>, Symbol)> {
    let first = tokens.take();
    let is_function = first.kind == Kind::Word;
    if !is_function {
        tokens.expect(b'=')?;
    }
    while is_function && tokens.next.kind == Kind::MetadataName {
        tokens.advance();
        tokens.copy_metadata(&mut String::new(), &mut |_| Ok(()))?;
    }
    let linkage = tokens.eat_with(keywords::linkage);
    let (name, mut symbol) = match is_function {
        true => function(tokens, layout, mentions)?,
        false => (first, global(first, tokens, layout, mentions)?),
    };
    use LinkageAttr::*;
    symbol.is_local = matches!(linkage, Some(InternalLinkage | PrivateLinkage));
    symbol.is_replaceable = matches!(linkage, Some(WeakAnyLinkage | LinkOnceAnyLinkage));
    symbol.is_definition = match symbol.kind {
        SymbolKind::Function => first.text == b"define",
        SymbolKind::Variable => !matches!(linkage, Some(ExternalLinkage | ExternalWeakLinkage)),
        SymbolKind::Alias => true,
    };
    Ok((name, symbol))
}

/// Takes `ptr` and its address space, if they are next.
fn pointer_space(tokens: &mut Tokens, layout: &DataLayout) -> Parsed<Option<u32>> {
    match tokens.eat_word("ptr") {
        true => Ok(tokens.address_space(layout)?.or(Some(0))),
        false => Ok(None),
    }
}

/// Takes the end of `i32 addrspace(3)*`, if that is next.
fn typed_pointer_space(tokens: &mut Tokens, layout: &DataLayout) -> Parsed<Option<u32>> {
    let space = tokens.address_space(layout)?;
    Ok(tokens.eat(b'*').then(|| space.unwrap_or(0)))
}

fn function<'a>(
    tokens: &mut Tokens<'a>,
    layout: &DataLayout,
    mentions: &mut Mentions<'a>,
) -> Parsed<(Token<'a>, Symbol)> {
    while keywords::is_symbol_prefix(tokens.word()) {
        tokens.advance();
    }
    let convention = Convention::of_keyword(&tokens.calling_convention()?);
    while tokens.next.kind != Kind::Global && !at_item(tokens) {
        tokens.advance();
    }
    let name = tokens.expect_kind(Kind::Global, "the function's name")?;
    let mut symbol = Symbol::new(name.name(), SymbolKind::Function, layout.program_space());
    symbol.convention = convention;
    skip_item(tokens, mentions, |tokens, depth| {
        if depth == 0 && pointer_space(tokens, layout)?.is_none() {
            symbol.address_space = tokens.address_space(layout)?.unwrap_or(symbol.address_space);
        }
        Ok(())
    })?;
    Ok((name, symbol))
}

fn global<'a>(
    name: Token<'a>,
    tokens: &mut Tokens<'a>,
    layout: &DataLayout,
    mentions: &mut Mentions<'a>,
) -> Parsed<Symbol> {
    tokens.global_prefix()?;
    let space = tokens.address_space(layout)?.unwrap_or(0);
    if !tokens.eat_word("alias") {
        skip_item(tokens, mentions, |_, _| Ok(()))?;
        return Ok(Symbol::new(name.name(), SymbolKind::Variable, space));
    }
    // An alias lives where its target does, which is the last pointer type outside any nested
    // expression: `ptr @x`, the base of a `getelementptr`, or what a cast converts to.
    let mut space = 0;
    skip_item(tokens, mentions, |tokens, depth| {
        if depth <= 1 {
            space = pointer_space(tokens, layout)?
                .or(typed_pointer_space(tokens, layout)?)
                .unwrap_or(space);
        }
        Ok(())
    })?;
    Ok(Symbol::new(name.name(), SymbolKind::Alias, space))
}

impl Tokens<'_> {
    /// The words between a global's linkage and its address space.
    pub fn global_prefix(&mut self) -> Parsed<String> {
        let mut words = String::new();
        while keywords::is_symbol_prefix(self.word()) {
            self.copy(&mut words);
        }
        if self.at_word("thread_local") {
            self.copy(&mut words);
            if self.at(b'(') {
                self.copy_parentheses(&mut words)?;
            }
        }
        if keywords::is_unnamed_addr(self.word()) {
            self.copy(&mut words);
        }
        Ok(words)
    }

    /// Takes `uselistorder ptr @f, { 1, 0 }`, which orders LLVM's own lists in memory.
    pub fn skip_use_list_order(&mut self) -> Parsed<()> {
        self.advance();
        while !(self.take().kind == Kind::Symbol(b',')
            && self.at(b'{')
            && self.second().kind == Kind::Number)
        {
            if self.next.kind == Kind::End {
                return Err(self.expected("a list of indices"));
            }
        }
        self.copy_brackets(&mut String::new(), &mut |_| Ok(()))
    }
}
