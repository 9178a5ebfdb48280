//! Metadata nodes, which stay text.

use super::{
    lexer::{Kind, Token},
    tokens::Tokens,
};
use crate::error::Parsed;

impl<'a> Tokens<'a> {
    /// Whether a node or a metadata string is next.
    pub fn at_metadata(&self) -> bool {
        matches!(self.next.kind, Kind::MetadataNumber | Kind::MetadataName | Kind::Symbol(b'!'))
    }

    /// Copies `!7`, `!"text"`, `!{...}` or `!DIFile(...)`. `visit` sees the names in it.
    pub fn copy_metadata(
        &mut self,
        out: &mut String,
        visit: &mut impl FnMut(&Token<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        let opener = match self.next.kind {
            Kind::MetadataNumber => {
                visit(&self.next)?;
                self.copy(out);
                return Ok(());
            }
            Kind::MetadataName => b'(',
            Kind::Symbol(b'!') => b'{',
            _ => return Err(self.expected("a metadata node")),
        };
        self.copy(out);
        if opener == b'{' && self.next.kind == Kind::String {
            self.copy(out);
            Ok(())
        } else if self.at(opener) {
            self.copy_brackets(out, visit)
        } else {
            Err(self.expected(&format!("`{}`", opener as char)))
        }
    }
}
