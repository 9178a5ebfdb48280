//! `stamp-target`: functions record the chip and wave size that they were lowered for.
//!
//! A scan for 64 lanes is wrong in a wave of 32, and `llc` cannot tell. So what only the command
//! line said goes into the output, as it does with `opt`.

use pliron::result::Result;
use wavefold_pass::{FunctionScope, ModuleScope, Pass, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "stamp-target",
    "Records the chip, features and wave size of the command line on functions that do not state their own.",
    &[],
    |_| Box::new(Stamp),
);

struct Stamp;

/// What a feature decides: its name without the sign, and one name for both wave sizes.
fn topic(feature: &str) -> &str {
    let name = feature.trim_start_matches(['+', '-']);
    if name.starts_with("wavefrontsize") { "wavefrontsize" } else { name }
}

impl Pass for Stamp {
    /// LDS addresses are valid only with AMDGPU's layout, which LLVM would not assume.
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        let has_lds = scope.module.symbols().any(|(_, symbol)| symbol.is_lds_variable());
        let header = &mut scope.module.header;
        if has_lds && header.triple.is_empty() && header.data_layout.is_none() {
            header.data_layout = Some(header.effective_data_layout().into());
        }
        Ok(())
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let FunctionScope { ctx, function, facts, settings, .. } = scope;
        if facts.stock {
            return Ok(false);
        }
        if !facts.target.is_generic() && function.attribute(ctx, "target-cpu").is_none() {
            function.set_attribute(ctx, "target-cpu", facts.target.name());
        }

        let resolved = facts.target.llc_features();
        let said =
            |feature: &&str| settings.wave_size.is_some() || topic(feature) != "wavefrontsize";
        let mut given = resolved
            .split(',')
            .filter(said)
            .chain(settings.features.split(','))
            .filter(|feature| !feature.is_empty())
            .peekable();
        if given.peek().is_some() {
            let own = function.attribute(ctx, "target-features").unwrap_or_default();
            let mut features: Vec<_> =
                own.split(',').filter(|feature| !feature.is_empty()).collect();
            let mut decided: Vec<_> = features.iter().map(|feature| topic(feature)).collect();
            for feature in given {
                // Switching one wave size off does not choose the other.
                if !decided.contains(&topic(feature)) && !feature.starts_with("-wavefrontsize") {
                    decided.push(topic(feature));
                    features.push(feature);
                }
            }
            function.set_attribute(ctx, "target-features", &features.join(","));
        }
        // No op changed.
        Ok(false)
    }
}
