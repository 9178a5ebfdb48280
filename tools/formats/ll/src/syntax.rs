//! The words of LLVM's text, and the grammar that needs no context.

pub mod attributes;
pub mod floats;
pub mod keywords;
mod lexer;
pub mod metadata;
pub mod spelling;
mod tokens;
mod versions;

pub use lexer::{Kind, Lexer, Mark, Token, is_name_byte};
pub use tokens::Tokens;
