//! The attributes of functions and calls.

use wavefold_dialects::{Attribute, Text};

use super::{keywords, lexer::Kind, tokens::Tokens, versions};
use crate::error::Parsed;

impl Tokens<'_> {
    /// `"key"` or `"key"="value"`.
    pub fn string_attribute(&mut self) -> Parsed<Attribute> {
        let key = self.string()?;
        Ok(Attribute::String(key, if self.eat(b'=') { self.string()? } else { Text::default() }))
    }

    /// Takes the attribute of a function or a call that is next, and says whether one was.
    pub fn function_attribute(&mut self, mut add: impl FnMut(Attribute)) -> Parsed<bool> {
        if self.next.kind == Kind::String {
            add(versions::string_attribute(self.string_attribute()?));
        } else if !keywords::is_function_attribute(self.word()) {
            return Ok(false);
        } else if self.second().kind != Kind::Symbol(b'(') {
            add(Attribute::Known(self.take().to_text(), None));
        } else {
            let (key, mut arguments) = (self.take(), String::new());
            self.copy_parentheses(&mut arguments)?;
            let added = versions::attribute(key.as_str(), &arguments[1..arguments.len() - 1], add);
            ensure!(added.is_some(), key.position, "{key} has arguments that it does not take");
        }
        Ok(true)
    }

    /// `{ nounwind alignstack=8 "key"="value" }`.
    pub fn attribute_group(&mut self) -> Parsed<Vec<Attribute>> {
        self.expect(b'{')?;
        let mut group = Vec::new();
        while !self.eat(b'}') {
            if matches!(self.word(), b"align" | b"alignstack") {
                let key = self.take().to_text();
                self.expect(b'=')?;
                group.push(Attribute::Known(key, Some(self.alignment()?.to_string().into())));
            } else if !self.function_attribute(|attribute| group.push(attribute))? {
                return Err(self.expected("a function attribute or `}`"));
            }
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
