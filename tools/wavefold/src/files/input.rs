//! From a path to the text of a module.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::{Arc, OnceLock},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use pliron::context::Context;
use wavefold_dialects::Module;
use wavefold_ll::{Source, pliron_text};

use super::{diagnostic::Diagnostic, programs};

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// Bytes that the reader and the diagnostics share.
#[derive(Clone)]
struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The text of one module.
pub(crate) struct Input {
    pub name: String,
    bytes: Shared,
    line_starts: OnceLock<Vec<usize>>,
}

fn decode(stream: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve(expected_size as usize + 1)?;
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn disassemble(name: &str, bitcode: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let printed = programs::run("llvm-dis", &["-", "-o", "-"], bitcode).map_err(|cause| {
        Diagnostic::error(format!(
            "{name} is LLVM bitcode, which is read through llvm-dis, but {cause}"
        ))
    });
    Ok(printed?.result)
}

fn is_separator(line: &[u8]) -> bool {
    let dashes = line.trim_ascii().strip_suffix(b"-----");
    dashes.is_some_and(|mark| !mark.is_empty() && mark.iter().all(|byte| b";/ ".contains(byte)))
}

impl Input {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Shared(Arc::new(bytes)), line_starts: OnceLock::new() }
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let (name, bytes) = match path == Path::new("-") {
            true => ("<stdin>".into(), decode(io::stdin().lock(), 0)),
            false => (
                path.display().to_string(),
                File::open(path).and_then(|file| decode(&file, file.metadata()?.len())),
            ),
        };
        let mut bytes =
            bytes.map_err(|error| Diagnostic::error(format!("cannot read {name}: {error}")))?;
        if BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
            bytes = disassemble(&name, &bytes)?;
        }
        Ok(Self::new(name, bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes().split_inclusive(|byte| *byte == b'\n')
    }

    /// One line, counted from 1.
    pub fn line(&self, number: u32) -> Option<&[u8]> {
        let starts = self.line_starts.get_or_init(|| {
            let ends = self.lines().scan(0, |end, line| {
                *end += line.len();
                Some(*end)
            });
            [0].into_iter().chain(ends).collect()
        });
        Some(
            &self.bytes()
                [*starts.get((number as usize).checked_sub(1)?)?..*starts.get(number as usize)?],
        )
    }

    /// The parts between separator lines. Each starts with blank lines, so that it keeps its line numbers.
    pub fn split(&self) -> Vec<Self> {
        let mut parts = vec![Vec::new()];
        for (index, line) in self.lines().enumerate() {
            match parts.last_mut() {
                Some(part) if !is_separator(line) => part.extend(line),
                _ => parts.push(vec![b'\n'; index + 1]),
            }
        }
        parts.into_iter().map(|part| Self::new(self.name.clone(), part)).collect()
    }

    pub fn is_pliron(&self) -> bool {
        pliron_text::looks_like(self.bytes())
    }

    /// Indexes LLVM IR, so that its symbols can be read one by one.
    pub fn source(&self, triple: Option<&str>) -> Result<Arc<Source>, Diagnostic> {
        Ok(Source::new(&self.name, self.bytes.clone(), triple)?)
    }

    /// Reads and verifies the whole module, in either text form.
    pub fn module(&self, ctx: &mut Context, triple: Option<&str>) -> Result<Module, Diagnostic> {
        match self.is_pliron() {
            true => Ok(pliron_text::read(ctx, &self.name, &String::from_utf8_lossy(self.bytes()))?),
            false => Ok(self.source(triple)?.read_module(ctx)?),
        }
    }
}

impl Diagnostic {
    /// How much of a long line is shown on each side of the column.
    const CONTEXT: usize = 120;

    /// The message at its place in the input.
    pub fn render(&self, input: &Input) -> String {
        let Some((line, column)) = self.position else { return self.render_bare(&input.name) };
        let mut text = self.render_bare(&format!("{}:{line}:{column}", input.name));
        if let Some(source) = input.line(line) {
            let (before, after) =
                source.split_at((column as usize).saturating_sub(1).min(source.len()));
            let show = |bytes| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
            let before = show(&before[before.len().saturating_sub(Self::CONTEXT)..]);
            let after = show(&after[..after.len().min(Self::CONTEXT)]);
            text +=
                &format!("{before}{}\n{}^\n", after.trim_end(), " ".repeat(before.chars().count()));
        }
        text
    }
}
