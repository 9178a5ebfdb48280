//! The blocks that at most one lane of a wave runs at a time, where combining gains nothing.
//!
//! An atomic that stays is always right, so a wrong answer here costs only speed. That allows two
//! assumptions: scaled ids add up to a flat id, and a kernel has no dimension that it never reads.

mod guards;

use wavefold_analysis::{CycleId, Uniformity};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_rewrite::{Match, Miss, require};

use self::guards::{Axes, Guards, axis_of};
use crate::Subject;

/// The largest subgroup that SPIR-V's ballots can describe.
const LARGEST_SUBGROUP: u32 = 128;

/// The ids that are fixed in a block.
#[derive(Clone, Copy, Default)]
struct Fixed {
    axes: Axes,
    /// The cycle around the last test. Lanes that pass it in different rounds meet after the cycle.
    within: Option<CycleId>,
}

pub(crate) struct OneLane {
    cfg: Cfg,
    fixed: Vec<Fixed>,
    wave_size: u32,
    workgroup_size: Option<[u32; 3]>,
    /// The axes along which a workgroup of unknown size is taken to extend.
    used: Axes,
    is_whole_workgroup: bool,
}

impl OneLane {
    pub fn new(
        ctx: &Context,
        subject: &Subject,
        ops: &[OpPtr],
        cfg: Cfg,
        uniformity: &Uniformity,
    ) -> Self {
        let wave_size = subject.wave_size().unwrap_or(LARGEST_SUBGROUP);
        let workgroup_size = subject.facts.group_size;
        Self {
            fixed: fixed_ids(&cfg, &Guards::new(ctx, uniformity, wave_size), uniformity),
            cfg,
            wave_size,
            workgroup_size,
            used: used_axes(ctx, subject, ops),
            is_whole_workgroup: subject.facts.max_group_size == 1 || workgroup_size == Some([1; 3]),
        }
    }

    /// Declines an op that only one lane reaches.
    pub fn check_several(&self, ctx: &Context, op: OpPtr) -> Match<()> {
        require!(
            !self.is_whole_workgroup,
            "only one lane reaches it: the workgroup has one work-item"
        );
        let block = self.cfg.number(op.block(ctx));
        let axes = block.map_or(Axes::empty(), |block| self.fixed[block].axes);
        let is_alone =
            self.workgroup_size.map_or(axes.is_all(), |size| self.singles_out(axes, size));
        require!(!is_alone, "only one lane reaches it: it is behind an elect or a test of the id");
        if self.workgroup_size.is_none() && axes.contains(self.used) {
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

fn fixed_ids(cfg: &Cfg, guards: &Guards, uniformity: &Uniformity) -> Vec<Fixed> {
    let (dominators, cycles) = (&cfg.dominators, uniformity.cycles());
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
