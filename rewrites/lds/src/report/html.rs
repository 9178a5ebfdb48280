//! The report as one page, without scripts.

use std::fmt::{self, Display, Formatter};

use super::document::{RemarkRow, Report};
use super::frames::{Addressing, KernelReport, OneLine, VariableReport, reason};

const LEGEND: [(&str, &str); 6] = [
    ("kernel", "this kernel's own address"),
    ("fixed", "one address in all kernels"),
    ("module", "in the module's block"),
    ("table", "looked up by kernel id"),
    ("padding", "unused"),
    ("dynamic", "sized at launch"),
];

pub(super) struct Html<'a>(pub &'a Report<'a>);

impl Display for Html<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>Wavefold report</title>\n<style>\n{}</style>\n<h1>Wavefold report</h1>",
            include_str!("report.css")
        )?;
        if let Some(kernels) = self.0.kernels {
            lds(f, kernels)?;
        }
        remarks(f, self.0.remarks)?;
        writeln!(f, "</html>")
    }
}

fn lds(f: &mut Formatter, kernels: &[KernelReport]) -> fmt::Result {
    let with_lds = || kernels.iter().enumerate().filter(|(_, it)| it.has_lds());
    let (count, all) = (with_lds().count(), kernels.len());
    writeln!(
        f,
        "<h2>LDS</h2>\n<details><summary>Kernels that use LDS: {count} of {all}</summary>"
    )?;
    table_head(f, &["Bytes", "Padding", "Workgroups"], &["Kernel"])?;
    let mut by_size: Vec<_> = kernels.iter().enumerate().collect();
    by_size.sort_by_key(|(_, kernel)| std::cmp::Reverse(kernel.size));
    for (index, it) in by_size {
        numbers(f, &[&it.size, &it.padding, &it.workgroups_per_cu])?;
        match it.has_lds() {
            true => writeln!(f, "<td><a href=\"#k{index}\">{}</a>", Symbol(&it.name))?,
            false => writeln!(f, "<td>{}", Symbol(&it.name))?,
        }
    }
    writeln!(f, "</table></details>\n<ul class=\"legend\">")?;
    for (class, meaning) in LEGEND {
        writeln!(f, "<li><span class=\"tag {class}\">{class}</span> {meaning}")?;
    }
    writeln!(f, "</ul>")?;
    for (index, it) in with_lds() {
        writeln!(f, "<section id=\"k{index}\">\n<h3>{}</h3>", Symbol(&it.name))?;
        writeln!(f, "<p>{}</p>", Escaped(&it.summary()))?;
        map(f, it)?;
        contents(f, it)?;
        writeln!(f, "</section>")?;
    }
    Ok(())
}

/// A bar whose parts are as wide as their sizes, though never too thin to see.
fn map(f: &mut Formatter, kernel: &KernelReport) -> fmt::Result {
    if kernel.size == 0 && kernel.dynamic.is_empty() {
        return Ok(());
    }
    let parts = 2 * kernel.variables.len() + 2;
    writeln!(f, "<div class=\"map\" style=\"--parts:{parts}\">")?;
    part(f, &"reserved", "laid out earlier", 0, kernel.reserved)?;
    for it in kernel.variables.iter().chain(&kernel.dynamic) {
        part(f, &"padding", "padding", it.offset - it.padding_before, it.padding_before)?;
        part(f, &it.addressing, &it.name, it.offset, it.size)?;
    }
    if !kernel.dynamic.is_empty() {
        writeln!(f, "<div class=\"dynamic\"><span>dynamic</span></div>")?;
    }
    writeln!(f, "</div>")
}

fn part(
    f: &mut Formatter,
    class: &dyn Display,
    label: &str,
    offset: u64,
    size: u64,
) -> fmt::Result {
    if size == 0 {
        return Ok(());
    }
    let label = Escaped(label);
    writeln!(
        f,
        "<div class=\"{class}\" style=\"flex-grow:{size}\" \
         title=\"{label}: {size} bytes at {offset}\"><span>{label}</span></div>"
    )
}

fn contents(f: &mut Formatter, kernel: &KernelReport) -> fmt::Result {
    table_head(f, &["Offset", "Size", "Align"], &["Address", "Variable", "Reached by"])?;
    if kernel.reserved > 0 {
        numbers(f, &[&0, &kernel.reserved, &""])?;
        writeln!(f, "<td colspan=\"3\">laid out earlier")?;
    }
    for it in &kernel.variables {
        variable(f, it, &it.size)?;
    }
    for it in &kernel.dynamic {
        variable(f, it, &"dynamic")?;
    }
    for it in &kernel.barriers {
        write!(f, "<tr><td colspan=\"3\" class=\"number\">{}", it.numbers())?;
        story(f, Addressing::Fixed, &it.name, &reason(it.path.as_ref()))?;
    }
    writeln!(f, "</table>")
}

fn variable(f: &mut Formatter, it: &VariableReport, size: &dyn Display) -> fmt::Result {
    if it.padding_before > 0 {
        numbers(f, &[&(it.offset - it.padding_before), &it.padding_before, &""])?;
        writeln!(f, "<td colspan=\"3\"><span class=\"tag padding\">padding</span>")?;
    }
    numbers(f, &[&it.offset, size, &it.align])?;
    story(f, it.addressing, &it.name, &reason(it.path.as_ref()))
}

fn story(f: &mut Formatter, addressing: Addressing, name: &str, reason: &str) -> fmt::Result {
    write!(f, "<td><span class=\"tag {addressing}\">{addressing}</span>")?;
    writeln!(f, "<td>{}<td><code>{}</code>", Symbol(name), Escaped(reason))
}

fn remarks(f: &mut Formatter, remarks: &[RemarkRow]) -> fmt::Result {
    writeln!(f, "<h2>Remarks</h2>")?;
    if remarks.is_empty() {
        return writeln!(f, "<p>None.</p>");
    }
    table_head(f, &[], &["Outcome", "Where", "What", "Why"])?;
    for it in remarks {
        write!(f, "<tr><td><span class=\"tag {0}\">{0}</span><td>", it.outcome)?;
        if !it.function.is_empty() {
            write!(f, "{}<br>", Symbol(&it.function))?;
        }
        write!(f, "<small>{}</small>", Escaped(&it.place()))?;
        write!(f, "<td><code>{}</code>", Escaped(&it.subject))?;
        write!(f, "<br><small>{}</small>", Escaped(&it.pass))?;
        writeln!(f, "<td>{}", Escaped(&it.message))?;
        if let Some(help) = &it.help {
            writeln!(f, "<br><small>help: {}</small>", Escaped(help))?;
        }
    }
    writeln!(f, "</table>")
}

/// Opens a table whose first columns hold numbers.
fn table_head(f: &mut Formatter, numeric: &[&str], others: &[&str]) -> fmt::Result {
    write!(f, "<table>\n<tr>")?;
    (numeric.iter()).try_for_each(|title| write!(f, "<th class=\"number\">{title}"))?;
    others.iter().try_for_each(|title| write!(f, "<th>{title}"))?;
    writeln!(f)
}

/// Opens a row with cells that hold numbers.
fn numbers(f: &mut Formatter, cells: &[&dyn Display]) -> fmt::Result {
    write!(f, "<tr>")?;
    (cells.iter()).try_for_each(|cell| write!(f, "<td class=\"number\">{cell}"))
}

struct Symbol<'a>(&'a str);

impl Display for Symbol<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "<code>@{}</code>", Escaped(self.0))
    }
}

/// Text that stays text in an element or a quoted attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&html_escape::encode_quoted_attribute(&OneLine(self.0).to_string()))
    }
}
