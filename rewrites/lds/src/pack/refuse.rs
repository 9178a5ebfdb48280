//! What cannot be given an address, and the errors that say why.

use std::cmp::Reverse;
use std::fmt::Write;

use pliron::{
    input_err, input_error,
    result::{Error, Result},
};
use wavefold_analysis::is_used_list;
use wavefold_dialects::{Global, ModuleInfo, SymbolId, SymbolKind, prelude::*};
use wavefold_pass::ModuleScope;
use wavefold_rewrite::nested_ops;

use super::explain::{NAME, Paths};
use crate::options::{PackOptions, Strategy};
use crate::plan::{NAMED_BARRIERS, Plan, PlanError};
use crate::report::reason;
use crate::survey::{Status, Survey};
use crate::symbols::{FRAME_PREFIX, LDS};

/// How many variables an error lists before it sums up the rest.
const LISTED_VARIABLES: usize = 20;

/// Refuses initializers that hardware or a loader cannot honor.
///
/// LLVM's strategies leave those to `llc`, as `opt` does, and only note them.
pub(super) fn impossible_variables(
    scope: &mut ModuleScope,
    survey: &Survey,
    options: PackOptions,
) -> Result<()> {
    let mut objections = Vec::new();
    for (variable, &kernels) in survey.variables.iter().zip(&survey.reached_by) {
        if variable.status == Status::Initialized && kernels > 0 {
            let name = &scope.module[variable.id].name;
            let message = format!(
                "LDS variable @{name} has an initializer, but hardware does not initialize LDS; \
                 make it `poison` and store the value in the kernel"
            );
            objections.push((variable.global.0.location(scope.ctx), message));
        }
    }
    for holder in holders(scope.module, survey) {
        let Global(op) = Global(scope.module.load(scope.ctx, holder)?);
        let (location, symbol) = (op.location(scope.ctx), &scope.module[holder]);
        let mut named =
            symbol.references.addresses.iter().filter(|it| survey.names.contains_key(it));
        if let Some(&alias) = named.find(|&&it| scope.module[it].kind == SymbolKind::Alias) {
            let (holder, alias) = (&symbol.name, &scope.module[alias].name);
            return input_err!(
                location,
                "the initializer of @{} names @{}, an alias of LDS; name the variable itself",
                holder,
                alias
            );
        }
        if casts_lds_away(scope.ctx, op) {
            let message = format!(
                "the initializer of @{} casts the address of an LDS variable to another address \
                 space, where it is unknown until a kernel runs; hold a `ptr addrspace(3)` instead",
                symbol.name
            );
            objections.push((location, message));
        }
    }
    for (location, message) in objections {
        if options.strategy == Strategy::Fixed {
            return input_err!(location, "{}", message);
        }
        scope.remarks.note(location, NAME, message);
    }
    Ok(())
}

/// The globals whose initializers name an LDS variable.
fn holders(module: &ModuleInfo, survey: &Survey) -> Vec<SymbolId> {
    let globals =
        module.symbols().filter(|(_, it)| it.kind == SymbolKind::Variable && !is_used_list(it));
    globals
        .map(|(id, _)| id)
        .filter(|id| !survey.outline.reach.variables(id.index()).is_empty())
        .collect()
}

fn casts_lds_away(ctx: &Context, global: OpPtr) -> bool {
    nested_ops(ctx, global).into_iter().any(|op| {
        op.opcode(ctx) == Opcode::AddrSpaceCast && {
            let source = op.operand(ctx, 0);
            source.get_type(ctx).address_space(ctx) == Some(LDS)
                && matches!(source.definition(ctx), Some((Opcode::AddressOf | Opcode::Gep, _)))
        }
    })
}

pub(super) fn plan_error(
    module: &ModuleInfo,
    survey: &Survey,
    options: PackOptions,
    error: PlanError,
) -> Error {
    let kernel_name = |kernel: usize| &module[survey.entries[kernel].id].name;
    let variable_name = |variable: usize| &module[survey.variables[variable].id].name;
    let (kernel, message) = match error {
        PlanError::OverLimit { kernel, total, variables } => {
            (kernel, over_limit(module, survey, options, kernel, total, variables))
        }
        PlanError::Ambiguous { variable, kernels: [first, second] } => {
            let message = format!(
                "the `kernel` strategy cannot place LDS variable @{}: the helpers of both @{} and \
                 @{} use it; choose another strategy",
                variable_name(variable),
                kernel_name(first),
                kernel_name(second),
            );
            (second, message)
        }
        PlanError::OutOfBarriers { variable, kernel } => {
            let message = format!(
                "kernel @{} has no number left for named barrier @{}: a workgroup has {NAMED_BARRIERS}",
                kernel_name(kernel),
                variable_name(variable),
            );
            (kernel, message)
        }
    };
    input_error!(survey.entries[kernel].location.clone(), "{}", message)
}

fn over_limit(
    module: &ModuleInfo,
    survey: &Survey,
    options: PackOptions,
    index: usize,
    total: u128,
    mut variables: Vec<usize>,
) -> String {
    let (kernel, name) = (&survey.problem.kernels[index], &module[survey.entries[index].id].name);
    let size_of = |variable: usize| survey.variables[variable].extent.size;
    let sum =
        |variables: &[usize]| variables.iter().map(|&it| u128::from(size_of(it))).sum::<u128>();
    let mut message = format!(
        "kernel @{name} needs {total} bytes of LDS, but the limit on {} is {}",
        kernel.target.name(),
        kernel.limit
    );
    let mut line = |bytes: u128, text: &str| {
        if bytes > 0 {
            write!(message, "\n{bytes:>10}  {text}").expect("a string takes any text");
        }
    };
    variables.sort_by_key(|&variable| Reverse(size_of(variable)));
    let (listed, rest) = variables.split_at(variables.len().min(LISTED_VARIABLES));
    let paths = Paths::of(module, survey, &survey.entries[index..=index]).remove(0);
    for &variable in listed {
        let (name, path) = (&module[survey.variables[variable].id].name, paths.to(variable));
        line(size_of(variable).into(), &format!("@{name}: {}", reason(path.as_ref())));
    }
    line(sum(rest), &format!("{} smaller variables", rest.len()));
    line(kernel.reserved.into(), "laid out earlier");
    let padding = total - sum(&variables) - u128::from(kernel.reserved);
    let cause =
        if options.tables { "" } else { ", since no table is allowed and addresses are fixed" };
    line(padding, &format!("padding{cause}"));
    message
}

/// Refuses to put new variables where an earlier lowering put dynamic LDS.
pub(super) fn grown_sealed_frames(module: &ModuleInfo, survey: &Survey, plan: &Plan) -> Result<()> {
    for ((entry, kernel), frame) in
        survey.entries.iter().zip(&survey.problem.kernels).zip(&plan.frames)
    {
        let is_moved = frame.size() > kernel.reserved;
        if let Some(used) = kernel.uses.first().filter(|_| entry.is_sealed && is_moved) {
            return input_err!(
                entry.location.clone(),
                "kernel @{} has no room for @{}: its LDS is laid out already, with dynamic LDS \
                 after {} bytes; lower the module once, after linking",
                module[entry.id].name,
                module[survey.variables[used.variable].id].name,
                kernel.reserved
            );
        }
    }
    Ok(())
}

/// Refuses a kernel that reaches the frames of two kernels, as it can after a link.
pub(super) fn overlapping_frames(module: &ModuleInfo, survey: &Survey) -> Result<()> {
    for entry in &survey.entries {
        let frame = |&index: &usize| {
            let (variable, name) =
                (&survey.variables[index], &survey.problem.variables[index].name);
            let Status::Placed(start) = variable.status else { return None };
            name.starts_with(FRAME_PREFIX).then_some((
                u64::from(start),
                variable.extent.size,
                variable.id,
            ))
        };
        let mut frames: Vec<_> = entry.reached.iter().filter_map(frame).collect();
        frames.sort_unstable();
        if let Some(pair) = frames.windows(2).find(|pair| pair[1].0 - pair[0].0 < pair[0].1) {
            return input_err!(
                entry.location.clone(),
                "kernel @{} reaches @{} and @{}, which overlap; lower the module once, after linking",
                module[entry.id].name,
                module[pair[0].2].name,
                module[pair[1].2].name
            );
        }
    }
    Ok(())
}
