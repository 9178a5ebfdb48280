//! Finds the symbols that a body names, at the speed of a search for a few bytes.

use wavefold_dialects::{ModuleInfo, References, SymbolId, SymbolKind};

use crate::syntax::{Kind, Lexer, Token, is_name_byte};

/// A name after `@`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mention<'a> {
    text: &'a [u8],
    is_call: bool,
}

/// The mentions of each symbol so far. They are resolved once every symbol is known.
#[derive(Default)]
pub struct Mentions<'a> {
    done: Vec<(Box<[Mention<'a>]>, bool)>,
    current: Vec<Mention<'a>>,
    /// The `call` keywords that no name or `asm` has accounted for.
    open_calls: i64,
}

/// Whether [`Mentions::skim`] looks closer at a byte. `call` has a double `l`, and `asm` ends in `sm`.
fn is_stop(byte: u8, next: u8) -> bool {
    let is = |wanted: u8| byte == wanted;
    // Without a branch, so that a chunk is tested at once.
    (is(b'{') | is(b'}') | is(b'[') | is(b']') | is(b'@') | is(b'"') | is(b';') | is(b'/'))
        | (is(b'l') & (next == b'l'))
        | (is(b's') & (next == b'm'))
}

fn next_stop(bytes: &[u8], mut at: usize) -> Option<usize> {
    const CHUNK: usize = 16;
    while let Some(chunk) = bytes[at..].first_chunk::<{ CHUNK + 1 }>() {
        let stops: [u8; CHUNK] = std::array::from_fn(|at| is_stop(chunk[at], chunk[at + 1]).into());
        match u128::from_le_bytes(stops) {
            0 => at += CHUNK,
            stops => return Some(at + stops.trailing_zeros() as usize / 8),
        }
    }
    (at..bytes.len()).find(|at| is_stop(bytes[*at], bytes.get(at + 1).copied().unwrap_or(0)))
}

/// Whether `word` stands at `start` as a keyword, rather than in a name or as a label.
fn is_keyword(bytes: &[u8], start: usize, word: &[u8]) -> bool {
    let joins = |at: usize, marks: &[u8]| {
        bytes.get(at).is_some_and(|byte| is_name_byte(*byte) || marks.contains(byte))
    };
    bytes[start..].starts_with(word)
        && !joins(start.wrapping_sub(1), b"%!#\\")
        && !joins(start + word.len(), b":")
}

impl<'a> Mentions<'a> {
    pub fn address(&mut self, token: Token<'a>) {
        self.current.push(Mention { text: token.text, is_call: false });
    }

    /// Moves the lexer, which is just past `open`, past its partner. False if there is none.
    pub fn skim(&mut self, lexer: &mut Lexer<'a>, open: u8) -> bool {
        let (bytes, mut at, mut depth) = (lexer.bytes, lexer.at, 1u32);
        while depth > 0 {
            let Some(stop) = next_stop(bytes, at) else { return false };
            at = stop + 1;
            let starts = |back, word| is_keyword(bytes, stop.saturating_sub(back), word);
            match bytes[stop] {
                b'l' => self.open_calls += i64::from(starts(2, b"call")),
                b's' => self.open_calls -= i64::from(starts(1, b"asm")),
                b'/' if bytes.get(at) != Some(&b'*') => {}
                b'"' | b';' | b'/' => match lexer.end_of_quoted(stop) {
                    Some(end) => at = end,
                    None => return false,
                },
                b'@' => {
                    let mut ahead = lexer.clone();
                    ahead.at = stop;
                    let text = ahead.token().text;
                    at = ahead.at;
                    let is_call = ahead.token().kind == Kind::Symbol(b'(');
                    self.open_calls -= i64::from(is_call);
                    if !(is_call && text.starts_with(b"llvm.")) {
                        self.current.push(Mention { text, is_call });
                    }
                }
                byte if byte == open => depth += 1,
                // In ASCII, each of the two closers is two places after its opener.
                byte if byte == open + 2 => depth -= 1,
                _ => {}
            }
        }
        lexer.jump(at);
        true
    }

    pub fn end_symbol(&mut self) {
        self.current.sort_unstable();
        self.current.dedup();
        self.done
            .push((self.current.drain(..).collect(), std::mem::take(&mut self.open_calls) > 0));
    }

    /// Names that are not defined are left out: reading the symbol reports them.
    pub fn references(&self, id: SymbolId, info: &ModuleInfo) -> References {
        let (mentions, calls_indirectly) = &self.done[id.index()];
        let mut references = References::default();
        references.calls_indirectly = *calls_indirectly;
        for &Mention { text, is_call } in mentions {
            let name =
                Token { kind: Kind::Global, text, position: Default::default(), offset: 0 }.name();
            let Some(named) = info.find(&name) else { continue };
            if !is_call || info[named].kind == SymbolKind::Variable {
                references.addresses.push(named);
                references.calls_indirectly |= is_call;
            } else if !name.as_text().is_some_and(|name| name.starts_with("llvm.")) {
                references.calls.push(named);
            }
        }
        references.normalize();
        references
    }
}
