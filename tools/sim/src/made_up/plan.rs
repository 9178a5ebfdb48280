//! The choices that make up a launch.

use std::collections::BTreeMap;

use fastrand::Rng;
use wavefold_target::AddressSpace;

use super::filling::Filling;
use crate::abi::pointee_address;
use crate::argument::{Argument, Buffer, Element};
use crate::arithmetic::{Word, low_bits};
use crate::bytes::Bytes;
use crate::launch::Launch;
use crate::memory::Miss;
use crate::outcome::Output;
use crate::parameters::Parameter;
use crate::results::Seen;
use crate::shape::Scalar;

/// A buffer starts with this many bytes, and repeats them as it grows.
const BUFFER_BYTES: usize = 1 << 16;
const MOST_BUFFER_BYTES: usize = 1 << 26;
const LDS_BYTES: u32 = 1 << 12;
/// The buffers that the pointers in one other buffer take turns at, and the most in all.
const POINTEES_EACH: usize = 16;
const MOST_POINTEES: usize = 64;
/// Pointers behind this many others are null, so that a list ends.
const MOST_DEPTH: u32 = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    pub group_size: [u32; 3],
    pub groups: [u32; 3],
    pub dynamic_lds: u32,
    /// For the integers and buffers that are not steered.
    pub integer: i64,
    pub filling: Filling,
    /// The steered scalars, by parameter and byte.
    pub scalars: BTreeMap<(usize, usize), i64>,
    pub supplies: BTreeMap<Output, Supply>,
}

/// A made-up buffer, or what the host is taken to have put in a variable.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Supply {
    /// The bytes before and after the place that the kernel is pointed to.
    before: usize,
    after: usize,
    /// It holds zeros until the kernel has shown this.
    element: Option<Element>,
    pub steered: Option<Filling>,
    /// By their offset from that place, the pointers in it and the pointees that they name.
    pointers: BTreeMap<i64, Option<usize>>,
    depth: u32,
}

impl Supply {
    fn of_size(after: usize) -> Self {
        Self { after, ..Self::default() }
    }

    fn buffer(&self, filling: Filling, seed: u64) -> Buffer {
        let (size, element) = (self.before + self.after, self.element.unwrap_or(Element::I32));
        let filling = self.element.map_or(Filling::Zeros, |_| self.steered.unwrap_or(filling));
        let length = size.min(BUFFER_BYTES).div_ceil(element.size());
        let mut bytes =
            filling.buffer(element, length, &mut Rng::with_seed(seed)).bytes.cycled(size);
        for (&offset, pointee) in &self.pointers {
            let address = Word::new(pointee.map_or(0, pointee_address));
            bytes.write((self.before as i64 + offset) as usize, 64, address);
        }
        Buffer { element, bytes, start: self.before }
    }
}

impl Plan {
    pub fn new(parameters: &[Parameter], group_size: [u32; 3], integer: i64) -> Self {
        let mut supplies = BTreeMap::new();
        let mut pointees = (0..MOST_POINTEES).cycle();
        for (index, parameter) in parameters.iter().enumerate() {
            let size = match parameter.space() {
                Some(AddressSpace::Lds | AddressSpace::Private) => LDS_BYTES as usize,
                None if !parameter.is_descriptor() => {
                    let fields = parameter.shape.addresses().zip(&mut pointees);
                    let supply =
                        |(_, number)| (Output::Pointee(number), Supply::of_size(BUFFER_BYTES));
                    supplies.extend(fields.map(supply));
                    continue;
                }
                _ => BUFFER_BYTES,
            };
            supplies.insert(Output::Argument(index), Supply::of_size(size));
        }
        let (groups, filling, scalars) = ([2, 1, 1], Filling::Small, BTreeMap::new());
        Self { group_size, groups, dynamic_lds: LDS_BYTES, integer, filling, scalars, supplies }
    }

    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    pub fn has_numbers(&self) -> bool {
        self.supplies.values().any(|supply| supply.element.is_some() && supply.steered.is_none())
    }

    /// Takes in what a run has shown of its buffers and variables.
    pub fn learn(&mut self, seen: &[Seen]) {
        for Seen { input, is_from_host, size, element, pointers } in seen {
            // A variable of the module's own keeps its zeros until a branch asks for more.
            let steered = (!is_from_host).then_some(Filling::Zeros);
            let supply = self
                .supplies
                .entry(input.clone())
                .or_insert_with(|| Supply { steered, ..Supply::of_size(*size) });
            let element = element.map(|it| if it == Element::I1 { Element::I8 } else { it });
            supply.element = supply.element.or(element);
            let (before, depth, mut known) =
                (supply.before as i64, supply.depth, std::mem::take(&mut supply.pointers));
            for offset in pointers.iter().map(|&offset| offset as i64 - before) {
                if !known.contains_key(&offset) {
                    let earlier = known.values().nth(known.len() % POINTEES_EACH).copied();
                    let pointee = earlier.filter(|_| known.len() >= POINTEES_EACH);
                    known.insert(offset, pointee.unwrap_or_else(|| self.new_pointee(depth + 1)));
                }
            }
            self.supplies.entry(input.clone()).or_default().pointers = known;
        }
    }

    fn new_pointee(&mut self, depth: u32) -> Option<usize> {
        let is_free = |&number: &usize| !self.supplies.contains_key(&Output::Pointee(number));
        let number = (0..MOST_POINTEES).find(is_free).filter(|_| depth <= MOST_DEPTH)?;
        self.supplies
            .insert(Output::Pointee(number), Supply { depth, ..Supply::of_size(BUFFER_BYTES) });
        Some(number)
    }

    /// Makes room for an access that was out of bounds, with some to spare for the next ones.
    pub fn grow(&mut self, miss: &Miss, most_dynamic_lds: u32) {
        let roomy = |bytes: u64| (2 * bytes).next_power_of_two() as usize;
        let (start, end) = (miss.offset, miss.offset.saturating_add_unsigned(miss.size));
        if miss.is_dynamic_lds && (0..=most_dynamic_lds.into()).contains(&end) {
            self.dynamic_lds =
                self.dynamic_lds.max((roomy(end as u64) as u32).min(most_dynamic_lds));
        }
        let is_buffer = |input: &&Output| !matches!(input, Output::Variable(_));
        let supply = miss.input.as_ref().filter(is_buffer).and_then(|it| self.supplies.get_mut(it));
        let Some(supply) = supply.filter(|supply| supply.after >= BUFFER_BYTES) else { return };
        let (side, needed) = match start < 0 {
            true => (&mut supply.before, start.unsigned_abs()),
            false => (&mut supply.after, (end as usize).saturating_sub(supply.before) as u64),
        };
        let needed = needed.saturating_add(if start < 0 { *side as u64 } else { 0 });
        if needed <= MOST_BUFFER_BYTES as u64 {
            *side = roomy(needed).clamp(BUFFER_BYTES, MOST_BUFFER_BYTES);
        }
    }

    /// `given` with whatever it leaves open taken from the plan.
    pub fn launch<'a>(&self, given: &Launch<'a>, parameters: &[Parameter]) -> Launch<'a> {
        let mut launch = given.clone().group_size(self.group_size).allow_undefined_results();
        launch.groups.get_or_insert(self.groups);
        launch.dynamic_lds.get_or_insert(self.dynamic_lds);
        let buffers = self.supplies.iter().zip(0..);
        launch.supplies = buffers
            .map(|((input, supply), seed)| (input.clone(), supply.buffer(self.filling, seed)))
            .collect();
        let mut pointees = (0..MOST_POINTEES).cycle();
        for (index, parameter) in parameters.iter().enumerate() {
            launch.arguments.push(match launch.supplies.remove(&Output::Argument(index)) {
                Some(buffer) => buffer.into(),
                None => self.plain_argument(index, parameter, &mut pointees),
            });
        }
        launch
    }

    fn plain_argument(
        &self,
        index: usize,
        parameter: &Parameter,
        pointees: impl Iterator<Item = usize>,
    ) -> Argument {
        let mut bytes = Bytes::zeros(parameter.size as usize);
        for (offset, run) in parameter.shape.runs() {
            let steered = self.scalars.get(&(index, offset)).copied();
            let (width, bits) = match parameter.shape.scalars[run.start] {
                Scalar::Float(format) => {
                    (format.width(), format.encode(steered.map_or(1.5, |it| it as f64)))
                }
                Scalar::Int(width @ 8..) => {
                    (width.min(64) as u8, steered.unwrap_or(self.integer) as u64)
                }
                Scalar::Int(_) => (1, steered.unwrap_or(1) as u64),
                Scalar::Pointer { .. } => continue,
            };
            bytes.write(offset, width, Word::new(bits & low_bits(width)));
        }
        for (offset, number) in parameter.shape.addresses().zip(pointees) {
            bytes.write(offset, 64, Word::new(pointee_address(number)));
        }
        Argument::Bytes(bytes.to_vec())
    }

    /// In words that can follow "with".
    pub fn difference_from(&self, other: &Self) -> String {
        let [x, y, z] = self.group_size;
        let mut words = Vec::new();
        words.extend(
            (self.group_size != other.group_size).then(|| format!("workgroups of {x},{y},{z}")),
        );
        words.extend(
            (self.integer != other.integer).then(|| format!("integers of {}", self.integer)),
        );
        words.extend(
            (self.filling != other.filling)
                .then(|| format!("buffers of {}", self.filling.description())),
        );
        let scalars =
            self.scalars.iter().filter(|(key, value)| other.scalars.get(key) != Some(value));
        words.extend(scalars.map(|((index, _), value)| format!("{value} in argument {index}")));
        for (input, supply) in &self.supplies {
            let theirs = other.supplies.get(input).and_then(|supply| supply.steered);
            let steered = supply.steered.filter(|&filling| Some(filling) != theirs);
            words.extend(steered.map(|filling| format!("{} in {input}", filling.description())));
        }
        words.join(" and ")
    }
}
