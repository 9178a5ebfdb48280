//! Splits bytes into tokens that borrow from them.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr};
use wavefold_dialects::{Name, Text, text};

use crate::error::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword.
    Word,
    /// Anything that starts with a digit or a sign.
    Number,
    /// `"text"`.
    String,
    /// `c"text"`.
    Bytes,
    /// `name:`, `7:` or `"name":`.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`.
    MetadataName,
    /// `!7`.
    MetadataNumber,
    /// `#7` or `#dbg_value`.
    Hash,
    /// One byte that is none of the above.
    Symbol(u8),
    /// A string or a comment that the file ends in.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without a sigil or a label's colon, but with quotes.
    pub text: &'a [u8],
    pub position: Position,
    pub offset: u32,
}

/// The start of a token, to resume from.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub offset: u32,
    pub position: Position,
}

impl Mark {
    pub const START: Self = Self { offset: 0, position: Position { line: 1, column: 1 } };
}

impl<'a> Token<'a> {
    pub fn mark(&self) -> Mark {
        Mark { offset: self.offset, position: self.position }
    }

    /// The text of a word or a number.
    pub fn as_str(&self) -> &'a str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    /// The bytes that a string or a name stands for.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        match self.text {
            [b'"', inside @ .., b'"'] if inside.contains(&b'\\') => text::unescape(inside).into(),
            [b'"', inside @ .., b'"'] => inside.into(),
            plain => plain.into(),
        }
    }

    pub fn to_text(self) -> Text {
        let bytes = self.bytes();
        match str::from_utf8(&bytes) {
            Ok(ascii) if ascii.is_ascii() => ascii.into(),
            _ => Text::from_bytes(&bytes),
        }
    }

    /// The value of a text that is all digits.
    pub fn number<T: TryFrom<u64>>(&self) -> Option<T> {
        let digit = |byte: &u8| byte.is_ascii_digit().then(|| u64::from(byte - b'0'));
        let (first, rest) = self.text.split_first()?;
        let append = |value: u64, byte| value.checked_mul(10)?.checked_add(digit(byte)?);
        rest.iter().try_fold(digit(first)?, append)?.try_into().ok()
    }

    pub fn name(&self) -> Name {
        self.number().map_or_else(|| Name::Text(self.to_text()), Name::Number)
    }

    /// What stands before and after [`Token::text`].
    pub fn affixes(&self) -> (&'static str, &'static str) {
        match self.kind {
            Kind::Bytes => ("c", ""),
            Kind::Label => ("", ":"),
            Kind::Local => ("%", ""),
            Kind::Global => ("@", ""),
            Kind::Comdat => ("$", ""),
            Kind::MetadataName | Kind::MetadataNumber => ("!", ""),
            Kind::Hash => ("#", ""),
            _ => ("", ""),
        }
    }
}

/// The token as a message names it.
impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const SHOWN: usize = 120;
        match self.kind {
            Kind::End => f.write_str("the end of the file"),
            Kind::Unclosed => f.write_str("a string or comment that is never closed"),
            Kind::Symbol(byte) if !byte.is_ascii_graphic() => {
                write!(f, "the byte 0x{byte:02X}, which may stand only in quotes or in a comment")
            }
            _ => {
                let (before, after) = self.affixes();
                let shown = String::from_utf8_lossy(&self.text[..self.text.len().min(SHOWN)]);
                let more = if self.text.len() > SHOWN { "..." } else { "" };
                write!(f, "`{before}{}{more}{after}`", shown.replace(char::is_control, "?"))
            }
        }
    }
}

const NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | b'$');
        byte += 1;
    }
    table
};

/// Whether a name may hold this byte without quotes.
pub fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

#[derive(Clone)]
pub struct Lexer<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    line: u32,
    line_start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], from: Mark) -> Self {
        let at = from.offset as usize;
        let line_start = at + 1 - from.position.column as usize;
        Self { bytes, at, line: from.position.line, line_start }
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// Moves on to `end`, counting the lines on the way.
    pub fn jump(&mut self, end: usize) {
        let passed = &self.bytes[self.at..end];
        if let Some(last) = memrchr(b'\n', passed) {
            self.line += memchr_iter(b'\n', passed).count() as u32;
            self.line_start = self.at + last + 1;
        }
        self.at = end;
    }

    /// The end of the string or comment that starts at `start`.
    pub fn end_of_quoted(&self, start: usize) -> Option<usize> {
        let rest = &self.bytes[start + 1..];
        let length = match self.bytes[start] {
            b'"' => memchr(b'"', rest)? + 1,
            b';' => memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            _ => memmem::find(rest.strip_prefix(b"*")?, b"*/")? + 3,
        };
        Some(start + 1 + length)
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.byte(self.at) {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.line += 1;
                    self.line_start = self.at;
                }
                b';' | b'/' => match self.end_of_quoted(self.at) {
                    Some(end) => self.jump(end),
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn skip_name(&mut self) {
        let rest = &self.bytes[self.at..];
        self.at += rest.iter().position(|byte| !is_name_byte(*byte)).unwrap_or(rest.len());
    }

    fn string(&mut self, kind: Kind) -> Kind {
        let end = self.end_of_quoted(self.at);
        self.jump(end.unwrap_or(self.bytes.len()));
        end.map_or(Kind::Unclosed, |_| kind)
    }

    /// What follows a sigil. Alone, that is a mere symbol.
    #[inline]
    fn name(&mut self, kind: Kind) -> Kind {
        self.at += 1;
        let start = self.at;
        if self.byte(start) == b'"' {
            return self.string(kind);
        }
        self.skip_name();
        if self.at == start { Kind::Symbol(self.bytes[start - 1]) } else { kind }
    }

    fn metadata(&mut self) -> Kind {
        self.at += 1;
        let start = self.at;
        self.skip_name();
        while self.byte(self.at) == b'\\' {
            self.at += 1;
            self.skip_name();
        }
        match self.bytes[start..self.at] {
            [] => Kind::Symbol(b'!'),
            [b'0'..=b'9', ..] => Kind::MetadataNumber,
            _ => Kind::MetadataName,
        }
    }

    fn number(&mut self) -> Kind {
        self.at += 1;
        self.skip_name();
        // The sign of an exponent.
        if self.byte(self.at) == b'+' {
            self.at += 1;
            self.skip_name();
        }
        Kind::Number
    }

    fn position(&self, offset: usize) -> Position {
        Position { line: self.line, column: (offset - self.line_start + 1) as u32 }
    }

    /// Most tokens are punctuation, keywords, numbers and plain locals, after a space, an indent or nothing.
    #[inline]
    pub fn token(&mut self) -> Token<'a> {
        if self.bytes[self.at..].starts_with(b"\n  ") {
            (self.line, self.line_start) = (self.line + 1, self.at + 1);
            self.at += 3;
        }
        let offset = self.at + usize::from(self.byte(self.at) == b' ');
        let rest = self.bytes.get(offset..).unwrap_or_default();
        let name_end = || rest[1..].iter().position(|byte| !is_name_byte(*byte)).map(|it| it + 1);
        let (kind, text, length) = match rest {
            [byte @ (b',' | b'=' | b'(' | b')'), ..] => (Kind::Symbol(*byte), &rest[..1], 1),
            [first @ (b'a'..=b'z' | b'0'..=b'9'), ..] => match name_end() {
                Some(end) if !matches!(rest[end], b':' | b'"' | b'+') => {
                    let kind = if first.is_ascii_digit() { Kind::Number } else { Kind::Word };
                    (kind, &rest[..end], end)
                }
                _ => return self.any_token(),
            },
            [b'%', ..] => match name_end() {
                Some(end @ 2..) => (Kind::Local, &rest[1..end], end),
                _ => return self.any_token(),
            },
            _ => return self.any_token(),
        };
        self.at = offset + length;
        Token { kind, text, position: self.position(offset), offset: offset as u32 }
    }

    #[inline(never)]
    fn any_token(&mut self) -> Token<'a> {
        self.skip_blanks();
        let (offset, position) = (self.at, self.position(self.at));
        let mut kind = match self.bytes.get(offset) {
            None => Kind::End,
            Some(b'c') if self.byte(offset + 1) == b'"' => {
                self.at += 1;
                self.string(Kind::Bytes)
            }
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.') => {
                self.skip_name();
                Kind::Word
            }
            Some(b'0'..=b'9' | b'-' | b'+') => self.number(),
            Some(b'%') => self.name(Kind::Local),
            Some(b'@') => self.name(Kind::Global),
            Some(b'$') => self.name(Kind::Comdat),
            Some(b'#') => self.name(Kind::Hash),
            Some(b'!') => self.metadata(),
            Some(b'"') => self.string(Kind::String),
            Some(b'/') if self.byte(offset + 1) == b'*' => {
                self.jump(self.bytes.len());
                Kind::Unclosed
            }
            Some(&byte) => {
                self.at += 1;
                Kind::Symbol(byte)
            }
        };
        let mut text = &self.bytes[offset..self.at];
        match kind {
            Kind::Word | Kind::Number | Kind::String | Kind::Comdat
                if self.byte(self.at) == b':' =>
            {
                self.at += 1;
                kind = Kind::Label;
            }
            Kind::Bytes
            | Kind::Local
            | Kind::Global
            | Kind::Comdat
            | Kind::MetadataName
            | Kind::MetadataNumber
            | Kind::Hash => text = &text[1..],
            _ => {}
        }
        Token { kind, text, position, offset: offset as u32 }
    }
}
