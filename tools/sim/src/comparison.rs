//! How the outcomes of two launches differ.

use std::fmt;

use crate::abi::{LDS_APERTURE, PRIVATE_APERTURE};
use crate::argument::{Buffer, Element, Number};
use crate::arithmetic::{Format, Word};
use crate::bytes::Bytes;
use crate::outcome::{Outcome, Output, Record};
use crate::writes::Summing;

/// The first element in which two outcomes disagree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The buffer that holds the element.
    pub output: Output,
    /// The index of the element.
    pub index: usize,
    /// Its value in the earlier outcome.
    pub expected: Number,
    /// Its value in the later one.
    pub found: Number,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { output, index, expected, found } = self;
        write!(f, "{output}, index {index}: expected {expected}, found {found}")
    }
}

/// How closely floats have to agree. Integers always agree exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floats {
    /// Bit for bit, except that all NaNs are alike.
    Exact,
    /// A float that lanes added to atomically may differ by a share of its
    /// terms' magnitudes together. The share is one rounding error for each addend, but at least 64
    /// of them and at most a half. If the kernel reads such a sum, any float may differ by that
    /// share of the largest sum or of the largest float in its buffer. Otherwise exactly.
    Reassociated,
    /// The same, but only for a float of 32 or 64 bits that several lanes added to.
    Contended,
}

/// What a pointer names, whichever address that has.
#[derive(PartialEq)]
enum Pointee<'a> {
    Symbol {
        name: &'a str,
        offset: u64,
    },
    /// Anywhere in LDS or private memory, which passes lay out anew.
    Aperture(u64),
    Address(u64),
}

impl Outcome {
    /// The first element in which `later`, the outcome of the same launch of a rewritten kernel,
    /// is wrong. An element that is undefined here may be anything there. A variable that only one
    /// of the kernels reaches keeps its initial value under the other.
    pub fn difference(&self, later: &Self, floats: Floats) -> Option<Difference> {
        let mut summing = self.summing;
        summing.learn(later.summing);
        let wrong = self.records.iter().find_map(|before| {
            let after = later.record(&before.output);
            let found = after.map(|after| &after.buffer.bytes).or(before.initial.as_ref())?;
            if before.buffer.bytes == *found {
                return None;
            }
            let mut found = found.clone();
            excuse_floats(before, after, summing, floats, &mut found);
            self.excuse_pointers(later, before, &mut found);
            first_difference(before, &before.buffer.bytes, &found, |expected, found| {
                expected.known().is_some() && expected != found
            })
        });
        let mut newly_reached =
            later.records.iter().filter(|after| self.record(&after.output).is_none());
        wrong.or_else(|| {
            newly_reached.find_map(|after| {
                first_difference(after, after.initial.as_ref()?, &after.buffer.bytes, |a, b| a != b)
            })
        })
    }

    /// Remembers where `other` has floats and atomic sums of them. A later stage may no longer
    /// show that, once its adds are compare-and-swap loops on integers.
    #[doc(hidden)]
    pub fn learn_floats(&mut self, other: &Self) {
        self.summing.learn(other.summing);
        for record in &mut self.records {
            if let Some(other) = other.record(&record.output) {
                record.writes.learn(&other.writes);
            }
        }
    }

    /// Gives the pointers in `found` that name the right thing their expected bits.
    fn excuse_pointers(&self, later: &Self, before: &Record, found: &mut Bytes) {
        let expected = &before.buffer.bytes;
        let mut places: Vec<_> =
            expected.differences(found).filter_map(|byte| before.pointers.around(byte)).collect();
        places.dedup();
        for place in places {
            let [old, new] = [expected, found].map(|bytes| bytes.read(place.start, 64).known());
            let same = || old.map(|old| self.pointee(old)) == new.map(|new| later.pointee(new));
            // The others are offsets in LDS or private memory, or descriptors.
            if place.len() != 8 || same() {
                place.for_each(|byte| _ = found.write(byte, 8, expected.read(byte, 8)));
            }
        }
    }

    fn pointee(&self, address: u64) -> Pointee<'_> {
        match (address >> 32 << 32, self.symbols.range(..=address).next_back()) {
            (aperture @ (LDS_APERTURE | PRIVATE_APERTURE), _) => Pointee::Aperture(aperture),
            (_, Some((base, name))) if base >> 32 == address >> 32 => {
                Pointee::Symbol { name, offset: address - base }
            }
            _ => Pointee::Address(address),
        }
    }
}

fn first_difference(
    record: &Record,
    expected: &Bytes,
    found: &Bytes,
    differs: fn(Word, Word) -> bool,
) -> Option<Difference> {
    let element = record.buffer.element;
    expected.differences(found).find_map(|byte| {
        let index = byte / element.size();
        let [expected, found] =
            [expected, found].map(|bytes| bytes.read(index * element.size(), element.width()));
        differs(expected, found).then(|| {
            let shown = written_as(record, index * element.size()).unwrap_or(element);
            let [expected, found] = [expected, found]
                .map(|word| word.known().map_or(Number::Undefined, |bits| shown.number(bits)));
            Difference { output: record.output.clone(), index, expected, found }
        })
    })
}

/// The type of one element in a buffer that mixes floats and integers, as one of structs does.
fn written_as(record: &Record, offset: usize) -> Option<Element> {
    let Record { writes, buffer: Buffer { element, .. }, .. } = record;
    if let Some((_, format)) = writes.floats().find(|&(start, _)| start == offset) {
        return (format.width() == element.width()).then(|| Element::of_format(format));
    }
    let is_integer =
        writes.floats().next().is_some() && writes.written_bytes().any(|byte| byte == offset);
    Element::of_width(element.format().filter(|_| is_integer)?.width().into())
}

/// Gives the floats in `found` that are close enough their expected bits.
fn excuse_floats(
    before: &Record,
    after: Option<&Record>,
    summing: Summing,
    floats: Floats,
    found: &mut Bytes,
) {
    let Buffer { element, bytes: expected, .. } = &before.buffer;
    let mut writes = before.writes.clone();
    after.into_iter().for_each(|after| writes.learn(&after.writes));
    let mut places: Vec<(usize, Format)> = writes.floats().collect();
    // Floats that were only copied as bytes or integers are known by their buffer's type alone.
    if let (true, Some(format)) = (places.is_empty(), element.format()) {
        let written = writes.written_bytes().filter(|byte| byte.is_multiple_of(element.size()));
        places.extend(written.map(|offset| (offset, format)));
    }
    let value = |bytes: &Bytes, (offset, format): (usize, Format)| {
        Some(format.decode(bytes.read(offset, format.width()).known()?))
    };
    let magnitudes = places.iter().filter_map(|&place| value(expected, place)).map(f64::abs);
    let largest = magnitudes.filter(|magnitude| magnitude.is_finite()).fold(0.0, f64::max);
    for place @ (offset, format) in places {
        let (Some(x), Some(y)) = (value(expected, place), value(found, place)) else { continue };
        let rounding = match floats {
            Floats::Exact => None,
            Floats::Contended => Some(summing.contended),
            Floats::Reassociated => Some(summing.all),
        };
        let tolerance = rounding.map_or(0.0, |summing| {
            let share = |addends: u64, error: f64| (addends.max(64) as f64 * error).min(0.5);
            if summing.is_read {
                // Narrowing a sum can turn the least change into a whole step of the narrow format.
                let share = share(summing.addends, summing.rounding_error)
                    .max(2.0 * format.rounding_error());
                share * largest.max(summing.largest_magnitude)
            } else {
                let sum = writes
                    .sums
                    .get(&offset)
                    .filter(|sum| floats == Floats::Reassociated || sum.is_contended());
                sum.map_or(0.0, |sum| {
                    share(sum.addends, sum.format.rounding_error()) * sum.magnitude
                })
            }
        });
        if (x.is_nan() && y.is_nan()) || (x - y).abs() < tolerance {
            found.write(offset, format.width(), expected.read(offset, format.width()));
        }
    }
}
