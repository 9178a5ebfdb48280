//! What a run has to say, freed from its `Context`: remarks, the report and the timing.

use std::time::Duration;

use wavefold_dialects::{MemoryEffect, ModuleInfo, memory_intrinsics};
use wavefold_lds::{
    LdsReport,
    report::{self, RemarkRow},
};
use wavefold_pipeline::{Log, Logged};
use wavefold_rewrite::{Limit, Outcome, Remark};

use super::args::{Args, ReportFormat};
use crate::files::{Diagnostic, Input, Severity, position_of};

/// Adds the log of later functions to that of earlier ones, less the remarks that nothing will show.
pub(super) fn merge(args: &Args, log: &mut Log, later: Log) {
    let is_wanted = |logged: &Logged| args.report.is_some() || is_shown(args, &logged.remark);
    log.remarks.extend(later.remarks.into_iter().filter(is_wanted));
    log.printed += &later.printed;
    later.times.into_iter().enumerate().for_each(|(step, time)| log.add_time(step, time));
}

/// Puts remarks in the order of the input, which does not depend on how functions were run.
pub(super) fn sort(log: &mut Log) {
    log.remarks.sort_by_key(|logged| position_of(&logged.remark.location));
}

/// Notes are always shown.
fn is_shown(args: &Args, remark: &Remark) -> bool {
    args.remarks || args.trace || args.verify_diagnostics || remark.outcome == Outcome::Note
}

/// The remarks that the flags ask for.
pub(super) fn remarks(args: &Args, log: &Log) -> Vec<Diagnostic> {
    let remarks = log.remarks.iter().map(|logged| &logged.remark);
    remarks
        .filter(|remark| is_shown(args, remark))
        .map(|remark| {
            let help = remark.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
            let message = match remark.outcome {
                Outcome::Traced => format!("{} fired on `{}`", remark.source, remark.subject),
                _ => format!("{}{help} [{}]", remark.message, remark.source),
            };
            Diagnostic {
                severity: Severity::Remark,
                position: position_of(&remark.location),
                message,
            }
        })
        .collect()
}

/// Where `--max-rewrites` stopped.
pub(super) fn limit(limit: &Limit) -> Diagnostic {
    let (used, last) = (limit.used(), limit.last());
    let message = match &last {
        Some(last) => format!("rewrite {used}, the last, is {} on `{}`", last.source, last.subject),
        None => format!("{used} rewrites ran"),
    };
    let position = last.and_then(|last| position_of(&last.location));
    Diagnostic { severity: Severity::Note, position, message }
}

fn row(
    input: &Input,
    module: &ModuleInfo,
    Logged { pass, function, remark, .. }: &Logged,
) -> Option<RemarkRow> {
    let outcome = match remark.outcome {
        Outcome::Applied => report::Outcome::Applied,
        Outcome::Missed => report::Outcome::Missed,
        Outcome::Note => report::Outcome::Note,
        _ => return None,
    };
    let in_input = || {
        let (line, column) = position_of(&remark.location).unwrap_or_default();
        (input.name.as_str().into(), line, column)
    };
    let (file, line, column) = remark
        .debug_location
        .as_ref()
        .and_then(|location| module.metadata.user_position(location))
        .filter(|place| place.1 > 0)
        .unwrap_or_else(in_input);
    Some(RemarkRow {
        pass: pass.to_string(),
        function: function
            .as_ref()
            .and_then(|function| module.symbol(function))
            .map(|symbol| symbol.name.plain())
            .unwrap_or_default(),
        file: file.to_string(),
        line,
        column,
        outcome,
        subject: remark.subject.clone(),
        message: remark.message.to_string(),
        help: remark.help.as_deref().map(String::from),
    })
}

pub(super) fn report(
    format: ReportFormat,
    input: &Input,
    module: &ModuleInfo,
    log: &Log,
) -> String {
    let format = match format {
        ReportFormat::Text => report::Format::Text,
        ReportFormat::Json => report::Format::Json,
        ReportFormat::Html => report::Format::Html,
    };
    let rows: Vec<_> = log.remarks.iter().filter_map(|logged| row(input, module, logged)).collect();
    report::render(format, log.findings.get::<LdsReport>(), &rows)
}

/// The end of `--describe-target`.
pub(super) fn intrinsic_table() -> String {
    let row =
        |name: &str, read: &str, written: &str| format!("  {name:<38}  {read:<34}  {written}\n");
    let places = |effects: &[MemoryEffect], counts: fn(&&MemoryEffect) -> bool| {
        let place = |effect: &MemoryEffect| match effect.operand {
            Some(operand) => format!("{} (operand {operand})", effect.space),
            None => effect.space.to_string(),
        };
        let places: Vec<_> = effects.iter().filter(counts).map(place).collect();
        if places.is_empty() { "-".into() } else { places.join(", ") }
    };
    let rows = memory_intrinsics().map(|(name, effects)| {
        row(&name, &places(effects, |it| it.reads), &places(effects, |it| it.writes))
    });
    let header = row("name", "reads", "writes");
    format!("Memory of llvm.amdgcn intrinsics\n{header}{}", rows.collect::<String>())
}

pub(super) fn timing(passes: &[&str], log: &Log, total: Duration) -> String {
    let line =
        |time: Duration, name: &str| format!("{:>12.3} ms  {name}\n", time.as_secs_f64() * 1e3);
    let times = log.times.iter().copied().chain(std::iter::repeat(Duration::ZERO));
    let lines: String = times.zip(passes).map(|(time, name)| line(time, name)).collect();
    format!(
        "Execution time report (passes are summed over threads)\n{lines}{}",
        line(total, "Total, with reading and writing")
    )
}
