//! What a kernel can ask about its launch.

use wavefold_target::Target;

use super::emitter::Emitter;
use crate::fault::FaultKind;

pub(crate) struct Environment {
    pub target: Target,
    pub implicit_arguments: u64,
    pub static_lds: u64,
    pub kernel_id: Option<u64>,
    /// The inputs that the kernel's `amdgpu-no-*` attributes give up, without that prefix.
    pub renounced: Vec<String>,
}

impl Environment {
    /// `llc` trusts these attributes, and the kernel then reads garbage.
    pub fn require_input(&self, emitter: &mut Emitter, input: &str) {
        // A kernel gets its ids along x whatever it says, and clang's kernels do give them up.
        if !input.ends_with("-id-x") && self.renounced.iter().any(|renounced| renounced == input) {
            let what = format!(
                "the kernel needs an input that its attribute \"amdgpu-no-{input}\" gives up"
            );
            emitter.fault(FaultKind::UndefinedBehavior(what));
        }
    }
}
