//! Names and strings from the input, which may hold any bytes.

use std::{fmt, ops::Deref};

use compact_str::CompactString;
use pliron::{
    combine::Parser,
    context::Context,
    identifier::Identifier,
    irfmt::parsers::quoted_string_parser,
    parsable::{Parsable, ParseResult, StateStream},
    printable::{Printable, State},
};

/// A string, kept inline when it is short.
///
/// A byte that is not UTF-8 stands as the private character U+10FF00 plus its value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(CompactString);

const STRAY_BYTES: u32 = 0x10_FF00;

fn stray_byte(c: char) -> Option<u8> {
    (c as u32).checked_sub(STRAY_BYTES).map(|byte| byte as u8)
}

impl Text {
    /// Holds any bytes. [`to_bytes`] gives them back.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let stray = |byte: &u8| char::from_u32(STRAY_BYTES + u32::from(*byte));
        let mut text = CompactString::default();
        for chunk in bytes.utf8_chunks() {
            for c in chunk.valid().chars() {
                match stray_byte(c) {
                    Some(_) => text.extend(c.to_string().as_bytes().iter().filter_map(stray)),
                    None => text.push(c),
                }
            }
            text.extend(chunk.invalid().iter().filter_map(stray));
        }
        Self(text)
    }

    /// Appends a word, after a space unless it is the first.
    pub fn push_word(&mut self, word: &str) {
        if !self.0.is_empty() {
            self.0.push(' ');
        }
        self.0.push_str(word);
    }
}

/// The bytes that a [`Text`] stands for.
pub fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match stray_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// Appends bytes as a quoted LLVM string.
pub fn push_quoted(out: &mut String, bytes: &[u8]) {
    out.push('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | ..b' ' | 0x7f.. => push_hex(out, '\\', byte),
            _ => out.push(byte as char),
        }
    }
    out.push('"');
}

fn push_hex(out: &mut String, escape: char, byte: u8) {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)] as char;
    out.extend([escape, digit(byte >> 4), digit(byte & 15)]);
}

/// A [`Text`] as a quoted LLVM string.
pub fn quoted(text: &str) -> String {
    let mut out = String::new();
    push_quoted(&mut out, &to_bytes(text));
    out
}

/// Appends a name as LLVM writes it after `@` or `%`: quoted only if it must be.
pub fn push_name(out: &mut String, name: &str) {
    let plain =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | b'$');
    if name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name.bytes().all(plain) {
        out.push_str(name);
    } else {
        push_quoted(out, &to_bytes(name));
    }
}

fn hex_pair(bytes: &[u8]) -> Option<u8> {
    let digit = |index: usize| (*bytes.get(index)? as char).to_digit(16);
    Some((digit(0)? * 16 + digit(1)?) as u8)
}

fn decode(escape: u8, mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((&byte, after)) = rest.split_first() {
        let (byte, skip) = match hex_pair(after) {
            Some(value) if byte == escape => (value, 2),
            _ => (byte, usize::from(byte == escape && after.first() == Some(&escape))),
        };
        bytes.push(byte);
        rest = &after[skip..];
    }
    bytes
}

/// The bytes that the inside of a quoted LLVM string stands for.
pub fn unescape(inside: &[u8]) -> Vec<u8> {
    decode(b'\\', inside)
}

/// Spells any text with letters, digits and `_` alone.
pub(crate) fn encode_word(text: &str) -> String {
    let mut word = String::new();
    for byte in to_bytes(text) {
        match byte.is_ascii_alphanumeric() {
            true => word.push(byte as char),
            false => push_hex(&mut word, '_', byte),
        }
    }
    word
}

pub(crate) fn decode_word(word: &str) -> Text {
    Text::from_bytes(&decode(b'_', word.as_bytes()))
}

/// pliron names a struct with an identifier alone, so that must spell LLVM's name.
const ENCODED_STRUCT: &str = "named_";
const NUMBERED_STRUCT: &str = "numbered_";

/// What LLVM calls a symbol or a struct. `Display` spells it without the `@` or `%`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    /// A name.
    Text(Text),
    /// The number of something that has no name.
    Number(u32),
}

impl Name {
    /// The name, unless it is only a number.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(_) => None,
        }
    }

    /// The name as plain text, neither quoted nor escaped.
    pub fn plain(&self) -> String {
        self.as_text().map_or_else(|| self.to_string(), String::from)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spelling = String::new();
        match self {
            Self::Text(name) => push_name(&mut spelling, name),
            Self::Number(number) => spelling = number.to_string(),
        }
        f.write_str(&spelling)
    }
}

pub(crate) fn struct_identifier(name: &Name) -> Identifier {
    let spelling = match name {
        Name::Text(text) => format!("{ENCODED_STRUCT}{}", encode_word(text)),
        Name::Number(number) => format!("{NUMBERED_STRUCT}{number}"),
    };
    Identifier::try_new(spelling).expect("only letters, digits and underscores")
}

/// The inverse of [`struct_identifier`]. Other identifiers stand for themselves.
pub(crate) fn struct_name(identifier: &Identifier) -> Name {
    let spelling: &str = identifier.as_ref();
    if let Some(number) = spelling.strip_prefix(NUMBERED_STRUCT).and_then(|n| n.parse().ok()) {
        return Name::Number(number);
    }
    Name::Text(spelling.strip_prefix(ENCODED_STRUCT).map_or(spelling.into(), decode_word))
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl Printable for Text {
    fn fmt(&self, _: &Context, _: &State, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &**self)
    }
}

impl Parsable for Text {
    type Arg = ();
    type Parsed = Self;

    fn parse<'a>(stream: &mut StateStream<'a>, _: ()) -> ParseResult<'a, Self> {
        quoted_string_parser().map(Self::from).parse_stream(stream).into()
    }
}
