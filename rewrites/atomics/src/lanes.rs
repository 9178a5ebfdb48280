//! Whether the lanes of a wave meet at an atomic, and can work together there.

use std::rc::Rc;

use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{Match, require};

use crate::{
    Options, Subject,
    flow::{Agreement, Flow},
    one_lane::OneLane,
};

pub(crate) struct Lanes<'a> {
    uniformity: Rc<Agreement<'a>>,
    pub one_lane: OneLane<'a>,
    has_tokens: bool,
}

impl<'a> Lanes<'a> {
    pub fn new(ctx: &Context, subject: &'a Subject<'a>, flow: &Flow) -> Self {
        let uniformity = Rc::new(Agreement::new(ctx, subject, flow));
        let ops = subject.function.ops_among(ctx, OpcodeSet::of(&[Opcode::Id, Opcode::Call]));
        Self {
            one_lane: OneLane::new(ctx, subject, &ops, uniformity.clone()),
            uniformity,
            // Only a call makes a convergence token.
            has_tokens: ops.iter().any(|op| op.result_type(ctx).kind(ctx) == TypeKind::Token),
        }
    }

    /// Whether these values are the same in all lanes that execute `op` together.
    pub fn agree_on(&self, ctx: &Context, values: &[Value], op: OpPtr) -> bool {
        values.iter().all(|value| self.uniformity.is_uniform_at(ctx, *value, op))
    }

    /// Declines where no wave operation may be added.
    pub fn check_wave_ops(&self, options: Options) -> Match<()> {
        require!(
            !options.lacks_wave_ops,
            "SPIR-V has no wave operations before version 1.3",
            "allow a later `--spirv-version`"
        );
        require!(
            !self.has_tokens,
            "the function uses convergence tokens, which new wave operations would lack",
            "move the atomic into a function without tokens"
        );
        Ok(())
    }
}
