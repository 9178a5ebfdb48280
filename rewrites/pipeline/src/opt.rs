//! The names that `opt` has for our passes.

use wavefold_rewrite::PassSpec;

/// The flags of `opt` that configure the passes it names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OptFlags {
    /// `--amdgpu-lower-module-lds-strategy`.
    pub lds_strategy: String,
    /// `--amdgpu-super-align-lds-globals`.
    pub super_align: bool,
    /// Whether `--hide-from-llc` was asked for, since `opt` itself hides nothing.
    pub hide_from_llc: bool,
}

impl Default for OptFlags {
    fn default() -> Self {
        Self { lds_strategy: "hybrid".into(), super_align: true, hide_from_llc: false }
    }
}

impl OptFlags {
    /// Our passes for one of `opt`'s. Any other pass stands for itself.
    pub(crate) fn translate(&self, mut spec: PassSpec) -> Vec<PassSpec> {
        let has = |key| spec.options.iter().any(|option| option.0 == key);
        let name = match spec.name.as_str() {
            "amdgpu-lower-module-lds" => {
                let mut pack = PassSpec::new("pack-lds").with("strategy", &self.lds_strategy);
                pack = pack.with("super-align", &self.super_align.to_string());
                pack.options.extend(spec.options);
                return vec![pack, PassSpec::new("lower-lds")];
            }
            "amdgpu-atomic-optimizer" if spec.options == [("strategy".into(), "none".into())] => {
                return Vec::new();
            }
            "amdgpu-atomic-optimizer" => {
                let mut lower = PassSpec::new("lower-wave").with("strategy", "iterative");
                lower.options.extend(spec.options);
                let hide = self.hide_from_llc.to_string();
                return vec![
                    PassSpec::new("aggregate-atomics")
                        .with("hide-from-llc", &hide)
                        .with("buffers-in-bounds", "true"),
                    lower,
                ];
            }
            // The reader has verified, and no pass here needs an analysis announced.
            "verify" | "require" => return Vec::new(),
            "print" if has("uniformity") => return vec![PassSpec::new("print-uniformity")],
            "atomic-expand" => {
                let expand = PassSpec::new("expand-atomics").with("unknown", "expand");
                let mut expand = expand.with("saturating-sub", "keep");
                expand.options.extend(spec.options);
                return vec![expand];
            }
            "amdgpu-lower-kernel-arguments" => "lower-kernel-arguments",
            _ => return vec![spec],
        };
        spec.name = name.into();
        vec![spec]
    }
}
