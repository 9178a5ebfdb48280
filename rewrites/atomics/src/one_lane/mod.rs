//! The blocks that at most one lane of a wave runs at a time, where combining gains nothing.
//!
//! An atomic that stays is always right, so a wrong answer here costs only speed. That allows two
//! assumptions: scaled ids add up to a flat id, and a kernel has no dimension that it never reads.

mod guards;

use std::rc::Rc;

use wavefold_analysis::CycleId;
use wavefold_dialects::{
    interfaces::{Control, control_of},
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_rewrite::{Match, Miss, require};

use self::guards::{Axes, Guards, axis_of};
use crate::{
    Subject,
    flow::{Agreement, Flow},
};

/// The largest subgroup that SPIR-V's ballots can describe.
const LARGEST_SUBGROUP: u32 = 128;

/// The ids that are fixed in a block.
#[derive(Clone, Copy, Default)]
struct Fixed {
    axes: Axes,
    /// The cycle around the last test. Lanes that pass it in different rounds meet after the cycle.
    within: Option<CycleId>,
}

pub(crate) struct OneLane<'a> {
    subject: &'a Subject<'a>,
    uniformity: Rc<Agreement<'a>>,
    fixed: Vec<Fixed>,
    wave_size: u32,
    /// The axes along which a workgroup of unknown size is taken to extend.
    used: Axes,
}

impl<'a> OneLane<'a> {
    pub fn new(
        ctx: &Context,
        subject: &'a Subject<'a>,
        ops: &[OpPtr],
        uniformity: Rc<Agreement<'a>>,
    ) -> Self {
        let wave_size = subject.wave_size().unwrap_or(LARGEST_SUBGROUP);
        let guards = Guards::new(ctx, &uniformity, &subject.integers, wave_size);
        let (fixed, used) = (fixed_ids(&uniformity.flow, &guards), used_axes(ctx, subject, ops));
        Self { subject, uniformity, fixed, wave_size, used }
    }

    /// The ids that the branches before an op fix, and the `if`s of a dialect around it.
    fn fixed_at(&self, ctx: &Context, mut op: OpPtr) -> Axes {
        let guards = Guards::new(ctx, &self.uniformity, &self.subject.integers, self.wave_size);
        let mut axes = Axes::empty();
        loop {
            if let Some(block) = self.uniformity.flow.cfg.number(op.block(ctx)) {
                return axes | self.fixed[block].axes;
            }
            let region = op.block(ctx).deref(ctx).get_parent_region();
            let Some(around) = op.deref(ctx).get_parent_op(ctx) else { return axes };
            if let Some(Control::If { condition }) = control_of(ctx, around) {
                axes |=
                    guards.on_outcome(condition, region == Some(around.deref(ctx).get_region(0)));
            }
            op = around;
        }
    }

    /// Declines an op that only one lane reaches.
    pub fn check_several(&self, ctx: &Context, op: OpPtr) -> Match<()> {
        let Facts { group_size, max_group_size, .. } = *self.subject.facts;
        require!(max_group_size != 1, "only one lane reaches it: the workgroup has one work-item");
        let axes = self.fixed_at(ctx, op);
        let is_alone = group_size.map_or(axes.is_all(), |size| self.singles_out(axes, size));
        require!(!is_alone, "only one lane reaches it: it is behind an elect or a test of the id");
        if group_size.is_none() && axes.contains(self.used) {
            return Err(Miss::new(
                "only one lane reaches it: it is behind a test of each id that the kernel reads",
            )
            .with_help(
                "if the workgroup has more dimensions, state them in `reqd_work_group_size`",
            ));
        }
        Ok(())
    }

    /// A wave holds consecutive work-items, so only the axes that it can wrap around matter.
    fn singles_out(&self, axes: Axes, size: [u32; 3]) -> bool {
        let mut told_apart = 1u32;
        for (axis, length) in Axes::all().iter().zip(size) {
            if told_apart < self.wave_size && length > 1 && !axes.contains(axis) {
                return false;
            }
            told_apart = told_apart.saturating_mul(length);
        }
        true
    }
}

fn fixed_ids(Flow { cfg, cycles, .. }: &Flow, guards: &Guards) -> Vec<Fixed> {
    let dominators = &cfg.dominators;
    let mut fixed = vec![Fixed::default(); cfg.blocks.len()];
    for &block in dominators.reverse_postorder() {
        let Some(parent) = dominators.parent(block) else { continue };
        let mut here = fixed[parent];
        while let Some(left) = here.within.filter(|cycle| !cycles.contains(*cycle, block)) {
            here = dominators
                .parent(cycles.header(left))
                .map_or_else(Fixed::default, |before| fixed[before]);
        }
        let within = cycles.innermost(parent);
        let entries =
            cfg.predecessors[block].iter().filter(|from| !dominators.dominates(block, **from));
        if entries.eq([&parent]) && within.is_none_or(|cycle| cycles.contains(cycle, block)) {
            let tested = guards.on_edge(cfg.blocks[parent], cfg.blocks[block]);
            if !here.axes.contains(tested) {
                here = Fixed { axes: here.axes | tested, within };
            }
        }
        fixed[block] = here;
    }
    fixed
}

fn used_axes(ctx: &Context, subject: &Subject, ops: &[OpPtr]) -> Axes {
    if !subject.facts.is_launched() {
        return Axes::all();
    }
    let unless_denied = |key, axis| if subject.has_attribute(key) { Axes::empty() } else { axis };
    let in_callees = unless_denied("amdgpu-no-workitem-id-y", Axes::Y)
        | unless_denied("amdgpu-no-workitem-id-z", Axes::Z);
    // In OpenCL, a function that is only declared is a built-in.
    let is_opencl = subject.facts.spirv
        || subject.module.metadata.named().iter().any(|list| &*list.0 == "opencl.ocl.version");
    let may_read_ids = |call: Call| match call.callee(ctx) {
        Callee::Direct(callee) => {
            !is_opencl || subject.module.symbol(&callee).is_none_or(|it| it.is_definition)
        }
        callee => matches!(callee, Callee::Indirect(_)),
    };
    let read_by = |op: &OpPtr| match axis_of(ctx, *op) {
        Some(axis) => axis,
        None if Call::of(ctx, *op)
            .is_some_and(|call| call.intrinsic(ctx).is_none() && may_read_ids(call)) =>
        {
            in_callees
        }
        None => Axes::empty(),
    };
    ops.iter().map(read_by).fold(Axes::X, Axes::union)
}
