//! Our output on its way through LLVM.

use crate::{
    emit::Source,
    failure::{Failure, failure},
    llvm::{self, ASSEMBLER, BACK_END_22, BACK_END_23, OPTIMIZERS},
};

/// The last stage that a trial takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// `opt -O3` alone, which also verifies its input.
    Optimizer,
    BackEnds,
}

/// What the stages after Wavefold need to know of a trial.
pub(crate) struct Onward<'a> {
    pub source: &'a Source,
    pub chip: (&'static str, u32),
    /// Simulates a text, and compares the results with those of the input.
    pub compare: &'a dyn Fn(&str, &str) -> Result<(), Failure>,
}

impl Onward<'_> {
    /// Returns the stages that fail on the input too, for which we are not to blame.
    pub fn follow(&self, lowered: &str, reach: Reach) -> Result<Vec<Failure>, Failure> {
        let is_whole = reach == Reach::BackEnds;
        if is_whole {
            llvm::run(ASSEMBLER, lowered).map_err(|error| failure(ASSEMBLER, error))?;
        }
        let mut excused = Vec::new();
        let mut blame =
            |ours: Result<(), Failure>, alone: &dyn Fn(&str) -> Result<(), Failure>| match ours {
                Err(ours) if alone(&self.input()).is_err_and(|alone| ours.is_like(&alone)) => {
                    excused.push(ours);
                    Ok(())
                }
                ours => ours,
            };
        let optimize = |optimizer, text: &str| {
            llvm::run(optimizer, text).map_err(|error| failure(optimizer, error))
        };
        let mut optimized = String::new();
        for optimizer in OPTIMIZERS.into_iter().skip(usize::from(!is_whole)) {
            optimized = optimize(optimizer, lowered)?;
            let alone = |input: &str| (self.compare)(optimizer, &optimize(optimizer, input)?);
            blame((self.compare)(optimizer, &optimized), &alone)?;
        }
        if !is_whole {
            return Ok(excused);
        }

        let planned = planned_lds(lowered);
        let alone = |input: &str| self.compile(BACK_END_22, &optimize(OPTIMIZERS[1], input)?, None);
        blame(self.compile(BACK_END_22, &optimized, planned), &alone)?;
        let back_end = format!("{BACK_END_23} {}", self.chip.0);
        blame(self.compile(&back_end, lowered, planned), &|input| {
            self.compile(&back_end, input, None)
        })?;
        Ok(excused)
    }

    fn compile(
        &self,
        back_end: &str,
        text: &str,
        planned: Option<[u32; 2]>,
    ) -> Result<(), Failure> {
        let may_grow = self.source.dynamic_lds == 0 && self.source.text.contains("alloca");
        let checked = llvm::run(back_end, text).and_then(|assembly| {
            planned.map_or(Ok(()), |planned| {
                llvm::check_lds(&assembly, Source::KERNEL, planned, may_grow)
            })?;
            llvm::check_waits(&assembly)
        });
        checked.map_err(|error| failure(back_end.split(' ').next().unwrap_or_default(), error))
    }

    /// The input, for the trial's chip and wave size.
    fn input(&self) -> String {
        let (chip, lanes) = self.chip;
        let stamp = format!("opt-22 -S -mcpu={chip} -mattr=+wavefrontsize{lanes}");
        llvm::run(&stamp, &self.source.text).expect("the input is valid")
    }
}

/// The bytes that the kernel's `"amdgpu-lds-size"` states, and those up to its dynamic LDS.
fn planned_lds(text: &str) -> Option<[u32; 2]> {
    let header = text.lines().find(|line| {
        line.starts_with(&format!("define amdgpu_kernel void @{}(", Source::KERNEL))
    })?;
    let groups = header.split(' ').filter(|word| word.starts_with('#'));
    let groups = groups.filter_map(|group| {
        text.lines().find(|line| line.starts_with(&format!("attributes {group} ")))
    });
    let (_, size) = std::iter::once(header)
        .chain(groups)
        .find_map(|line| line.split_once("\"amdgpu-lds-size\"=\""))?;
    let number = |text: &str| text.split([',', '"']).next()?.parse().ok();
    let dynamic = text
        .lines()
        .find(|line| line.starts_with(&format!("@llvm.amdgcn.{}.dynlds =", Source::KERNEL)));
    let start = dynamic.and_then(|line| line.split_once("!absolute_symbol !{i32 "));
    Some([number(size)?, number(start.map_or(size, |(_, start)| start))?])
}
