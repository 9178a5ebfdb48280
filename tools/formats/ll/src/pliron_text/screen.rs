//! What happens to the text before pliron's parser sees it.

use crate::{
    error::{Parsed, Position},
    limits,
};

/// A type within a constant within a function is nested deeper here than in LLVM's text, and a
/// struct takes two brackets.
const NESTING: u32 = 4 * limits::NESTING;

/// The end of the string that starts at `start`.
fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(byte) = bytes.get(at).filter(|byte| **byte != b'"') {
        at += if *byte == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// Whether a word such as `i32` names an integer type of a width that we take, or no such type.
fn has_sane_width(word: &str) -> bool {
    let digits = word.strip_prefix(['s', 'u']).unwrap_or(word).strip_prefix('i');
    let digits = digits
        .filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()));
    digits.is_none_or(|digits| digits.parse().is_ok_and(|bits: u32| bits <= limits::INTEGER_BITS))
}

/// The text without its comments, if it is within the limits. Lines and columns stay as they were.
pub fn without_comments(text: &str) -> Parsed<String> {
    let (bytes, mut out) = (text.as_bytes(), String::with_capacity(text.len()));
    let (mut at, mut copied, mut depth, mut starts_line) = (0, 0, 0u32, true);
    while let Some(&byte) = bytes.get(at) {
        let (start, position) = (at, || Position::of(bytes, at));
        let end_of = |ends: fn(&u8) -> bool| {
            bytes[start..].iter().position(ends).map_or(bytes.len(), |length| start + length)
        };
        let mut end = start + 1;
        match byte {
            b'"' => end = end_of_string(bytes, start),
            b';' | b'/' if (byte == b';' && starts_line) || bytes[start..].starts_with(b"//") => {
                end = end_of(|byte| b"\n\r".contains(byte));
                out.push_str(&text[copied..start]);
                copied = end;
            }
            b'-' if bytes.get(end) == Some(&b'>') => end += 1,
            b'(' | b'[' | b'{' | b'<' => {
                depth += 1;
                ensure!(
                    depth <= NESTING,
                    position(),
                    "this is nested over the limit of {NESTING} brackets"
                );
            }
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                end = end_of(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
                let limit = limits::INTEGER_BITS;
                ensure!(
                    has_sane_width(&text[start..end]),
                    position(),
                    "this integer type is over the limit of {limit} bits"
                );
            }
            _ => {}
        }
        starts_line = b"\n\r".contains(&byte) || (starts_line && byte.is_ascii_whitespace());
        at = end;
    }
    Ok(out + &text[copied..])
}
