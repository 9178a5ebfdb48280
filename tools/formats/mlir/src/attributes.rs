//! The attributes of functions, calls and parameters.

use pliron::result::Result;
use rustc_hash::FxHashSet;
use wavefold_dialects::{Attribute, Attributes, Param};

use crate::{
    syntax::{Entries, enclosed, list, split_words, string},
    writer::Writer,
};

/// LLVM's name and MLIR's, for the attributes that both `llvm.func` and `llvm.call` have.
const SHARED_UNITS: [(&str, &str); 6] = [
    ("convergent", "convergent"),
    ("nounwind", "no_unwind"),
    ("willreturn", "will_return"),
    ("noinline", "no_inline"),
    ("alwaysinline", "always_inline"),
    ("inlinehint", "inline_hint"),
];

/// LLVM's name of each kind of memory and MLIR's.
const MEMORY_KINDS: [(&str, &str); 6] = [
    ("", "other"),
    ("argmem", "argMem"),
    ("inaccessiblemem", "inaccessibleMem"),
    ("errnomem", "errnoMem"),
    ("target_mem0", "targetMem0"),
    ("target_mem1", "targetMem1"),
];

/// Older ways to write `memory(...)`. They narrow one another, so each alone is still true.
const OLD_MEMORY: [(&str, &str); 6] = [
    ("readnone", "none"),
    ("readonly", "read"),
    ("writeonly", "write"),
    ("argmemonly", "argmem: readwrite"),
    ("inaccessiblememonly", "inaccessiblemem: readwrite"),
    ("inaccessiblemem_or_argmemonly", "argmem: readwrite, inaccessiblemem: readwrite"),
];

const PARAM_UNITS: [&str; 15] = [
    "allocalign",
    "allocptr",
    "inreg",
    "nest",
    "noalias",
    "nocapture",
    "nofree",
    "nonnull",
    "noundef",
    "readnone",
    "readonly",
    "returned",
    "signext",
    "writeonly",
    "zeroext",
];
const PARAM_NUMBERS: [&str; 4] =
    ["align", "alignstack", "dereferenceable", "dereferenceable_or_null"];
const PARAM_TYPES: [&str; 6] =
    ["byref", "byval", "elementtype", "inalloca", "preallocated", "sret"];
/// These choose how an argument is passed, so dropping one would change the program.
const PARAM_CONVENTIONS: [&str; 3] = ["swiftasync", "swifterror", "swiftself"];

fn lookup(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

/// From the inside of `memory(read, argmem: write)`.
fn memory_effects(effects: &str) -> String {
    let stated = |kind: &str| {
        let entries = effects.split(',').map(|entry| entry.split_once(':').unwrap_or(("", entry)));
        entries.rev().find(|entry| entry.0.trim() == kind).map(|entry| entry.1.trim())
    };
    let fields = MEMORY_KINDS.map(|(kind, field)| {
        format!("{field} = {}", stated(kind).or(stated("")).unwrap_or("none"))
    });
    format!("memory_effects = #llvm.memory_effects<{}>", list(fields))
}

/// Adds the entry that a function and a call have in common, or returns false.
fn add_shared(entries: &mut Entries, attribute: &Attribute) -> bool {
    let Attribute::Known(key, arguments) = attribute else { return false };
    let effects = if &**key == "memory" { arguments.as_deref() } else { lookup(&OLD_MEMORY, key) };
    if let Some(effects) = effects {
        entries.retain(|entry| !entry.starts_with("memory_effects"));
        entries.push(memory_effects(effects));
        return true;
    }
    lookup(&SHARED_UNITS, key).inspect(|unit| entries.push((*unit).into())).is_some()
}

/// The attributes, without those that a later one overrides.
fn distinct(attributes: &Attributes) -> Vec<&Attribute> {
    let mut seen = FxHashSet::default();
    let mut kept: Vec<_> = attributes.iter().rev().filter(|one| seen.insert(one.key())).collect();
    kept.reverse();
    kept
}

fn pair(key: &str, value: &str) -> String {
    format!("[{}, {}]", string(key), string(value))
}

/// How a list of free-form attributes spells one, if it can.
pub(crate) fn passthrough(attribute: &Attribute) -> Option<String> {
    match (attribute, attribute.key(), attribute.value()) {
        (Attribute::Known(..), "uwtable", "sync") => Some(pair("uwtable", "1")),
        (Attribute::Known(..), "uwtable", _) => Some(pair("uwtable", "2")),
        (_, key, "") => Some(string(key)),
        (Attribute::String(..), key, value) | (_, key @ "alignstack", value) => {
            Some(pair(key, value))
        }
        _ => None,
    }
}

/// The entry of a function attribute that has a name of its own in MLIR.
fn named_entry(attribute: &Attribute) -> Option<String> {
    match (attribute.key(), attribute.value()) {
        ("optnone", _) => Some("optimize_none".into()),
        ("target-cpu", chip) => Some(format!("target_cpu = {}", string(chip))),
        ("target-features", features) if features.split(',').all(|f| f.starts_with(['+', '-'])) => {
            let features = list(features.split(',').map(string));
            Some(format!("target_features = #llvm.target_features<[{features}]>"))
        }
        ("amdgpu-flat-work-group-size", sizes) => {
            Some(format!("rocdl.flat_work_group_size = {}", string(sizes)))
        }
        _ => None,
    }
}

/// From the inside of `range(i32 0, 8)`.
pub(crate) fn constant_range(arguments: &str) -> String {
    format!("#llvm.constant_range<{}>", arguments.replacen(' ', ", ", 1))
}

impl Writer<'_> {
    pub fn function_attributes(&mut self, attributes: &Attributes, is_kernel: bool) -> Entries {
        let (mut entries, mut free_form) = (Vec::new(), Vec::new());
        for attribute in distinct(attributes) {
            if add_shared(&mut entries, attribute) {
            } else if let Some(entry) = named_entry(attribute) {
                entries.push(entry);
            } else if let Some(spelling) = passthrough(attribute) {
                free_form.push(spelling);
            } else {
                self.lose(format!("the function attribute `{}`", attribute.key()));
            }
        }
        if is_kernel {
            // `rocdl.kernel` has defaults that are not LLVM's: 256 work-items, in uniform groups.
            entries.push("rocdl.kernel".into());
            if attributes.get("amdgpu-flat-work-group-size").is_none() {
                entries.push(r#"rocdl.flat_work_group_size = "1,1024""#.into());
            }
            if attributes.get("uniform-work-group-size").is_none() {
                entries.push("rocdl.uniform_work_group_size = false".into());
            }
        }
        if !free_form.is_empty() {
            let alias = self.aliases.define("#attributes", enclosed("[", &free_form, "]"));
            entries.push(format!("passthrough = {alias}"));
        }
        entries
    }

    pub fn call_attributes(&mut self, attributes: &Attributes) -> Entries {
        let mut entries = Vec::new();
        for attribute in distinct(attributes) {
            if !add_shared(&mut entries, attribute) {
                self.lose(format!("the attribute `{}` on a call", attribute.key()));
            }
        }
        entries
    }

    /// The attributes of a parameter, an argument or a result.
    pub fn param_attributes(&mut self, param: &Param) -> Result<Entries> {
        let mut entries = Vec::new();
        for (name, arguments) in split_words(&param.words) {
            entries.push(match (name, param.ty) {
                ("captures", _) if arguments == "none" => "llvm.nocapture".into(),
                ("range", _) => format!("llvm.range = {}", constant_range(arguments)),
                // Only an intrinsic has it, and gets it back from its definition.
                ("immarg", _) => continue,
                (_, Some(ty)) if PARAM_TYPES.contains(&name) => {
                    format!("llvm.{name} = {}", self.ty(ty)?)
                }
                _ if PARAM_UNITS.contains(&name) => format!("llvm.{name}"),
                _ if PARAM_NUMBERS.contains(&name) => format!("llvm.{name} = {arguments} : i64"),
                _ if PARAM_CONVENTIONS.contains(&name) => {
                    return Err(self.cannot_hold(format!("the parameter attribute `{name}`")));
                }
                _ => {
                    self.lose(format!("the parameter attribute `{name}`"));
                    continue;
                }
            });
        }
        Ok(entries)
    }
}
