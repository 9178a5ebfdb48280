//! The attributes of functions and calls.

use wavefold_dialects::{Attribute, Text};

use super::{Kind, Tokens, keywords};
use crate::error::Parsed;

impl Tokens<'_> {
    /// `"key"` or `"key"="value"`.
    pub fn string_attribute(&mut self) -> Parsed<Attribute> {
        let key = self.string()?;
        Ok(Attribute::String(key, if self.eat(b'=') { self.string()? } else { Text::default() }))
    }

    /// The attribute of a function or a call that is next, if one is.
    pub fn function_attribute(&mut self) -> Parsed<Option<Attribute>> {
        if self.next.kind == Kind::String {
            return self.string_attribute().map(Some);
        }
        if !keywords::is_function_attribute(self.word()) {
            return Ok(None);
        }
        let key = self.take().to_text();
        if !self.at(b'(') {
            return Ok(Some(Attribute::Known(key, None)));
        }
        let mut arguments = String::new();
        self.copy_parentheses(&mut arguments)?;
        Ok(Some(Attribute::Known(key, Some(arguments[1..arguments.len() - 1].into()))))
    }

    /// `{ nounwind alignstack=8 "key"="value" }`.
    pub fn attribute_group(&mut self) -> Parsed<Vec<Attribute>> {
        self.expect(b'{')?;
        let mut group = Vec::new();
        while !self.eat(b'}') {
            group.push(if matches!(self.word(), b"align" | b"alignstack") {
                let key = self.take().to_text();
                self.expect(b'=')?;
                Attribute::Known(key, Some(self.alignment()?.to_string().into()))
            } else {
                let attribute = self.function_attribute()?;
                attribute.ok_or_else(|| self.expected("a function attribute or `}`"))?
            });
        }
        Ok(group)
    }

    /// The keyword of a calling convention; empty for C's.
    pub fn calling_convention(&mut self) -> Parsed<Text> {
        let word = self.word();
        let number = match word.strip_prefix(b"cc") {
            Some([]) => {
                self.advance();
                self.unsigned("the number of a calling convention")?
            }
            Some(b"c") => self.eat_with(|_| Some(0)).unwrap_or_default(),
            Some(digits @ [b'0'..=b'9', ..]) => {
                let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
                self.eat_with(|_| number).ok_or_else(|| self.expected("a calling convention"))?
            }
            _ if keywords::is_calling_convention(word) => return Ok(self.take().to_text()),
            _ => 0,
        };
        Ok(keywords::numbered_convention(number))
    }
}
