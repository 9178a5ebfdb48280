//! Entry points and their execution modes.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, ExecutionMode, ExecutionModel, Op, Word};
use wavefold_dialects::{
    Md, Metadata, Symbol,
    prelude::{OpExt, TypeExt, TypeKind},
};
use wavefold_spirv_dialect::{Routine, Version};

use crate::{
    registry::Registry,
    words::{Section, string},
};

/// The name that other modules and the host know a symbol by.
pub(crate) fn link_name(symbol: &Symbol) -> String {
    symbol.name.as_text().map_or_else(|| format!("__unnamed_{}", symbol.name), String::from)
}

/// A kernel's metadata, with the mode that it gives and that mode's number of operands.
const MODES: [(&str, ExecutionMode, usize); 3] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize, 3),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint, 3),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, 1),
];

#[derive(Default)]
pub(crate) struct EntryPoints {
    /// The modes that `!spirv.ExecutionMode` gives each kernel.
    listed_modes: FxHashMap<String, Vec<(ExecutionMode, Vec<Word>)>>,
    /// The operands of each `OpEntryPoint`, but for the built-ins.
    kernels: Vec<Vec<Word>>,
    modes: Section,
}

impl EntryPoints {
    pub fn new(metadata: &Metadata) -> Result<Self, String> {
        let mut this = Self::default();
        let lists = metadata.named().iter().filter(|(name, _)| &**name == "spirv.ExecutionMode");
        for node in lists.flat_map(|(_, nodes)| nodes) {
            let (kernel, mode, operands) = listed_mode(&metadata.resolve(node))?;
            this.listed_modes.entry(kernel).or_default().push((mode, operands));
        }
        Ok(this)
    }

    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }

    pub fn add(
        &mut self,
        registry: &mut Registry,
        id: Word,
        kernel: &Routine,
    ) -> Result<(), String> {
        let Routine { symbol, function: kernel, .. } = kernel;
        let (ctx, platform) = (registry.ctx, registry.platform);
        let (result, ..) = kernel.function_type(ctx).function_parts(ctx).expect("a function");
        if result.kind(ctx) != TypeKind::Void {
            return Err("a kernel cannot return a value".into());
        }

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
                registry.requirements.capability(Capability::SubgroupDispatch)?;
            }
            self.modes.push(Op::ExecutionMode, &[&[id, mode as Word], &operands])?;
        }

        let mut operands =
            [vec![ExecutionModel::Kernel as Word, id], string(&link_name(symbol))].concat();
        if platform.options.asks_for(Version::V1_4) {
            operands.extend(variables_reached(registry, symbol));
        }
        self.kernels.push(operands);
        Ok(())
    }

    /// Each interface lists all built-ins, since it may list inputs that it does not use.
    pub fn write(mut self, registry: &Registry, out: &mut Section) -> Result<(), String> {
        let built_ins: Vec<_> = registry.built_ins.iter().map(|(_, id)| *id).collect();
        self.kernels.iter().try_for_each(|it| out.push(Op::EntryPoint, &[it, &built_ins]))?;
        out.0.append(&mut self.modes.0);
        Ok(())
    }
}

fn variables_reached(registry: &Registry, kernel: &Symbol) -> Vec<Word> {
    let module = registry.platform.module;
    let (mut waiting, mut seen, mut found) = (vec![kernel], FxHashSet::default(), Vec::new());
    while let Some(symbol) = waiting.pop() {
        found.extend(registry.variables.get(&symbol.identifier).map(|(id, _)| *id));
        let named = symbol.references.calls.iter().chain(&symbol.references.addresses);
        waiting.extend(named.filter(|id| seen.insert(**id)).map(|id| &module[*id]));
    }
    found
}

/// One node of `!spirv.ExecutionMode`: a kernel as `@name`, a mode and its operands.
fn listed_mode(node: &Md) -> Result<(String, ExecutionMode, Vec<Word>), String> {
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
        _ => Err(format!("execution mode {number} of {kernel} is not supported")),
    }
}
