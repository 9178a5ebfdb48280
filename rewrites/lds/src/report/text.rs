//! The report for a terminal.

use std::fmt::{self, Display, Formatter};

use super::document::{RemarkRow, Report};
use super::frames::{KernelReport, OneLine, VariableReport, reason};

pub(super) struct Text<'a>(pub &'a Report<'a>);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let kernels = self.0.kernels.unwrap_or_default();
        if kernels.is_empty() && self.0.remarks.is_empty() {
            return writeln!(f, "nothing to report");
        }
        kernels.iter().try_for_each(|it| kernel(f, it))?;
        self.0.remarks.iter().try_for_each(|it| remark(f, it))
    }
}

fn kernel(f: &mut Formatter, kernel: &KernelReport) -> fmt::Result {
    let name = OneLine(&kernel.name);
    if !kernel.has_lds() {
        return writeln!(f, "kernel @{name}: no LDS\n");
    }
    writeln!(f, "kernel @{name}: {}", kernel.summary())?;
    row(f, [&"offset", &"size", &"align", &"address", &"variable: reached by"])?;
    if kernel.reserved > 0 {
        row(f, [&0, &kernel.reserved, &"", &"", &"(laid out earlier)"])?;
    }
    for it in &kernel.variables {
        variable(f, it, &it.size)?;
    }
    for it in &kernel.dynamic {
        variable(f, it, &"dynamic")?;
    }
    for it in &kernel.barriers {
        let (name, reason) = (OneLine(&it.name), reason(it.path.as_ref()));
        writeln!(f, "  {:<33}@{name}: {reason}", it.numbers())?;
    }
    writeln!(f)
}

fn variable(f: &mut Formatter, it: &VariableReport, size: &dyn Display) -> fmt::Result {
    if it.padding_before > 0 {
        let start = it.offset - it.padding_before;
        row(f, [&start, &it.padding_before, &"", &"", &"(padding)"])?;
    }
    let story = format!("@{}: {}", OneLine(&it.name), reason(it.path.as_ref()));
    row(f, [&it.offset, size, &it.align, &it.addressing, &story])
}

fn row(f: &mut Formatter, [offset, size, align, address, rest]: [&dyn Display; 5]) -> fmt::Result {
    writeln!(f, "  {offset:>6}  {size:>7}  {align:>5}  {address:<7}  {rest}")
}

fn remark(f: &mut Formatter, remark: &RemarkRow) -> fmt::Result {
    let place = remark.place();
    if !place.is_empty() {
        write!(f, "{place}: ")?;
    }
    write!(f, "{}: {}", remark.outcome, OneLine(&remark.subject))?;
    if !remark.function.is_empty() {
        write!(f, " in @{}", OneLine(&remark.function))?;
    }
    writeln!(f, ": {} [{}]", OneLine(&remark.message), remark.pass)?;
    match &remark.help {
        Some(help) => writeln!(f, "  help: {}", OneLine(help)),
        None => Ok(()),
    }
}
