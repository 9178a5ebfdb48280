//! `stamp-target`: functions record the chip and wave size that they were lowered for.
//!
//! A scan for 64 lanes is wrong in a wave of 32, and `llc` cannot tell. So what only the settings
//! said goes into the output, and so does the chip's default wave size.

use pliron::result::Result;
use wavefold_dialects::{OpcodeSet, SymbolId};
use wavefold_pass::{FunctionScope, ModuleScope, OptionInfo, Pass, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "stamp-target",
    "Records the chip, features and wave size on functions that do not state their own, and the data layout on the module.",
    &[OptionInfo::new(
        "wave-size",
        &["always", "given", "wave-ops"],
        "Where the chip's default wave size is recorded: everywhere, nowhere, or in functions with `gpu` or `amdgpu` ops.",
    )],
    |options| Box::new(Stamp { wave_size: options.get("wave-size") }),
);

struct Stamp {
    wave_size: &'static str,
}

/// What a feature decides: its name without the sign, and one name for both wave sizes.
fn topic(feature: &str) -> &str {
    let name = feature.trim_start_matches(['+', '-']);
    if name.starts_with("wavefrontsize") { "wavefrontsize" } else { name }
}

impl Pass for Stamp {
    /// LDS addresses are valid only with AMDGPU's layout, which `llvm-as` and clang do not assume.
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        let module = &mut *scope.module;
        let has_lds =
            (0..module.symbol_count()).any(|id| module[SymbolId::new(id)].is_lds_variable());
        let layout = module.header.effective_data_layout();
        if has_lds && !layout.is_empty() {
            module.header.data_layout = Some(layout.into());
        }
        Ok(())
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let FunctionScope { ctx, function, facts, settings, .. } = scope;
        if facts.spirv {
            return Ok(false);
        }
        // LLVM has dropped two names for gfx942.
        let chip = function.attribute(ctx, "target-cpu");
        if !facts.target.is_generic() && matches!(chip.as_deref(), None | Some("gfx940" | "gfx941"))
        {
            function.set_attribute(ctx, "target-cpu", facts.target.name());
        }

        let (resolved, own) =
            (facts.target.llc_features(), function.attribute(ctx, "target-features"));
        let has_wave_ops =
            || function.opcodes(ctx).intersects(OpcodeSet::GPU.union(OpcodeSet::LANE_MOVES));
        let states_size = self.wave_size == "always"
            || self.wave_size == "wave-ops" && has_wave_ops()
            || settings.wave_size.is_some()
            || settings.features.contains("+wavefrontsize");
        let resolved = resolved.split(',').filter(|it| states_size || topic(it) != "wavefrontsize");
        let given = settings.features.split(',').filter(|it| topic(it) != "wavefrontsize");
        let mut features: Vec<_> =
            own.as_deref().unwrap_or_default().split(',').filter(|it| !it.is_empty()).collect();
        let stated = features.len();
        // Of two settings of one feature the later wins, and the function's own wins over both.
        for feature in resolved.chain(given.rev()).filter(|feature| !feature.is_empty()) {
            // Switching one wave size off does not choose the other.
            let decides =
                |it: &&str| topic(it) == topic(feature) && !it.starts_with("-wavefrontsize");
            if !features.iter().any(decides) {
                features.push(feature);
            }
        }
        if features.len() > stated {
            function.set_attribute(ctx, "target-features", &features.join(","));
        }
        // No op changed.
        Ok(false)
    }
}
