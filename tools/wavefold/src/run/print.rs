//! An outcome as text or JSON.

use std::io::{Result, Write};

use serde_json::{Value, json};
use wavefold_sim::{BankConflict, Buffer, Element, Line, Number, Outcome, Output};

use crate::files::position_of;

/// The most elements of one buffer, and lines of a profile, that the text shows.
const SHOWN_ELEMENTS: usize = 1024;
const SHOWN_LINES: usize = 20;

pub(super) fn text(out: &mut impl Write, outcome: &Outcome, input: &str) -> Result<()> {
    for (output, buffer) in outcome.outputs() {
        let (element, count) = (buffer.element(), buffer.numbers().len());
        let name = if *output == Output::Returned { "returned".into() } else { output.to_string() };
        write!(out, "{name}: {element}[{count}]:")?;
        for number in buffer.numbers().take(SHOWN_ELEMENTS) {
            match number {
                // The shortest digits that give this `f32`, not this `f64`.
                Number::Float(value) if element != Element::F64 && value.is_finite() => {
                    write!(out, " {:?}", value as f32)?
                }
                _ => write!(out, " {number}")?,
            }
        }
        if count > SHOWN_ELEMENTS {
            write!(out, " and {} more, which --json gives", count - SHOWN_ELEMENTS)?;
        }
        writeln!(out)?;
    }
    for (name, count) in outcome.counters().named() {
        writeln!(out, "{name}: {count}")?;
    }
    profile(out, outcome.profile(), input)
}

fn profile(out: &mut impl Write, lines: &[Line], input: &str) -> Result<()> {
    let total: u64 = lines.iter().map(Line::cost).sum();
    if !lines.is_empty() {
        writeln!(out, "\nthe costliest lines:")?;
    }
    for line in lines.iter().take(SHOWN_LINES) {
        let (share, (file, number)) =
            (100.0 * line.cost() as f64 / total as f64, place(line, input));
        let counters = line.counters.named().filter(|&(_, count)| count > 0);
        let counters: Vec<_> = counters.map(|(name, count)| format!("{name} {count}")).collect();
        writeln!(out, "{share:5.1}% {file}:{number}: {}", counters.join(", "))?;
        if let Some(BankConflict { ways, stride, padding, .. }) = line.conflict {
            let cure = padding.map_or("no padding removes it".into(), |bytes| {
                format!("padding of {bytes} bytes, to a stride of {}, removes it", stride + bytes)
            });
            writeln!(
                out,
                "       a {ways}-way bank conflict at a stride of {stride} bytes; {cure}"
            )?;
        }
    }
    if lines.len() > SHOWN_LINES {
        writeln!(out, "and {} more, which --json gives", lines.len() - SHOWN_LINES)?;
    }
    Ok(())
}

fn place<'a>(line: &'a Line, input: &'a str) -> (&'a str, u32) {
    let in_input = (input, position_of(&line.location).unwrap_or_default().0);
    line.source.as_ref().map_or(in_input, |source| (&source.file, source.line))
}

/// Buffers are written element by element, since a tree of them would be many times their size.
pub(super) fn json<W: Write>(
    out: &mut W,
    outcome: &Outcome,
    input: &str,
    arguments: usize,
) -> Result<()> {
    write!(out, r#"{{"args":["#)?;
    separated(out, 0..arguments, |out, index| match outcome.buffer(index) {
        Some(buffer) => elements(out, buffer),
        None => write!(out, "null"),
    })?;
    write!(out, r#"],"counters":{}"#, Value::from_iter(outcome.counters().named()))?;
    if !outcome.profile().is_empty() {
        let lines = outcome.profile().iter().map(|line| {
            let conflict = line.conflict.map(|BankConflict { ways, stride, padding, .. }| {
                json!({ "ways": ways, "stride": stride, "padding": padding })
            });
            let ((file, number), counters) =
                (place(line, input), Value::from_iter(line.counters.named()));
            json!({ "file": file, "line": number, "counters": counters, "conflict": conflict })
        });
        write!(out, r#","profile":{}"#, Value::from_iter(lines))?;
    }
    if let Some(returned) = outcome.returned() {
        write!(out, r#","returned":"#)?;
        elements(out, returned)?;
    }
    let variables = outcome.outputs().filter_map(|(output, buffer)| match output {
        Output::Variable(name) => Some((json!(name), buffer)),
        _ => None,
    });
    let variables: Vec<_> = variables.collect();
    if !variables.is_empty() {
        write!(out, r#","variables":{{"#)?;
        separated(out, variables, |out, (name, buffer)| {
            write!(out, "{name}:")?;
            elements(out, buffer)
        })?;
        write!(out, "}}")?;
    }
    writeln!(out, "}}")
}

fn separated<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut W, T) -> Result<()>,
) -> Result<()> {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write(out, item)
    })
}

fn elements<W: Write>(out: &mut W, buffer: &Buffer) -> Result<()> {
    write!(out, "[")?;
    separated(out, buffer.numbers(), |out, number| match number {
        Number::Int(value) => write!(out, "{value}"),
        Number::Float(value) if value.is_finite() => write!(out, "{}", json!(value)),
        _ => write!(out, r#""{number}""#),
    })?;
    write!(out, "]")
}
