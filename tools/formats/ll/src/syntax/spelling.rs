//! Small pieces of LLVM's text, as it is written.

use wavefold_dialects::Name;

use super::lexer::{Kind, Lexer, Mark, is_name_byte};

pub fn push_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// `!kind`. A name that was read keeps its own escapes.
pub fn push_metadata_name(out: &mut String, name: &str) {
    out.push('!');
    for (index, byte) in name.bytes().enumerate() {
        match (is_name_byte(byte) || byte == b'\\') && !(index == 0 && byte.is_ascii_digit()) {
            true => out.push(byte as char),
            false => out.push_str(&format!("\\{byte:02X}")),
        }
    }
}

/// Appends metadata text, with `poison` for each symbol that is absent.
pub fn push_metadata(out: &mut String, text: &str, is_absent: impl Fn(&Name) -> bool) {
    let mut copied = 0;
    if text.contains('@') {
        let mut lexer = Lexer::new(text.as_bytes(), Mark::START);
        while lexer.at < text.len() {
            let token = lexer.token();
            if token.kind == Kind::Global && is_absent(&token.name()) {
                out.extend([&text[copied..token.offset as usize], "poison"]);
                copied = lexer.at;
            }
        }
    }
    out.push_str(&text[copied..]);
}
