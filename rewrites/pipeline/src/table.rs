//! The passes that a pipeline can name.

use std::fmt::Write;

use wavefold_pass::PassInfo;

use crate::{convert, declare, raise, stamp};

pub(crate) const DEFAULT: [&str; 11] = [
    "raise",
    "infer-address-spaces",
    "raise-retry-loops",
    "accumulate-atomics",
    "aggregate-atomics",
    "pack-lds",
    "lower-lds",
    "expand-atomics",
    "simplify-shuffles",
    "lower-wave",
    "convert-to-llvm",
];

/// Passes by name.
#[derive(Clone, Debug)]
pub struct PassTable {
    passes: Vec<PassInfo>,
}

impl Default for PassTable {
    /// Wavefold's own passes.
    fn default() -> Self {
        let families = [
            &[declare::PASS, raise::PASS][..],
            wavefold_atomics::PASSES,
            wavefold_lds::PASSES,
            wavefold_memory::PASSES,
            wavefold_wave::PASSES,
            &[convert::PASS, stamp::PASS],
            wavefold_canonical::PASSES,
            wavefold_analysis::PASSES,
        ];
        Self { passes: families.concat() }
    }
}

impl PassTable {
    /// Adds a pass, in place of any with its name.
    #[must_use]
    pub fn with(mut self, pass: PassInfo) -> Self {
        self.passes.retain(|present| present.name != pass.name);
        self.passes.push(pass);
        self
    }

    /// Every pass.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    pub(crate) fn find(&self, name: &str) -> Option<&PassInfo> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    /// Every pass and option, as a Markdown list.
    pub fn describe(&self) -> String {
        let mut text = format!("- `default`: the main job, `{}`.\n", DEFAULT.join(","));
        for pass in &self.passes {
            let _ = writeln!(text, "- `{}`: {}", pass.name, pass.help);
            for option in pass.options {
                let _ = writeln!(
                    text,
                    "  - `{}={}`: {}",
                    option.name,
                    option.values.join("|"),
                    option.help
                );
            }
        }
        text + "\nThe first value of an option is its default.\n"
    }
}
