//! The syntax of pipelines: `name,name{key=value}`, and `opt`'s `function(name<key=value>)`.

use std::fmt;

/// One pass of a pipeline, with its options as written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassSpec {
    /// The pass's name.
    pub name: String,
    /// Keys and values. A key that stands alone has the value `true`.
    pub options: Vec<(String, String)>,
}

impl PassSpec {
    /// A pass with no options.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), options: Vec::new() }
    }

    /// Adds an option.
    #[must_use]
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.options.push((key.into(), value.into()));
        self
    }
}

impl fmt::Display for PassSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options: Vec<_> =
            self.options.iter().map(|(key, value)| format!("{key}={value}")).collect();
        match options.is_empty() {
            true => f.write_str(&self.name),
            false => write!(f, "{}{{{}}}", self.name, options.join(" ")),
        }
    }
}

/// A pipeline string that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column} of the pipeline: {message}")]
#[non_exhaustive]
pub struct PipelineError {
    /// Counted in characters, from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

/// Groups that `opt` and `mlir-opt` put around passes. They mean nothing here.
const GROUPS: [&str; 5] = ["function", "module", "cgscc", "builtin.module", "llvm.func"];

/// Splits a pipeline into its passes. It does not know which passes exist.
pub fn parse_pipeline(text: &str) -> Result<Vec<PassSpec>, PipelineError> {
    let error = |rest: &str, message: String| PipelineError {
        column: text[..text.len() - rest.len()].chars().count() + 1,
        message,
    };
    let mut passes = Vec::new();
    let mut open_groups = 0;
    let mut rest = text.trim_start();
    if rest.is_empty() {
        return Ok(passes);
    }
    loop {
        let length = rest.find(|c: char| !(c.is_ascii_alphanumeric() || "-_.".contains(c)));
        let (name, after) = rest.split_at(length.unwrap_or(rest.len()));
        if name.is_empty() {
            return Err(error(rest, "expected the name of a pass".into()));
        }
        let after = after.trim_start();
        if let Some(inside) = after.strip_prefix('(') {
            if !GROUPS.contains(&name) {
                let message = format!("`{name}` is no group of passes; options go in braces");
                return Err(error(rest, message));
            }
            open_groups += 1;
            rest = inside.trim_start();
            continue;
        }

        let mut pass = PassSpec::new(name);
        rest = after;
        if let Some((open, close)) =
            [('{', '}'), ('<', '>')].into_iter().find(|(open, _)| rest.starts_with(*open))
        {
            let (options, after) = (rest[1..].split_once(close))
                .ok_or_else(|| error(rest, format!("this `{open}` is never closed")))?;
            for option in options.split([' ', ',', ';']).filter(|option| !option.is_empty()) {
                let (key, value) = option.split_once('=').unwrap_or((option, "true"));
                pass = pass.with(key, value);
            }
            rest = after.trim_start();
        }
        passes.push(pass);

        while open_groups > 0
            && let Some(after) = rest.strip_prefix(')')
        {
            open_groups -= 1;
            rest = after.trim_start();
        }
        match rest.strip_prefix(',') {
            Some(after) => rest = after.trim_start(),
            None if !rest.is_empty() => return Err(error(rest, "expected `,`".into())),
            None if open_groups > 0 => return Err(error(rest, "expected `)`".into())),
            None => return Ok(passes),
        }
    }
}
