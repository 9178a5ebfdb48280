//! What a launch leaves behind, and how two launches differ.

use std::fmt;

use crate::argument::{Buffer, Element, Number};

/// What the waves of a launch did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Instructions, each counted once a wave. Phis and constants are not instructions.
    pub instructions: u64,
    /// Atomic read-modify-writes and compare-and-swaps, counted for each active lane.
    pub atomic_lane_ops: u64,
    /// The compare-and-swaps that found another value than they expected, by lane.
    pub cas_failures: u64,
}

/// The results of a launch.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The buffer arguments, then the global variables, then any returned values.
    pub(crate) outputs: Vec<(Output, Buffer)>,
    pub(crate) counters: Counters,
    pub(crate) float_addends: u64,
    pub(crate) wrote_results: bool,
    /// For each output, the type that the kernel first accessed it as.
    pub(crate) accessed_as: Vec<Option<Element>>,
}

/// A place in which a launch leaves results.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Output {
    /// The buffer of the parameter with this index.
    Argument(usize),
    /// The values that a function returned.
    Returned,
    /// The global variable with this name.
    Variable(String),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(index) => write!(f, "argument {index}"),
            Self::Returned => f.write_str("the returned values"),
            Self::Variable(name) => write!(f, "@{name}"),
        }
    }
}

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

/// How closely floats have to agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floats {
    /// Bit for bit, except that all NaNs are alike.
    Exact,
    /// If lanes added floats atomically: to within a share of the largest finite magnitude in the
    /// buffer. The share is one rounding error for each addend, but at least 64 of them and at
    /// most a half. Otherwise exactly.
    Reassociated,
}

impl Outcome {
    /// The final contents of the buffer that was passed for the parameter with this index.
    pub fn buffer(&self, parameter: usize) -> Option<&Buffer> {
        self.output(&Output::Argument(parameter))
    }

    /// What a function returned in each work-item of the first workgroup, one after the other.
    /// A struct of mixed types is given as the bytes of its scalars, without padding.
    pub fn returned(&self) -> Option<&Buffer> {
        self.output(&Output::Returned)
    }

    /// The final contents of a writable variable in global memory that the kernel can reach.
    pub fn variable(&self, name: &str) -> Option<&Buffer> {
        self.output(&Output::Variable(name.into()))
    }

    /// Every buffer argument, variable and returned value, with its final contents.
    pub fn outputs(&self) -> impl Iterator<Item = (&Output, &Buffer)> {
        self.outputs.iter().map(|(output, buffer)| (output, buffer))
    }

    /// Whether any lane wrote to one of the [`outputs`](Self::outputs), or returned a value.
    pub fn wrote_results(&self) -> bool {
        self.wrote_results
    }

    /// What the waves did.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// The first element in which `later`, the outcome of the same launch of a rewritten kernel,
    /// is wrong. An element that is undefined here may be anything there.
    pub fn difference(&self, later: &Self, floats: Floats) -> Option<Difference> {
        let addends = self.float_addends.max(later.float_addends);
        let tolerant = floats == Floats::Reassociated && addends > 0;
        self.outputs.iter().find_map(|(output, before)| {
            let after =
                Buffer { element: before.element, bytes: later.output(output)?.bytes.clone() };
            if *before == after {
                return None;
            }
            let tolerance = if tolerant { tolerance(before, addends) } else { 0.0 };
            let mut pairs = before.numbers().zip(after.numbers()).enumerate();
            let (index, (expected, found)) =
                pairs.find(|&(_, (expected, found))| !agrees(expected, found, tolerance))?;
            Some(Difference { output: output.clone(), index, expected, found })
        })
    }

    fn output(&self, wanted: &Output) -> Option<&Buffer> {
        self.outputs.iter().find(|(output, _)| output == wanted).map(|(_, buffer)| buffer)
    }
}

fn tolerance(buffer: &Buffer, addends: u64) -> f64 {
    let Some(format) = buffer.element.format() else { return 0.0 };
    let rounding_error = 0.5f64.powi(i32::from(format.fraction_width()) + 1);
    let share = (addends.max(64) as f64 * rounding_error).min(0.5);
    let magnitudes = buffer.numbers().filter_map(|number| match number {
        Number::Float(value) if value.is_finite() => Some(value.abs()),
        _ => None,
    });
    magnitudes.fold(0.0, f64::max) * share
}

fn agrees(expected: Number, found: Number, tolerance: f64) -> bool {
    match (expected, found) {
        (Number::Undefined, _) => true,
        (Number::Float(x), Number::Float(y)) => {
            x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan()) || (x - y).abs() < tolerance
        }
        _ => expected == found,
    }
}
