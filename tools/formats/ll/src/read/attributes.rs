//! The attributes of parameters, results, functions and calls.

use wavefold_dialects::{Attributes, Param, Text};

use super::parser::Parser;
use crate::{
    error::Parsed,
    syntax::{
        Kind,
        keywords::{self, Takes},
    },
};

impl Parser<'_> {
    pub(super) fn parameter_attributes(&mut self) -> Parsed<Param> {
        let (mut param, mut typed) = (Param::default(), None);
        loop {
            if self.next.kind == Kind::String {
                param.words.push_word(&self.string_attribute()?.to_string());
                continue;
            }
            let Some(takes) = keywords::parameter_attribute(self.word()) else { break };
            let word = self.take();
            match takes {
                Takes::Type => {
                    ensure!(
                        typed.is_none(),
                        word.position,
                        "{word} is this parameter's second attribute with a type"
                    );
                    self.expect(b'(')?;
                    (typed, param.ty) = (Some(word), Some(self.any_type()?));
                    self.expect(b')')?;
                }
                Takes::Alignment => {
                    let in_brackets = self.eat(b'(');
                    let align = self.promised_alignment()?;
                    if in_brackets {
                        self.expect(b')')?;
                    }
                    param.words.push_word("align");
                    param.words.push_word(&align.to_string());
                }
                _ if takes == Takes::Brackets
                    || (takes == Takes::MaybeBrackets && self.at(b'(')) =>
                {
                    let mut text = String::from(word.as_str());
                    self.copy_parentheses(&mut text)?;
                    param.words.push_word(&text);
                }
                _ => param.words.push_word(word.as_str()),
            }
        }
        typed.into_iter().for_each(|word| param.words.push_word(word.as_str()));
        Ok(param)
    }

    pub(super) fn result_attributes(&mut self) -> Parsed<Text> {
        let (position, result) = (self.position(), self.parameter_attributes()?);
        ensure!(result.ty.is_none(), position, "a result cannot have an attribute with a type");
        Ok(result.words)
    }

    /// Adds the groups and single attributes that are next.
    pub(super) fn function_attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        loop {
            if self.next.kind == Kind::Hash && self.next.text[0].is_ascii_digit() {
                let number = self.digits(Kind::Hash, "a group such as `#0`")?;
                // To LLVM, a group that the file does not define is empty.
                if let Some(group) = self.info.attribute_groups.get(&number) {
                    attributes.add_group(number, group.clone());
                }
            } else if !self.function_attribute(|attribute| attributes.set(attribute))? {
                return Ok(());
            }
        }
    }
}
