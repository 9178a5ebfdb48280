//! An outcome as text or JSON.

use serde_json::{Map, Value, json};
use wavefold_sim::{Buffer, Counters, Element, Number, Outcome, Output};

/// The most elements of one buffer that the text shows.
const SHOWN: usize = 1024;

fn counters(outcome: &Outcome) -> [(&'static str, u64); 3] {
    let Counters { instructions, atomic_lane_ops, cas_failures, .. } = outcome.counters();
    [
        ("instructions", instructions),
        ("atomic_lane_ops", atomic_lane_ops),
        ("cas_failures", cas_failures),
    ]
}

pub(super) fn text(outcome: &Outcome) -> String {
    let mut lines = Vec::new();
    for (output, buffer) in outcome.outputs() {
        let (element, count) = (buffer.element(), buffer.numbers().len());
        let spell = |number| match number {
            // The shortest digits that give this `f32`, not this `f64`.
            Number::Float(value) if element != Element::F64 && value.is_finite() => {
                format!(" {:?}", value as f32)
            }
            _ => format!(" {number}"),
        };
        let mut elements: String = buffer.numbers().take(SHOWN).map(spell).collect();
        if count > SHOWN {
            elements += &format!(" and {} more, which --json gives", count - SHOWN);
        }
        let name = if *output == Output::Returned { "returned".into() } else { output.to_string() };
        lines.push(format!("{name}: {element}[{count}]:{elements}\n"));
    }
    lines.extend(counters(outcome).map(|(name, count)| format!("{name}: {count}\n")));
    lines.concat()
}

pub(super) fn json(outcome: &Outcome, arguments: usize) -> String {
    let mut document = json!({
        "args": Value::from_iter((0..arguments).map(|index| outcome.buffer(index).map(elements))),
        "counters": Value::from_iter(counters(outcome)),
    });
    let variables = outcome.outputs().filter_map(|(output, buffer)| match output {
        Output::Variable(name) => Some((name.clone(), elements(buffer))),
        _ => None,
    });
    if let Some(variables) =
        Some(Map::from_iter(variables)).filter(|variables| !variables.is_empty())
    {
        document["variables"] = variables.into();
    }
    if let Some(returned) = outcome.returned() {
        document["returned"] = elements(returned);
    }
    format!("{document}\n")
}

fn elements(buffer: &Buffer) -> Value {
    let element = |number| match number {
        Number::Int(value) => json!(value),
        Number::Float(value) if value.is_finite() => json!(value),
        _ => json!(number.to_string()),
    };
    buffer.numbers().map(element).collect()
}
