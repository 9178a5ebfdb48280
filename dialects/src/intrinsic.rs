//! The table of intrinsics: each one's signature, its meaning, and the op that it raises to.

mod amdgcn;
mod generic;
mod row;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use pliron::{context::Context, r#type::TypeHandle};
use rustc_hash::FxHashMap;

use self::row::Row;
use crate::{
    Meaning, MemoryEffect, OpcodeSet,
    form::Form,
    signature::{self, Types},
};

const LLVM: &str = "llvm.";
const AMDGCN: &str = "amdgcn.";

/// What may follow a name of the table.
#[derive(Clone, Copy)]
enum Rest {
    Types,
    Words,
    WordsAndTypes,
}

type Index = FxHashMap<&'static str, (Option<&'static Row>, Option<(&'static Row, Rest)>)>;

/// By name: the row of that very intrinsic, and the row of the family under it.
fn index(rows: &'static [Row]) -> Index {
    let mut index = Index::with_capacity_and_hasher(3 * rows.len(), Default::default());
    for row in rows {
        for name in row.names.split(' ') {
            match name.rsplit_once('.') {
                Some((family, "+")) => {
                    index.entry(family).or_default().1 = Some((row, Rest::Words))
                }
                Some((family, "*")) => {
                    index.entry(family).or_default().1 = Some((row, Rest::WordsAndTypes));
                }
                _ => index.entry(name).or_default().0 = Some(row),
            }
        }
    }
    index
}

static GENERIC: LazyLock<Index> = LazyLock::new(|| index(generic::ROWS));
static OF_AMD: LazyLock<Index> = LazyLock::new(|| index(amdgcn::ROWS));
/// The rows that are one op each, with their stems.
static OF_OPS: LazyLock<Vec<(String, &Row)>> = LazyLock::new(|| {
    let rows = amdgcn::ROWS.iter().filter(|row| row.form.is_some());
    rows.map(|row| ([AMDGCN, row.names].concat(), row)).collect()
});

/// Whether a part of a name starts to spell a type, as `v2f16`, `p3` and `sl_i32i1s` do.
fn spells_type(part: &str) -> bool {
    match part.as_bytes() {
        [b'i' | b'f' | b'p' | b'v' | b'a', size, ..] if size.is_ascii_digit() => true,
        [b'b', b'f', size, ..]
        | [b'n', b'x', b'v', size, ..]
        | [b'p', b'p', b'c', b'f', size, ..] => size.is_ascii_digit(),
        _ => part.starts_with("sl_") || part.starts_with("s_"),
    }
}

fn without_types(mut name: &str) -> &str {
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| spells_type(last)) {
        name = rest;
    }
    name
}

/// What is known of an intrinsic. Any name has an answer: one that we do not know may do anything.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic<'a> {
    stem: &'a str,
    row: &'static Row,
}

impl<'a> Intrinsic<'a> {
    /// The intrinsic with a name such as `llvm.amdgcn.readlane.i32`. The types may be left out.
    pub fn named(name: &'a str) -> Self {
        let name = name.strip_prefix(LLVM).unwrap_or(name);
        let (start, index, unlisted) = match name.starts_with(AMDGCN) {
            true => (AMDGCN.len(), &*OF_AMD, &amdgcn::UNLISTED),
            false => (0, &*GENERIC, &generic::UNLISTED),
        };
        let dots = (start + 1..name.len()).rev().filter(|at| name.as_bytes()[*at] == b'.');
        let listed = std::iter::once(name.len()).chain(dots).find_map(|end| {
            let (own, family) = index.get(&name[start..end])?;
            let only_types_follow = name.get(end + 1..).is_none_or(spells_type);
            let own = own.filter(|_| only_types_follow).map(|row| (row, Rest::Types));
            own.or(*family).map(|(row, rest)| (row, rest, end))
        });
        let (row, rest, end) = listed.unwrap_or((unlisted, Rest::WordsAndTypes, 0));
        let stem = match rest {
            Rest::Types => &name[..end],
            Rest::Words => name,
            Rest::WordsAndTypes => without_types(name),
        };
        Self { stem, row }
    }

    /// Its name without `llvm.` and without the types that it is overloaded on.
    pub fn stem(self) -> &'a str {
        self.stem
    }

    /// What every call of it does.
    pub fn meaning(self) -> Meaning {
        self.row.meaning
    }

    /// The op that it raises to. That op's operands are the first of its arguments.
    pub fn form(self) -> Option<Form> {
        self.row.form
    }

    /// Whether it is debug information, as `llvm.dbg.value` is.
    pub fn is_debug(self) -> bool {
        self.stem.starts_with("dbg.")
    }

    /// Its full name in a call with these types, or `None` if they do not fit a known signature.
    pub fn name_for(
        self,
        ctx: &Context,
        result: TypeHandle,
        arguments: &[TypeHandle],
    ) -> Option<String> {
        let fit = Types { ctx, result, arguments }.fitting(self.row.signature)?;
        Some([LLVM, self.stem, &fit.suffix].concat())
    }

    /// The bits of the last argument that make a call volatile.
    pub(crate) fn volatile_bits(self) -> u128 {
        self.row.volatile
    }

    /// Checks a call. The error says what the intrinsic takes and gives.
    pub(crate) fn check(
        self,
        ctx: &Context,
        result: TypeHandle,
        arguments: &[TypeHandle],
        is_constant: impl Fn(usize) -> bool,
    ) -> Result<(), String> {
        let signatures = self.row.signature;
        let fitting = || Types { ctx, result, arguments }.fitting(signatures);
        if signatures.is_empty() || fitting().is_some_and(|fit| fit.constants().all(is_constant)) {
            return Ok(());
        }
        Err(format!("of `{LLVM}{}` must be {}", self.stem, signature::describe(signatures)))
    }
}

/// The full name of the intrinsic that an op of this form is, in a call with these types.
pub fn intrinsic_of(
    ctx: &Context,
    form: Form,
    result: TypeHandle,
    arguments: &[TypeHandle],
) -> Option<String> {
    let (stem, row) = OF_OPS.iter().find(|(_, row)| row.form == Some(form))?;
    Intrinsic { stem, row }.name_for(ctx, result, arguments)
}

/// The opcodes whose ops may be one intrinsic.
pub fn intrinsic_opcodes() -> OpcodeSet {
    let mut opcodes = OpcodeSet::default();
    OF_OPS.iter().filter_map(|(_, row)| row.form).for_each(|form| opcodes.insert(form.opcode()));
    opcodes
}

/// The memory that the intrinsic `name` reads and writes, or `None` if it is not a load, a store or
/// an atomic. The name may carry its type suffixes.
pub fn intrinsic_memory_effects(name: &str) -> Option<&'static [MemoryEffect]> {
    Some(Intrinsic::named(name).meaning().memory).filter(|memory| !memory.is_empty())
}

/// Each name after `llvm.amdgcn.` that touches memory, with what it touches. A last `*` is any ending.
pub fn memory_intrinsics() -> impl Iterator<Item = (String, &'static [MemoryEffect])> {
    let rows = amdgcn::ROWS.iter().filter(|row| !row.meaning.memory.is_empty());
    rows.flat_map(|row| {
        row.names.split(' ').map(|name| (name.replace('+', "*"), row.meaning.memory))
    })
}
