//! The one pass over a whole file.

use wavefold_dialects::{Attribute, Header, Md, ModuleInfo, Name, SymbolId};

use super::{
    index::{Index, Item, is_defined},
    mentions::Mentions,
    outline::{self, skip_item},
};
use crate::{
    error::{Parsed, Position},
    limits,
    syntax::{Kind, Mark, Token, Tokens, keywords},
};

pub fn scan(bytes: &[u8], triple_override: Option<&str>) -> Parsed<(Index, ModuleInfo)> {
    let limit = limits::FILE_BYTES;
    ensure!(
        bytes.len() <= limit,
        Mark::START.position,
        "the file is over the limit of {limit} bytes"
    );
    let mut tokens = Tokens::new(bytes, Mark::START);
    let (info, triple) = header(&mut tokens, triple_override)?;
    let index = Index { triple, ..Index::default() };
    let (mentions, unseen, text) = Default::default();
    let mut scanner = Scanner { tokens, info, index, mentions, unseen, text };
    while scanner.tokens.next.kind != Kind::End {
        scanner.item()?;
    }
    scanner.finish()
}

/// The header, and the place of its triple.
fn header(tokens: &mut Tokens, triple_override: Option<&str>) -> Parsed<(ModuleInfo, Position)> {
    let mut header = Header::default();
    let (mut triple_position, mut layout_position) = (tokens.position(), tokens.position());
    let value = |tokens: &mut Tokens| tokens.expect(b'=').and_then(|()| tokens.string());
    loop {
        if tokens.eat_word("source_filename") {
            header.source_filename = Some(value(tokens)?);
        } else if !tokens.eat_word("target") {
            break;
        } else if tokens.at_word("triple") {
            triple_position = tokens.take().position;
            header.triple = value(tokens)?;
        } else if tokens.at_word("datalayout") {
            layout_position = tokens.take().position;
            header.data_layout = Some(value(tokens)?);
        } else {
            return Err(tokens.expected("`triple` or `datalayout`"));
        }
    }
    if let Some(triple) = triple_override {
        header.triple = triple.into();
    }
    let info = ModuleInfo::new(header).map_err(|entry| {
        layout_position.error(format!("`{}` is not valid in a data layout", entry.escape_debug()))
    })?;
    Ok((info, triple_position))
}

struct Scanner<'a> {
    tokens: Tokens<'a>,
    info: ModuleInfo,
    index: Index,
    mentions: Mentions<'a>,
    /// What metadata names before the file has defined it.
    unseen: Vec<Mark>,
    text: String,
}

impl<'a> Scanner<'a> {
    fn item(&mut self) -> Parsed<()> {
        let first = self.tokens.next;
        match (first.kind, self.tokens.word()) {
            (Kind::Global, _) | (_, b"define" | b"declare") => self.symbol(),
            (Kind::MetadataNumber, _) => self.node(),
            (Kind::MetadataName, _) => self.named_metadata(),
            (Kind::Local, _) => self.named_type(),
            (Kind::Comdat, _) => self.comdat(),
            (_, b"attributes") => self.attribute_group(),
            (_, b"module") => {
                self.tokens.advance();
                self.tokens.expect_word("asm")?;
                ensure!(
                    !self.tokens.at(b'('),
                    first.position,
                    "LLVM 22 cannot give module assembly its own target: remove the `(...)`"
                );
                self.info.header.asm.push(self.tokens.string()?);
                while self.tokens.next.kind == Kind::String {
                    self.info.header.asm.push(self.tokens.string()?);
                }
                Ok(())
            }
            (_, b"uselistorder" | b"uselistorder_bb") => self.tokens.skip_use_list_order(),
            (_, b"target" | b"source_filename") => {
                fail!(first.position, "{first} must come before everything else in the file")
            }
            (Kind::Symbol(b'^'), _) => {
                fail!(
                    first.position,
                    "ThinLTO summaries are not supported: compile without -flto=thin"
                )
            }
            _ => Err(self.tokens.expected("a function, a global, a type, attributes or metadata")),
        }
    }

    fn symbol(&mut self) -> Parsed<()> {
        let start = self.tokens.next.mark();
        let (name, symbol) =
            outline::symbol(&mut self.tokens, &self.info.layout, &mut self.mentions)?;
        ensure!(symbol.name != Name::Text("".into()), name.position, "a name cannot be empty");
        let head = &self.tokens.lexer.bytes[start.offset as usize..name.offset as usize];
        self.index.names_amdgpu = self.index.names_amdgpu
            || name.text.starts_with(b"llvm.amdgcn.")
            || memchr::memmem::find(head, b"amdgpu_").is_some();
        ensure!(self.info.add_symbol(symbol).is_some(), name.position, "{name} is defined twice");
        self.index.symbols.push(Item { start, end: self.tokens.next.offset });
        self.mentions.end_symbol();
        Ok(())
    }

    /// Takes `name =`.
    fn defined_name(&mut self) -> Parsed<Token<'a>> {
        let name = self.tokens.take();
        self.tokens.expect(b'=')?;
        Ok(name)
    }

    fn named_type(&mut self) -> Parsed<()> {
        let name = self.defined_name()?;
        self.tokens.expect_word("type")?;
        let start = self.tokens.next.mark();
        skip_item(&mut self.tokens, &mut Mentions::default(), |_, _| Ok(()))?;
        let earlier =
            self.index.types.insert(name.name(), Item { start, end: self.tokens.next.offset });
        ensure!(earlier.is_none(), name.position, "the type {name} is defined twice");
        self.index.type_order.push(name.name());
        Ok(())
    }

    fn comdat(&mut self) -> Parsed<()> {
        let name = self.defined_name()?;
        self.tokens.expect_word("comdat")?;
        if !keywords::is_comdat_kind(self.tokens.word()) {
            return Err(self.tokens.expected("a selection kind such as `any`"));
        }
        let line =
            format!("${} = comdat {}", Name::Text(name.to_text()), self.tokens.take().as_str());
        ensure!(
            self.index.comdats.insert(name.to_text()),
            name.position,
            "{name} is defined twice"
        );
        self.info.header.comdats.push(line.into());
        Ok(())
    }

    fn attribute_group(&mut self) -> Parsed<()> {
        let position = self.tokens.take().position;
        let number = self.tokens.digits(Kind::Hash, "a group such as `#0`")?;
        self.tokens.expect(b'=')?;
        let added = self.tokens.attribute_group()?;
        // LLVM merges the definitions of one number.
        let group = self.info.attribute_groups.entry(number).or_default();
        *group = group.iter().cloned().chain(added).collect::<Vec<Attribute>>().into();
        ensure!(!group.is_empty(), position, "the attribute group #{number} is empty");
        Ok(())
    }

    /// Appends a node to `self.text`.
    fn copy_node(&mut self) -> Parsed<()> {
        self.tokens.copy_metadata(&mut self.text, &mut |token| {
            if !is_defined(token, &self.info, &self.index) {
                self.unseen.push(token.mark());
            }
            Ok(())
        })
    }

    fn node(&mut self) -> Parsed<()> {
        let name = self.tokens.next;
        let number = self.tokens.digits(Kind::MetadataNumber, "a node's number, below 2^32")?;
        self.tokens.expect(b'=')?;
        self.text.clear();
        if self.tokens.eat_word("distinct") {
            self.text.push_str("distinct ");
        }
        if self.tokens.next.kind == Kind::MetadataNumber {
            return Err(self.tokens.expected("`!{` or a node such as `!DIFile(`"));
        }
        self.copy_node()?;
        ensure!(
            self.info.metadata.define(number, &self.text),
            name.position,
            "{name} is defined twice"
        );
        Ok(())
    }

    fn named_metadata(&mut self) -> Parsed<()> {
        let name = self.defined_name()?;
        self.tokens.expect(b'!')?;
        self.tokens.expect(b'{')?;
        let mut nodes = Vec::new();
        while self.tokens.more(b'}', nodes.is_empty())? {
            self.text.clear();
            self.copy_node()?;
            nodes.push(Md::parse(&self.text));
        }
        self.info.metadata.extend_named(name.to_text(), nodes);
        Ok(())
    }

    fn finish(mut self) -> Parsed<(Index, ModuleInfo)> {
        for id in (0..self.index.symbols.len()).map(SymbolId::new) {
            self.info[id].references = self.mentions.references(id, &self.info);
        }
        for mark in self.unseen {
            let token = Tokens::new(self.tokens.lexer.bytes, mark).next;
            ensure!(
                is_defined(&token, &self.info, &self.index),
                token.position,
                "{token} is not defined"
            );
        }
        Ok((self.index, self.info))
    }
}
