//! Entry points and their execution modes.

use pliron_spirv::spirv::{Capability, ExecutionMode, ExecutionModel, Op, Word};
use rustc_hash::FxHashSet;
use wavefold_dialects::{
    Md, Symbol,
    prelude::{Function, OpExt, TypeExt, TypeKind},
};
use wavefold_rewrite::{Match, require};

use super::{Writer, symbols::link_name, words::string};
use crate::Version;

/// A kernel's metadata, with the mode that it gives and that mode's number of operands.
const MODES: [(&str, ExecutionMode, usize); 3] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize, 3),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint, 3),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, 1),
];

pub(super) struct EntryPoint {
    id: Word,
    name: String,
    variables: Vec<Word>,
}

impl Writer<'_> {
    pub fn write_entry_point(&mut self, id: Word, symbol: &Symbol, kernel: Function) -> Match<()> {
        let (ctx, platform) = (self.registry.ctx, self.registry.platform);
        let (result, ..) = kernel.function_type(ctx).function_parts(ctx).expect("a function");
        require!(result.kind(ctx) == TypeKind::Void, "a kernel cannot return a value");

        let metadata = &platform.module.metadata;
        let mut modes = self.listed_modes.remove(&format!("@{}", symbol.name)).unwrap_or_default();
        for (kind, mode, length) in MODES {
            let Some(node) = kernel.0.metadata(ctx, kind) else { continue };
            let numbers = metadata.integers(&node).filter(|it| (1..=length).contains(&it.len()));
            let numbers = numbers.ok_or_else(|| format!("`!{kind}` takes {length} integers"))?;
            let numbers = numbers.into_iter().map(|number| number as Word).chain([1, 1]);
            modes.push((mode, numbers.take(length).collect()));
        }
        // LLVM fuses a multiply and an add only where flags say so. OpenCL does unless told not to.
        if !metadata.named().iter().any(|(name, _)| &**name == "opencl.enable.FP_CONTRACT") {
            modes.push((ExecutionMode::ContractionOff, Vec::new()));
        }
        modes.sort_by_key(|(mode, _)| *mode);
        modes.dedup_by_key(|(mode, _)| *mode);
        for (mode, operands) in modes {
            if matches!(mode, ExecutionMode::SubgroupSize | ExecutionMode::SubgroupsPerWorkgroup) {
                self.registry.requirements.capability(Capability::SubgroupDispatch)?;
            }
            self.modes.push(Op::ExecutionMode, &[&[id, mode as Word], &operands])?;
        }

        let lists_variables = platform.options.asks_for(Version::V1_4);
        let variables = if lists_variables { self.variables_reached(symbol) } else { Vec::new() };
        self.entry_points.push(EntryPoint { id, name: link_name(symbol), variables });
        Ok(())
    }

    fn variables_reached(&self, kernel: &Symbol) -> Vec<Word> {
        let module = self.registry.platform.module;
        let (mut waiting, mut seen, mut found) = (vec![kernel], FxHashSet::default(), Vec::new());
        while let Some(symbol) = waiting.pop() {
            found.extend(self.registry.variables.get(&symbol.identifier).map(|(id, _)| *id));
            let named = symbol.references.calls.iter().chain(&symbol.references.addresses);
            waiting.extend(named.filter(|id| seen.insert(**id)).map(|id| &module[*id]));
        }
        found
    }
}

impl EntryPoint {
    /// The operands of its `OpEntryPoint`. An interface may list inputs that it does not use.
    pub fn operands(&self, built_ins: &[Word]) -> Vec<Word> {
        let head = [ExecutionModel::Kernel as Word, self.id];
        [&head[..], &string(&self.name), built_ins, &self.variables].concat()
    }
}

/// One node of `!spirv.ExecutionMode`: a kernel as `@name`, a mode and its operands.
pub(super) fn listed_mode(node: &Md) -> Match<(String, ExecutionMode, Vec<Word>)> {
    use ExecutionMode::*;
    const MALFORMED: &str = "`!spirv.ExecutionMode` lists a kernel, a mode and its integers";
    let [Md::Other(kernel), mode, operands @ ..] = node.operands() else {
        return Err(MALFORMED.into());
    };
    let kernel = kernel.find('@').map(|start| kernel[start..].to_string()).ok_or(MALFORMED)?;
    let word = |operand: &Md| operand.as_int().map(|number| number as Word).ok_or(MALFORMED);
    let (number, operands) =
        (word(mode)?, operands.iter().map(word).collect::<Result<Vec<_>, _>>()?);
    match (ExecutionMode::from_u32(number), operands.len()) {
        (Some(mode @ (LocalSize | LocalSizeHint)), 3)
        | (Some(mode @ (VecTypeHint | SubgroupSize | SubgroupsPerWorkgroup)), 1)
        | (Some(mode @ ContractionOff), 0) => Ok((kernel, mode, operands)),
        _ => Err(format!("execution mode {number} of {kernel} is not supported").into()),
    }
}
