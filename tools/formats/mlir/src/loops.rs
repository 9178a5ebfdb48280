//! `!llvm.loop`, as a loop annotation.

use std::{collections::BTreeMap, rc::Rc};

use wavefold_dialects::Md;

use crate::{syntax::list, writer::Writer};

/// How a property's operand becomes a field's value.
#[derive(Clone, Copy)]
enum Operand {
    /// It has none, and its presence says this.
    Absent(bool),
    Bool,
    /// `enable` in LLVM is `disable` in MLIR.
    Negated,
    Count,
}

/// The part of the annotation that holds a property (none for the top level), and its field.
fn field(property: &str) -> Option<(&'static str, &'static str, Operand)> {
    use Operand::{Absent, Bool, Count, Negated};
    Some(match property.strip_prefix("llvm.loop.")? {
        "mustprogress" => ("", "mustProgress", Absent(true)),
        "disable_nonforced" => ("", "disableNonforced", Absent(true)),
        "isvectorized" => ("", "isVectorized", Bool),
        "unroll.disable" => ("unroll", "disable", Absent(true)),
        "unroll.enable" => ("unroll", "disable", Absent(false)),
        "unroll.full" => ("unroll", "full", Absent(true)),
        "unroll.count" => ("unroll", "count", Count),
        "unroll.runtime.disable" => ("unroll", "runtimeDisable", Absent(true)),
        "unroll_and_jam.disable" => ("unrollAndJam", "disable", Absent(true)),
        "unroll_and_jam.enable" => ("unrollAndJam", "disable", Absent(false)),
        "unroll_and_jam.count" => ("unrollAndJam", "count", Count),
        "vectorize.enable" => ("vectorize", "disable", Negated),
        "vectorize.width" => ("vectorize", "width", Count),
        "vectorize.predicate.enable" => ("vectorize", "predicateEnable", Bool),
        "vectorize.scalable.enable" => ("vectorize", "scalableEnable", Bool),
        "interleave.count" => ("interleave", "count", Count),
        "distribute.enable" => ("distribute", "disable", Negated),
        "licm_versioning.disable" => ("licm", "versioningDisable", Absent(true)),
        "pipeline.disable" => ("pipeline", "disable", Bool),
        "pipeline.initiationinterval" => ("pipeline", "initiationinterval", Count),
        "peeled.count" => ("peeled", "count", Count),
        "unswitch.partial.disable" => ("unswitch", "partialDisable", Absent(true)),
        _ => return None,
    })
}

fn value(operand: Operand, operands: &[Md]) -> Option<String> {
    let number = operands.first().and_then(Md::as_int);
    Some(match operand {
        Operand::Absent(value) => value.to_string(),
        Operand::Bool => (number? != 0).to_string(),
        Operand::Negated => (number? == 0).to_string(),
        Operand::Count => format!("{} : i32", number? as i32),
    })
}

impl Writer<'_> {
    pub fn loop_annotation(&mut self, node: &Md) -> Rc<str> {
        let metadata = &self.module.metadata;
        let mut parts: BTreeMap<&str, BTreeMap<&str, String>> = BTreeMap::new();
        for property in metadata.resolve(node).operands().iter().skip(1) {
            let property = metadata.resolve(property);
            let [Md::String(name), operands @ ..] = property.operands() else {
                self.lose("a loop's range in the source".into());
                continue;
            };
            let entry = if &**name == "llvm.loop.parallel_accesses" {
                let groups = list(operands.iter().map(|group| self.access_group(group)));
                (!operands.is_empty()).then_some(("", "parallelAccesses", groups))
            } else {
                field(name).and_then(|(part, field, operand)| {
                    Some((part, field, value(operand, operands)?))
                })
            };
            match entry {
                Some((part, field, value)) => {
                    _ = parts.entry(part).or_default().insert(field, value)
                }
                None => self.lose(format!("the loop property `{name}`")),
            }
        }
        // The top level comes last, since `parallelAccesses` takes all that follows it.
        let parts = parts.iter().rev().map(|(part, fields)| {
            let fields = list(fields.iter().map(|(field, value)| format!("{field} = {value}")));
            if part.is_empty() { fields } else { format!("{part} = <{fields}>") }
        });
        self.aliases.define("#loop", format!("#llvm.loop_annotation<{}>", list(parts)))
    }
}
