//! What only LLVM 23 can say, taken out of text that is bound for LLVM 22's `llc`.
//!
//! All of it only permits or steers optimisation, or describes the source, so the code stays right.

use memchr::memchr;
use rustc_hash::FxHashMap;
use wavefold_dialects::{Flags, Md, Metadata};

use crate::syntax::{Kind, Mark, Token, Tokens, keywords};

/// The operands of the tuple in a field of a node.
fn listed(metadata: &Metadata, node: &Md, field: &str) -> Vec<Md> {
    node.field(field).map_or_else(Vec::new, |list| metadata.resolve(&list).operands().to_vec())
}

/// A node such as `!DISubprogram(...)` with another list in a field.
fn with_list(text: &str, field: &str, list: Vec<Md>) -> String {
    let new = format!("{field}: {}", Md::Tuple(list));
    match Md::parse(text).field(field).and_then(|old| text.rsplit_once(&format!("{field}: {old}")))
    {
        Some((before, after)) => format!("{before}{new}{after}"),
        None => format!("{}, {new})", text.strip_suffix(')').unwrap_or(text)),
    }
}

/// LLVM 23 lists a function's types and static variables with its local ones, and LLVM 22 would
/// drop all debug information for that. It finds the types by their uses, and wants the variables
/// in the compile unit. Returns the new text of each node that changes.
fn without_retained_statics(metadata: &Metadata) -> FxHashMap<u32, String> {
    let is_kind = |node: &Md, kind: &str| match node {
        Md::Ref(number) => metadata
            .text(*number)
            .is_some_and(|text| text.strip_prefix("distinct ").unwrap_or(text).starts_with(kind)),
        _ => false,
    };
    let is_local = |node: &Md| {
        ["!DILocalVariable(", "!DILabel(", "!DIImportedEntity("].iter().any(|it| is_kind(node, it))
    };
    let (mut changed, mut statics) = (FxHashMap::default(), FxHashMap::<u32, Vec<Md>>::default());
    for (number, text) in metadata.nodes().filter(|(_, text)| text.contains("retainedNodes: ")) {
        let function = Md::parse(text);
        let (locals, others): (Vec<_>, Vec<_>) =
            listed(metadata, &function, "retainedNodes").into_iter().partition(is_local);
        if !others.is_empty() {
            changed.insert(number, with_list(text, "retainedNodes", locals));
        }
        let variables = others.into_iter().filter(|it| is_kind(it, "!DIGlobalVariableExpression("));
        if let Some(Md::Ref(unit)) = function.field("unit") {
            variables.for_each(|variable| statics.entry(unit).or_default().push(variable));
        }
    }
    for (unit, variables) in statics {
        let text = metadata.text(unit).unwrap_or_default();
        let globals = [listed(metadata, &Md::parse(text), "globals"), variables].concat();
        changed.insert(unit, with_list(text, "globals", globals));
    }
    changed
}

fn is_fast_math(word: &[u8]) -> bool {
    keywords::FLAGS
        .iter()
        .any(|(name, flag)| name.as_bytes() == word && Flags::FAST.contains(*flag))
}

struct Editor<'a> {
    tokens: Tokens<'a>,
    out: &'a mut Vec<u8>,
    /// The bytes before this are in `out`, or dropped.
    copied: usize,
}

impl Editor<'_> {
    fn replace(&mut self, from: Token, end: usize, text: &[u8]) {
        self.out.extend(&self.tokens.lexer.bytes[self.copied..from.offset as usize]);
        self.out.extend(text);
        self.copied = end;
    }

    /// Replaces `from` and whatever was taken since, but for the line break after it.
    fn replace_taken(&mut self, from: Token, text: &str) {
        let taken = &self.tokens.lexer.bytes[..self.tokens.next.offset as usize];
        self.replace(from, taken.trim_ascii_end().len(), text.as_bytes());
    }

    fn skip_arguments(&mut self) {
        let _ = self.tokens.copy_parentheses(&mut String::new());
    }

    fn word(&mut self, token: Token) {
        match token.text {
            // A group must not become empty, and LLVM passes over a string that it does not know.
            b"flatten" | b"noipa" | b"nooutline" => {
                self.replace_taken(token, &format!("\"{}\"", token.as_str()))
            }
            b"prefalign" => {
                self.skip_arguments();
                self.replace_taken(token, "");
            }
            b"dead_on_return" if self.tokens.at(b'(') => {
                self.skip_arguments();
                self.replace_taken(token, "");
            }
            b"sitofp" | b"uitofp" => {
                while is_fast_math(self.tokens.word()) || self.tokens.at_word("nneg") {
                    let flag = self.tokens.take();
                    if flag.text != b"nneg" {
                        self.replace_taken(flag, "");
                    }
                }
            }
            b"DW_LNAME_HIP" => self.replace_taken(token, "DW_LNAME_C_plus_plus"),
            _ => {}
        }
    }
}

/// `changed` has the text of the nodes to replace.
fn edit(text: &[u8], changed: &FxHashMap<u32, String>, out: &mut Vec<u8>) {
    let mut editor = Editor { tokens: Tokens::new(text, Mark::START), out, copied: 0 };
    while editor.tokens.next.kind != Kind::End {
        let token = editor.tokens.take();
        let next = editor.tokens.next;
        match (token.kind, next.kind) {
            (Kind::Word, _) => editor.word(token),
            (Kind::Symbol(b','), Kind::Label) if next.text == b"dialect" => {
                (0..2).for_each(|_| editor.tokens.advance());
                editor.replace_taken(token, "");
            }
            (Kind::MetadataNumber, Kind::Symbol(b'=')) => {
                let Some(node) = token.number().and_then(|number| changed.get(&number)) else {
                    continue;
                };
                let start = next.offset as usize;
                let end = memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
                editor.replace(next, end, b"= ");
                edit(node.as_bytes(), &FxHashMap::default(), editor.out);
                editor.tokens.lexer.jump(end);
                editor.tokens.advance();
            }
            _ => {}
        }
    }
    editor.out.extend(&text[editor.copied..]);
}

/// The writer's text of a module with this metadata, as LLVM 22 takes it. The triple stays.
pub fn for_llvm_22(text: &[u8], metadata: &Metadata) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    edit(text, &without_retained_statics(metadata), &mut out);
    out
}
