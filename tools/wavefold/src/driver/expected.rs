//! `--verify-diagnostics`: comments such as `expected-error @+1 {{text}}` announce each message.

use crate::files::{Diagnostic, Input, Severity};

struct Expectation {
    severity: Severity,
    /// The line of the comment, and the line that it is about.
    stands_at: u32,
    line: Option<u32>,
    text: String,
}

fn expectations(input: &Input) -> Vec<Expectation> {
    let lines: Vec<_> = input.lines().map(String::from_utf8_lossy).collect();
    let is_code = |index: &usize| !lines[*index].contains("expected-");
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for announcement in line.split("expected-").skip(1) {
            let Some((head, rest)) = announcement.split_once("{{") else { continue };
            let (word, place) = head.split_once('@').unwrap_or((head, "+0"));
            let severity = match word.trim() {
                "error" => Severity::Error,
                "remark" | "note" | "warning" => Severity::Remark,
                _ => continue,
            };
            let about = match place.trim() {
                "below" => (index..lines.len()).find(is_code),
                "above" => (0..index).rfind(is_code),
                offset => offset.parse().ok().and_then(|offset| index.checked_add_signed(offset)),
            };
            let text = rest.rsplit_once("}}").map_or(rest.trim_end(), |(text, _)| text).into();
            found.push(Expectation {
                severity,
                stands_at: index as u32 + 1,
                line: about.map(|index| index as u32 + 1),
                text,
            });
        }
    }
    found
}

/// An error for each announcement that nothing met, and each error that nothing announced.
pub(super) fn mismatches(input: &Input, produced: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut unmet = expectations(input);
    let mut errors = Vec::new();
    for diagnostic in produced {
        let announces = |expected: &Expectation| {
            (expected.severity == Severity::Error) == diagnostic.is_error()
                && expected.line == diagnostic.position.map(|(line, _)| line)
                && diagnostic.message.contains(&expected.text)
        };
        match unmet.iter().position(announces) {
            Some(index) => drop(unmet.remove(index)),
            None if diagnostic.is_error() => {
                errors.push(Diagnostic {
                    message: format!("unexpected error: {}", diagnostic.message),
                    ..diagnostic.clone()
                });
            }
            None => {}
        }
    }
    errors.extend(unmet.into_iter().map(|Expectation { severity, stands_at, text, .. }| {
        Diagnostic {
            position: Some((stands_at, 1)),
            ..Diagnostic::error(format!("expected {} \"{text}\" was not produced", severity.word()))
        }
    }));
    errors
}
