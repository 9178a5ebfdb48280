//! The memory that statements share: arrays of cells in global memory and LDS.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::BuildHasher;

use fastrand::Rng;
use half::{bf16, f16};
use rustc_hash::FxBuildHasher;

use super::function::{Function, HASH, emit, value};
use super::values::Type;

/// An array of cells. Statements that ask for equal ones share it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cells {
    pub ty: Type,
    pub count: u32,
    /// Keeps apart the uses that must not meet.
    pub purpose: String,
}

impl Cells {
    /// The choices that depend on the array alone, whoever asks for it first.
    fn random(&self, seed: u64) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((seed, self.ty.scalar, self.count, &self.purpose)))
    }
}

#[derive(Clone)]
struct LdsVariable {
    name: String,
    cells: Cells,
    align: u32,
    dynamic: bool,
    /// Whether functions of its own fill and read it, so that the kernel need not name it.
    behind_calls: bool,
}

#[derive(Default)]
pub(super) struct Storage {
    global: Vec<u8>,
    global_offsets: BTreeMap<Cells, usize>,
    lds: Vec<LdsVariable>,
    other_definitions: String,
}

impl Storage {
    pub fn global_words(&self) -> Vec<u32> {
        let words = self.global.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        words.chain([0]).collect()
    }

    pub fn dynamic_bytes(&self) -> u32 {
        let dynamic = self.lds.iter().find(|variable| variable.dynamic);
        dynamic.map_or(0, |variable| variable.cells.count * variable.cells.ty.bytes())
    }

    pub fn definitions(&self) -> String {
        let mut text = self.other_definitions.clone();
        for LdsVariable { name, cells: Cells { ty, count, .. }, align, dynamic, .. } in &self.lds {
            _ = if *dynamic {
                writeln!(text, "@{name} = external addrspace(3) global [0 x {ty}], align {align}")
            } else {
                writeln!(
                    text,
                    "@{name} = internal addrspace(3) global [{count} x {ty}] poison, align {align}"
                )
            };
        }
        text + "\n"
    }

    pub fn unrelated_variable(&mut self, index: u32, random: &mut Rng) -> String {
        let (size, align) = (random.u32(1..2000), 1 << random.u32(..6));
        _ = writeln!(
            self.other_definitions,
            "@unrelated{index} = internal addrspace(3) global [{size} x i8] poison, align {align}"
        );
        format!("@unrelated{index}")
    }

    /// The functions that fill a variable.
    pub fn fillers(&self) -> Vec<String> {
        let behind_calls = self.lds.iter().filter(|variable| variable.behind_calls);
        behind_calls.map(|variable| format!("@fill_{}", variable.name)).collect()
    }
}

/// Floats start as small whole numbers, so that their sums are exact.
fn initial_bytes(scalar: &str, random: &mut Rng) -> Vec<u8> {
    let small = f32::from(random.i8(-4..=4));
    match scalar {
        "half" => f16::from_f32(small).to_le_bytes().into(),
        "bfloat" => bf16::from_f32(small).to_le_bytes().into(),
        "float" => small.to_le_bytes().into(),
        "double" => f64::from(small).to_le_bytes().into(),
        _ => vec![random.u8(..)],
    }
}

impl Function<'_, '_> {
    /// The offset of the array in `%cells`.
    pub(super) fn global_offset(&mut self, cells: &Cells) -> usize {
        let mut random = cells.random(self.module.kernel.seed);
        let Storage { global, global_offsets, .. } = &mut self.module.storage;
        *global_offsets.entry(cells.clone()).or_insert_with(|| {
            let start = global.len();
            while global.len()
                < start + (cells.count * cells.ty.bytes()).next_multiple_of(16) as usize
            {
                global.extend(initial_bytes(cells.ty.scalar, &mut random));
            }
            start
        })
    }

    pub(super) fn global_cells(&mut self, cells: &Cells) -> String {
        let offset = self.global_offset(cells);
        value!(self, "getelementptr inbounds i8, ptr addrspace(1) %cells, i64 {offset}")
    }

    pub(super) fn lds_cells(&mut self, cells: &Cells, least_align: u32) -> String {
        let mut random = cells.random(self.module.kernel.seed);
        let storage = &mut self.module.storage;
        if let Some(known) = storage.lds.iter().find(|variable| variable.cells == *cells) {
            return format!("@{}", known.name);
        }
        let name = format!("lds{}", storage.lds.len());
        storage.lds.push(LdsVariable {
            name: name.clone(),
            cells: cells.clone(),
            align: least_align.max(cells.ty.bytes()) << random.choice([0, 0, 0, 1, 3]).unwrap_or(0),
            behind_calls: random.bool(),
            dynamic: random.u8(..8) == 0 && !self.profile.portable && storage.dynamic_bytes() == 0,
        });
        format!("@{name}")
    }

    /// Writes the kernel's body, between code that fills all LDS and code that observes it.
    pub(super) fn with_lds(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.name("body");
        let (before, last_block) = (std::mem::take(&mut self.text), self.state.block.clone());
        self.start_block(&start);
        body(self);
        let variables = self.module.storage.lds.clone();
        if !variables.is_empty() {
            self.barrier();
        }
        for variable in &variables {
            if variable.behind_calls {
                self.define_accessors(variable);
                let hash = value!(self, "call i32 @read_{}(i32 %item)", variable.name);
                self.observe(&hash);
            } else {
                self.sweep(variable, Self::read_cell);
            }
        }

        let (body, end) = (std::mem::replace(&mut self.text, before), self.state.clone());
        self.state.block = last_block;
        for variable in &variables {
            if variable.behind_calls {
                emit!(self, "call void @fill_{}(i32 %item)", variable.name);
            } else {
                self.sweep(variable, Self::fill_cell);
            }
        }
        if !variables.is_empty() {
            self.barrier();
        }
        emit!(self, "br label {start}");
        self.text.push_str(&body);
        self.state = end;
    }

    fn define_accessors(&mut self, variable: &LdsVariable) {
        let mut f = Function::new(self.module, 0);
        f.sweep(variable, Function::fill_cell);
        emit!(f, "ret void");
        f.finish(&format!("internal void @fill_{}(i32 %item)", variable.name));

        let mut f = Function::new(self.module, 0);
        f.state.variables[HASH] = "0".into();
        f.sweep(variable, Function::read_cell);
        let hash = f.state.variables[HASH].clone();
        emit!(f, "ret i32 {hash}");
        f.finish(&format!("internal i32 @read_{}(i32 %item)", variable.name));
    }

    /// Shares the cells out among the work-items. What `visit` gives is summed and observed.
    fn sweep(
        &mut self,
        variable: &LdsVariable,
        visit: fn(&mut Self, Type, &str, &str) -> Option<String>,
    ) {
        let LdsVariable { name, cells: Cells { ty, count, .. }, .. } = variable;
        let [top, body, end, index, next, sum, new_sum] =
            ["sweep", "cell", "swept", "i", "i", "sum", "sum"].map(|stem| self.name(stem));
        let entry = self.state.block.clone();
        emit!(self, "br label {top}");
        self.start_block(&top);
        emit!(self, "{index} = phi i32 [ %item, {entry} ], [ {next}, {body} ]");
        let sum_position = self.text.len();
        let more = value!(self, "icmp ult i32 {index}, {count}");
        emit!(self, "br i1 {more}, label {body}, label {end}");
        self.start_block(&body);
        let address = value!(self, "getelementptr {ty}, ptr addrspace(3) @{name}, i32 {index}");
        let word = visit(self, *ty, &address, &index);
        if let Some(word) = &word {
            let scaled = value!(self, "mul i32 {sum}, 33");
            emit!(self, "{new_sum} = add i32 {scaled}, {word}");
            self.text.insert_str(
                sum_position,
                &format!("  {sum} = phi i32 [ 0, {entry} ], [ {new_sum}, {body} ]\n"),
            );
        }
        emit!(self, "{next} = add i32 {index}, {}", self.module.kernel.group_items());
        emit!(self, "br label {top}");
        self.start_block(&end);
        if word.is_some() {
            self.observe(&sum);
        }
    }

    fn fill_cell(&mut self, ty: Type, address: &str, index: &str) -> Option<String> {
        let word = value!(self, "mul i32 {index}, 461845907");
        let initial =
            if ty.is_float() { self.small_float(ty, &word) } else { self.integer(ty, &word) };
        emit!(self, "store {ty} {initial}, ptr addrspace(3) {address}, align {}", ty.bytes());
        None
    }

    fn read_cell(&mut self, ty: Type, address: &str, _index: &str) -> Option<String> {
        let loaded = value!(self, "load {ty}, ptr addrspace(3) {address}, align {}", ty.bytes());
        Some(self.fold(ty, &loaded))
    }

    /// Whole numbers from -2 to 1.
    pub(super) fn small_float(&mut self, ty: Type, word: &str) -> String {
        let mut result = String::from("poison");
        for index in 0..ty.count {
            let top = value!(self, "shl i32 {word}, {}", 30 - 2 * index);
            let small = value!(self, "ashr i32 {top}, 30");
            let element = value!(self, "sitofp i32 {small} to {}", ty.scalar);
            result = if ty.count == 1 {
                element
            } else {
                value!(self, "insertelement {ty} {result}, {} {element}, i32 {index}", ty.scalar)
            };
        }
        result
    }

    pub(super) fn barrier(&mut self) {
        emit!(self, "fence syncscope(\"workgroup\") release");
        self.intrinsic("void", "amdgcn.s.barrier", &[]);
        emit!(self, "fence syncscope(\"workgroup\") acquire");
    }
}
