//! `expand-atomics`: each atomic becomes what the chip can carry out.

mod arithmetic;
mod buffer;
mod build;
mod dispatch;
mod pattern;
mod plain;
mod question;
mod retry;
mod word;

use std::rc::Rc;

use pliron::{input_err, result::Result};
use wavefold_analysis::StaleDenials;
use wavefold_dialects::{ModuleInfo, OpcodeSet, amdgpu::BufferAtomic, prelude::*};
use wavefold_pass::{Facts, FunctionScope, ModuleScope, OptionInfo, Options, Pass, PassInfo};
use wavefold_rewrite::{CleanUp, PatternSet, apply_greedily};
use wavefold_target::AtomicStrategy;

use self::{
    buffer::ExpandBufferAtomic,
    pattern::{Exceptions, ExpandAtomic},
    question::Surroundings,
};
pub use self::{retry::retry_loop, word::masked_word};
use crate::{
    apertures::{Callers, denying_attribute},
    spaces,
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "expand-atomics",
    "Turns atomics that the chip lacks into retry loops, word-sized atomics, tests of the address space or plain accesses.",
    &[
        OptionInfo::new(
            "unknown",
            &["auto", "expand", "leave"],
            "What becomes of an atomic that a chip, a hint or a denormal mode given later could spare its expansion. With auto, it is left only for want of a chip.",
        ),
        OptionInfo::new(
            "saturating-sub",
            &["retry", "keep"],
            "What becomes of usub_sat in LDS on gfx10.3 and gfx11, which LLVM 22 keeps but cannot compile.",
        ),
    ],
    ExpandAtomics::create,
);

const OPCODES: OpcodeSet = Atomic::OPCODES.union(OpcodeSet::of(&[Opcode::BufferAtomic]));

struct ExpandAtomics {
    exceptions: Exceptions,
    stale: StaleDenials,
}

impl ExpandAtomics {
    fn create(options: &Options) -> Box<dyn Pass> {
        let exceptions = Exceptions {
            unknown_chip: options.get("unknown") != "expand",
            unknown_hints: options.get("unknown") == "leave",
            unselectable: options.get("saturating-sub") == "keep",
        };
        Box::new(Self { exceptions, stale: StaleDenials::default() })
    }
}

fn patterns(around: Surroundings, exceptions: Exceptions) -> PatternSet {
    let around = Rc::new(around);
    let buffers = ExpandBufferAtomic(around.clone());
    PatternSet::new().with(ExpandAtomic { exceptions, around }).with(buffers).required()
}

/// The patterns of `expand-atomics` for one function, for [`apply_greedily`].
///
/// They decline an atomic that cannot be done, which the pass reports as an error. Before gfx9 they
/// remove the `"amdgpu-no-*"` attribute that a test of the space outdates, from its callers too.
pub fn expansion_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    let exceptions = Exceptions { unknown_chip: true, unknown_hints: false, unselectable: false };
    patterns(Surroundings::of(ctx, function, module, facts, Callers::Unplanned), exceptions)
}

fn may_test_a_space(ctx: &Context, function: Function, module: &ModuleInfo, facts: &Facts) -> bool {
    let around = Surroundings::of(ctx, function, module, facts, Callers::Planned);
    let mut atomics =
        function.ops_among(ctx, Atomic::OPCODES).into_iter().filter_map(|op| Atomic::of(ctx, op));
    atomics.any(|atomic| dispatch::may_test_spaces(&facts.target, &around.question(ctx, atomic)))
}

impl Pass for ExpandAtomics {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        self.stale = StaleDenials::find(scope, denying_attribute, may_test_a_space)?;
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        self.stale.is_empty().then_some(OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let (function, module) = (scope.function, scope.module);
        let around = Surroundings::of(scope.ctx, function, module, scope.facts, Callers::Planned);
        let mut has_work = false;
        for op in function.ops_among(scope.ctx, OPCODES) {
            match needs_expansion(scope.ctx, &around, op) {
                Ok(is_needed) => has_work |= is_needed,
                Err(why) => {
                    let name = module.display_name(&function.identifier(scope.ctx));
                    return input_err!(
                        op.location(scope.ctx),
                        "{}: cannot carry out {}",
                        name,
                        why
                    );
                }
            }
        }
        let changed = has_work && {
            let patterns = patterns(around, self.exceptions).clean_up(CleanUp::Never);
            apply_greedily(scope.ctx, function.0, &patterns, scope.remarks).rewrites > 0
        };
        Ok(self.stale.remove(scope) | changed)
    }
}

/// Whether the chip lacks this atomic. The error says what it is, and why nothing can stand for it.
fn needs_expansion(
    ctx: &Context,
    around: &Surroundings,
    op: OpPtr,
) -> std::result::Result<bool, String> {
    let Some(atomic) = Atomic::of(ctx, op) else {
        let Some(reason) = buffer::why_impossible(ctx, around, op) else {
            return Ok(!buffer::is_native(ctx, around, around.target, op));
        };
        let (kind, ty) = (op.props::<BufferAtomic>(ctx).kind, op.result_type(ctx));
        return Err(format!("`{}` on {}: {reason}", kind.keyword(), ty.spelling(ctx)));
    };
    let question = around.question(ctx, atomic);
    let plan = around.target.plan_atomic(&question);
    if plan.strategy != AtomicStrategy::Unsupported || spaces::is_poison(ctx, atomic.pointer(ctx)) {
        return Ok(plan.strategy != AtomicStrategy::Native);
    }
    let kind = atomic.access(ctx).kind.map(|kind| format!(" {}", kind.keyword()));
    Err(format!(
        "`{}{}` on {} in the {} space: {}",
        atomic.opcode.keyword(),
        kind.unwrap_or_default(),
        atomic.value_type(ctx).spelling(ctx),
        question.space,
        plan.reason
    ))
}
