//! Small pieces of MLIR's grammar.

use wavefold_dialects::{Flags, text};

/// The entries of an attribute dictionary.
pub(crate) type Entries = Vec<String>;

/// A string literal. MLIR reads the same `\XX` escapes as LLVM.
pub(crate) fn string(text: &str) -> String {
    text::quoted(text)
}

/// A reference to a symbol, quoted only if it must be.
pub(crate) fn symbol(name: &str) -> String {
    let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$'));
    if is_bare { format!("@{name}") } else { format!("@{}", string(name)) }
}

/// The items with commas between them.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A list between `open` and `close`, or nothing if it is empty.
pub(crate) fn enclosed(open: &str, items: &[String], close: &str) -> String {
    if items.is_empty() { String::new() } else { format!("{open}{}{close}", items.join(", ")) }
}

/// A dictionary after a space, or nothing if it is empty.
pub(crate) fn dictionary(entries: &[String]) -> String {
    enclosed(" {", entries, "}")
}

/// `word`, if `condition` holds.
pub(crate) fn when(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

pub(crate) fn flag_names(flags: Flags) -> String {
    list(flags.iter_names().map(|(name, _)| name.to_lowercase()))
}

/// The entry for the fast-math flags among `flags`, if there are any.
pub(crate) fn fast_math(flags: Flags) -> Option<String> {
    let flags = flags & Flags::FAST;
    (!flags.is_empty()).then(|| format!("fastmathFlags = #llvm.fastmath<{}>", flag_names(flags)))
}

/// Splits LLVM's `align 4 range(i32 0, 8) section "a"` into names and their arguments.
pub(crate) fn split_words(words: &str) -> Vec<(&str, &str)> {
    let (mut depth, mut in_string) = (0, false);
    let is_gap = |c: char| {
        in_string ^= c == '"';
        if !in_string {
            depth += i32::from(c == '(') - i32::from(c == ')');
        }
        matches!(c, ' ' | ',') && depth == 0 && !in_string
    };
    let mut words = words.split(is_gap).filter(|word| !word.is_empty());
    let mut found = Vec::new();
    while let Some(word) = words.next() {
        found.push(match word.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some(parts) => parts,
            None if matches!(word, "align" | "section" | "partition" | "code_model" | "gc") => {
                (word, words.next().unwrap_or_default())
            }
            None => (word, ""),
        });
    }
    found
}
