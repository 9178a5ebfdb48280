//! Every answer of a [`Target`] as text, for `--describe-target`.

use std::fmt::Display;

use crate::{
    access::{Access, AccessSpeed},
    addressing::{AddressingMode, SymbolAddressing},
    atomic::{AtomicAccess, AtomicOperation, AtomicStrategy, AtomicType},
    cast::{ApertureSource, CastKind},
    dpp::Dpp,
    rmw::{RmwKind, Scope},
    space::AddressSpace,
    target::Target,
};
use AddressSpace::{BufferFatPointer, Constant, Constant32, Flat, Global, Lds, Private};

type Row = Vec<String>;

macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$($cell.to_string()),+] };
}

/// A heading, then rows whose cells are at least two spaces apart.
fn table(title: &str, header: Row, rows: impl IntoIterator<Item = Row>) -> String {
    let rows: Vec<Row> = std::iter::once(header).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let mut text = format!("{title}\n");
    for row in &rows {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}"));
        text += cells.collect::<String>().trim_end();
        text.push('\n');
    }
    text
}

fn list<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "-".into() } else { items.join(separator) }
}

fn yes_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}

impl Target {
    /// Tables of what this crate knows about the chip, for people to read.
    pub fn describe(&self) -> String {
        let tables = [
            self.chip_table(),
            space_table(),
            self.addressing_table(),
            self.alignment_table(),
            self.cast_table(),
            self.symbol_table(),
            self.atomic_table(),
        ];
        tables.join("\n")
    }

    fn chip_table(&self) -> String {
        let wave_sizes = [32, 64].into_iter().filter(|&lanes| self.supports_wave_size(lanes));
        let moves = [
            ("row_shr", self.supports_dpp(Dpp::RowShr(1))),
            ("row_bcast", self.supports_dpp(Dpp::RowBcast15)),
            ("wave_shr", self.supports_dpp(Dpp::WaveShr)),
            ("row_share", self.supports_dpp(Dpp::RowShare(0))),
            ("row_xmask", self.supports_dpp(Dpp::RowXmask(1))),
            ("permlanex16", self.has_permlanex16()),
            ("permlane64", self.has_permlane64()),
        ];
        let scalar = self.scalar_offset_range();
        let rows = [
            row!["wave size", self.wave_size()],
            row!["wave sizes", list(wave_sizes, ", ")],
            row!["LDS bytes", self.lds_bytes()],
            row!["LDS granule", self.lds_granule()],
            row![
                "lane moves",
                list(moves.iter().filter(|(_, has)| *has).map(|(name, _)| name), ", ")
            ],
            row!["bpermute reach", self.bpermute_reach()],
            row!["named barriers", yes_no(self.has_named_barriers())],
            row!["scalar offsets", format!("{}..{}", scalar.start(), scalar.end())],
            row!["LDS aperture", self.aperture_text(Lds)],
            row!["private aperture", self.aperture_text(Private)],
        ];
        table("Chip", row!["name", self], rows)
    }

    fn aperture_text(&self, space: AddressSpace) -> String {
        match self.aperture(space) {
            Some(ApertureSource::Register) => "register".into(),
            Some(ApertureSource::ImplicitArgument(offset)) => {
                format!("implicit arguments + {offset}")
            }
            Some(ApertureSource::Queue(offset)) => format!("queue + {offset}"),
            None => "none: the address names its lane".into(),
        }
    }

    fn addressing_table(&self) -> String {
        let rows = AddressSpace::ALL.map(|space| {
            let offsets = self.offset_range(space);
            let indexed =
                self.is_legal_addressing_mode(space, AddressingMode { scale: 1, offset: 0 });
            let widest_store = list((!space.is_read_only()).then(|| self.widest_store(space)), "");
            row![
                space,
                format!("{}..{}", offsets.start(), offsets.end()),
                yes_no(indexed),
                widest_store,
                yes_no(self.can_prefetch(space))
            ]
        });
        table(
            "Addressing",
            row!["space", "offsets", "base + index", "widest store", "prefetch"],
            rows,
        )
    }

    fn alignment_table(&self) -> String {
        let cell = |space, bytes, alignment| {
            let pieces = self.split_access(&Access::new(space, bytes, alignment));
            let slow = self.access_speed(space, pieces[0].bytes, alignment) == AccessSpeed::Slow;
            let runs = pieces
                .chunk_by(|a, b| a.bytes == b.bytes)
                .map(|run| format!("{}x{}", run.len(), run[0].bytes));
            list(runs, "+") + if slow { " slow" } else { "" }
        };
        let rows = [Flat, Global, Lds, Private].into_iter().flat_map(|space| {
            [2, 4, 8, 12, 16].map(|bytes| {
                let mut row = row![space, bytes];
                row.extend([1, 2, 4, 8, 16].map(|alignment| cell(space, bytes, alignment)));
                row
            })
        });
        let header = row!["space", "bytes", "align 1", "align 2", "align 4", "align 8", "align 16"];
        table("Misaligned accesses, as instructions x bytes", header, rows)
    }

    fn cast_table(&self) -> String {
        let spaces = [Flat, Global, Lds, Constant, Private, Constant32];
        let rows = spaces.map(|from| {
            let mut row = row![from];
            row.extend(spaces.map(|to| {
                match CastKind::of(from, to) {
                    CastKind::NoOp => "no-op",
                    CastKind::Impossible => "poison",
                    _ if self.is_free_cast(from, to) => "free",
                    CastKind::Extend => "high bits",
                    _ => "aperture",
                }
                .to_string()
            }));
            row
        });
        let mut header = row!["from \\ to"];
        header.extend(spaces.map(|space| space.to_string()));
        table("Casts", header, rows)
    }

    fn symbol_table(&self) -> String {
        let symbols =
            [(Global, true), (Global, false), (Constant, true), (Constant, false), (Lds, true)];
        let rows = symbols.map(|(space, dso_local)| {
            let address = match self.symbol_addressing(space, dso_local) {
                SymbolAddressing::Allocated => "allocated",
                SymbolAddressing::Absolute => "absolute",
                SymbolAddressing::PcRelative => "PC-relative",
                SymbolAddressing::OffsetTable => "offset table",
            };
            row![
                space,
                yes_no(dso_local),
                address,
                yes_no(self.folds_offset_into_symbol(space, dso_local))
            ]
        });
        table("Global variables", row!["space", "dso_local", "address", "offset folds"], rows)
    }

    /// The table's cells are numbered notes, since few distinct plans fill many cells.
    fn atomic_table(&self) -> String {
        let mut notes: Vec<String> = Vec::new();
        let mut cell = |atomic: AtomicAccess| {
            let plan = self.plan_atomic(&atomic);
            if plan.strategy == AtomicStrategy::Native {
                return strategy_name(plan.strategy).to_string();
            }
            let remedies = self.remedies(&atomic);
            let mut note = plan.reason.to_string();
            if !remedies.is_empty() {
                note += &format!("; avoided by {}", list(remedies, " or "));
            }
            let number = notes.iter().position(|known| *known == note).unwrap_or_else(|| {
                notes.push(note);
                notes.len() - 1
            });
            format!("{} [{}]", strategy_name(plan.strategy), number + 1)
        };
        let columns = [
            (Lds, Scope::Workgroup),
            (Private, Scope::System),
            (Global, Scope::Agent),
            (Global, Scope::System),
            (Flat, Scope::Agent),
            (Flat, Scope::System),
            (BufferFatPointer, Scope::Agent),
        ];
        let mut rows = Vec::new();
        for kind in RmwKind::ALL {
            for &(name, ty) in if kind.is_float() { FLOAT_TYPES } else { INTEGER_TYPES } {
                let mut row = row![kind.keyword(), name];
                row.extend(columns.map(|(space, scope)| {
                    cell(AtomicAccess {
                        scope,
                        ..AtomicAccess::new(AtomicOperation::Rmw(kind), ty, space)
                    })
                }));
                rows.push(row);
            }
        }
        let header = row![
            "operation",
            "type",
            "LDS",
            "private",
            "global, agent",
            "global, system",
            "flat, agent",
            "flat, system",
            "buffer, agent"
        ];
        let notes = notes.iter().zip(1..).map(|(note, number)| format!("  [{number}] {note}\n"));
        table("Atomics without hints", header, rows) + &notes.collect::<String>()
    }
}

const INTEGER_TYPES: &[(&str, AtomicType)] =
    &[("i8, i16", AtomicType::Int(16)), ("i32", AtomicType::Int(32)), ("i64", AtomicType::Int(64))];

const FLOAT_TYPES: &[(&str, AtomicType)] = &[
    ("f16, bf16", AtomicType::Other(16)),
    ("f32", AtomicType::F32),
    ("f64", AtomicType::F64),
    ("v2f16", AtomicType::V2F16),
    ("v2bf16", AtomicType::V2BF16),
];

fn strategy_name(strategy: AtomicStrategy) -> &'static str {
    match strategy {
        AtomicStrategy::Native => "native",
        AtomicStrategy::Plain => "plain",
        AtomicStrategy::NegatedAdd => "negated add",
        AtomicStrategy::ThroughFlat => "through flat",
        AtomicStrategy::MaskedWord => "masked word",
        AtomicStrategy::TestPrivate | AtomicStrategy::TestEverySpace => "space test",
        AtomicStrategy::RetryLoop => "retry loop",
        AtomicStrategy::Unsupported => "unsupported",
    }
}

fn space_table() -> String {
    let rows = AddressSpace::ALL.map(|space| {
        let aliases = AddressSpace::ALL.into_iter().filter(|&other| space.may_alias(other));
        row![
            space,
            space.number(),
            space.pointer_bits(),
            space.index_bits(),
            space.memory_bits(),
            space.null_value(),
            yes_no(space.loads_are_divergent()),
            list(aliases.map(AddressSpace::number), ",")
        ]
    });
    let header = row![
        "space",
        "number",
        "pointer bits",
        "index bits",
        "memory bits",
        "null",
        "divergent loads",
        "may alias"
    ];
    table("Address spaces", header, rows)
}
