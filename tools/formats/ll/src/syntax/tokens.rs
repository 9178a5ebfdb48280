//! A token of lookahead, and the small steps that every rule is made of.

use wavefold_dialects::{DataLayout, FloatKind, Text, text};

use super::{
    floats,
    lexer::{Kind, Lexer, Mark, Token},
    versions,
};
use crate::{
    error::{Parsed, Position, ReadError},
    limits,
};

#[derive(Clone)]
pub struct Tokens<'a> {
    pub lexer: Lexer<'a>,
    /// The next token, which no rule has taken yet.
    pub next: Token<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(bytes: &'a [u8], from: Mark) -> Self {
        let mut lexer = Lexer::new(bytes, from);
        Self { next: lexer.token(), lexer }
    }

    pub fn position(&self) -> Position {
        self.next.position
    }

    pub fn advance(&mut self) {
        self.next = self.lexer.token();
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.next;
        self.advance();
        token
    }

    /// The token after the next.
    pub fn second(&self) -> Token<'a> {
        self.lexer.clone().token()
    }

    /// The next token's text if it is a word, else nothing.
    pub fn word(&self) -> &'a [u8] {
        if self.next.kind == Kind::Word { self.next.text } else { &[] }
    }

    pub fn at(&self, symbol: u8) -> bool {
        self.next.kind == Kind::Symbol(symbol)
    }

    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        self.word() == word.as_bytes()
    }

    fn advance_if(&mut self, found: bool) -> bool {
        if found {
            self.advance();
        }
        found
    }

    pub fn eat(&mut self, symbol: u8) -> bool {
        self.advance_if(self.at(symbol))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.at_word(word))
    }

    /// Takes the next word if `meaning` knows it.
    pub fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        meaning(self.word()).inspect(|_| self.advance())
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<ReadError> {
        self.position().error(format!("expected {what}, found {}", self.next))
    }

    pub fn expect(&mut self, symbol: u8) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", symbol as char))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.next.kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    /// Steps through a list whose opening bracket is taken: true before each element.
    pub fn more(&mut self, close: u8, is_first: bool) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(&format!("`,` or `{}`", close as char)))
        }
    }

    pub fn string(&mut self) -> Parsed<Text> {
        Ok(self.expect_kind(Kind::String, "a string")?.to_text())
    }

    /// The digits of a token of this kind.
    pub fn digits<T: TryFrom<u64>>(&mut self, kind: Kind, what: &str) -> Parsed<T> {
        let number = self.next.number().filter(|_| self.next.kind == kind);
        number.ok_or_else(|| self.expected(what)).inspect(|_| self.advance())
    }

    pub fn unsigned<T: TryFrom<u64>>(&mut self, what: &str) -> Parsed<T> {
        self.digits(Kind::Number, what)
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Parsed<u32> {
        let position = self.position();
        let align: u64 = self.unsigned("an alignment")?;
        ensure!(align.is_power_of_two(), position, "the alignment {align} is not a power of two");
        let limit = limits::ALIGNMENT;
        ensure!(align <= limit.into(), position, "the alignment is over the limit of {limit}");
        Ok(align as u32)
    }

    /// The alignment that an access or a pointer claims to have. LLVM's optimizer gives its largest
    /// to address 0 and to an aperture. Ours promises less, which is safe.
    pub fn promised_alignment(&mut self) -> Parsed<u32> {
        if self.next.as_str() == "4294967296" {
            return self.unsigned::<u64>("an alignment").map(|_| limits::ALIGNMENT);
        }
        self.alignment()
    }

    /// `addrspace(3)` or `addrspace("A")`, if that is next.
    pub fn address_space(&mut self, layout: &DataLayout) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let space = match self.next.text {
            b"\"A\"" => Some(layout.alloca_space()),
            b"\"G\"" => Some(layout.globals_space()),
            b"\"P\"" => Some(layout.program_space()),
            _ => self.next.number().filter(|n| self.next.kind == Kind::Number && *n < 1 << 24),
        };
        let space = space.ok_or_else(|| self.expected("an address space below 16777216"))?;
        self.advance();
        self.expect(b')')?;
        Ok(Some(space))
    }

    /// Takes a token and appends it in its usual spelling, whatever the input's spacing was.
    pub fn copy(&mut self, out: &mut String) {
        let token = self.take();
        let joins = match (token.kind, out.as_bytes().last()) {
            (_, None | Some(b'(' | b'[' | b'{' | b'<' | b'!' | b' ')) => true,
            (Kind::Symbol(b')' | b']' | b'}' | b'>' | b',' | b'*'), _) => true,
            (Kind::Symbol(b'('), Some(last)) => last.is_ascii_alphanumeric(),
            _ => false,
        };
        if !joins {
            out.push(' ');
        }
        let (before, after) = token.affixes();
        out.push_str(before);
        match token.text.iter().all(|byte| matches!(byte, b' '..=b'~')) {
            true if token.kind == Kind::Word => out.push_str(versions::word(token.as_str())),
            true => out.push_str(token.as_str()),
            false => text::push_quoted(out, &token.bytes()),
        }
        out.push_str(after);
    }

    /// Copies from an opening bracket to its partner, and shows `visit` each token on the way.
    pub fn copy_brackets(
        &mut self,
        out: &mut String,
        visit: &mut impl FnMut(&Token<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut closers = smallvec::SmallVec::<[u8; 16]>::new();
        loop {
            match self.next.kind {
                Kind::Symbol(b'(') => closers.push(b')'),
                Kind::Symbol(open @ (b'[' | b'{' | b'<')) => closers.push(open + 2),
                Kind::Symbol(close) if closers.last() == Some(&close) => drop(closers.pop()),
                _ if closers.is_empty() => return Err(self.expected("an opening bracket")),
                Kind::Symbol(b',' | b'!' | b'|' | b'*') => {}
                Kind::Symbol(_) | Kind::Unclosed | Kind::End => {
                    let closer = closers[closers.len() - 1] as char;
                    return Err(self.expected(&format!("`{closer}`")));
                }
                _ => visit(&self.next)?,
            }
            self.check_depth(closers.len() as u32)?;
            let float = (self.next.kind == Kind::Word)
                .then(|| FloatKind::from_keyword(self.next.as_str()))
                .flatten();
            let is_bang = self.at(b'!');
            self.copy(out);
            // Written without its space, anything else would become part of the `!`.
            if is_bang && !self.at(b'{') && self.next.kind != Kind::String {
                return Err(self.expected("`{` or a string after `!`"));
            }
            if let Some(kind) = float.filter(|_| self.at_float()) {
                out.push(' ');
                floats::push(out, kind, self.float(kind)?);
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    /// Whether a number is next, in a spelling that a float may have.
    pub fn at_float(&self) -> bool {
        self.next.kind == Kind::Number || self.word().starts_with(b"f0x")
    }

    /// The bits of a constant, in a spelling of any LLVM from 15 to 23.
    pub fn float(&mut self, kind: FloatKind) -> Parsed<u128> {
        let (token, mut payload) = (self.take(), None);
        if token.text.ends_with(b"nan") && self.eat(b'(') {
            payload = Some(self.take().as_str());
            self.expect(b')')?;
        }
        let bits = floats::parse(kind, token.as_str(), payload);
        bits.ok_or_else(|| {
            token.position.error(format!("{token} is not a value of type `{}`", kind.keyword()))
        })
    }

    /// Copies `(...)`.
    pub fn copy_parentheses(&mut self, out: &mut String) -> Parsed<()> {
        if self.at(b'(') {
            self.copy_brackets(out, &mut |_| Ok(()))
        } else {
            Err(self.expected("`(`"))
        }
    }

    pub fn check_depth(&self, depth: u32) -> Parsed<()> {
        let limit = limits::NESTING;
        ensure!(depth <= limit, self.position(), "this is nested over the limit of {limit} levels");
        Ok(())
    }

    /// An error for valid LLVM that we do not take, if the next word starts some.
    pub fn refusal(&self) -> Option<Box<ReadError>> {
        let reason = super::keywords::refusal(self.word())?;
        Some(self.position().error(format!("{} is not supported: {reason}", self.next)))
    }

    /// Like [`Tokens::expected`], where a word may be one that we refuse.
    #[cold]
    pub fn unknown(&self, what: &str) -> Box<ReadError> {
        self.refusal().unwrap_or_else(|| self.expected(what))
    }
}
