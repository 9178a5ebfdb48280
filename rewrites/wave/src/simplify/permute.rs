//! The ops in which each lane names the lane that it reads.

use wavefold_analysis::LaneValues;
use wavefold_dialects::{gpu::Shuffle, prelude::*};
use wavefold_target::Target;

use crate::{shuffle::source_of, sources::Sources};

/// A call of `ds_bpermute`, or a `gpu.shuffle`.
#[derive(Clone, Copy)]
pub(super) struct Permute {
    pub op: OpPtr,
    /// `None` for `ds_bpermute`, which takes a lane's number times four.
    mode: Option<Shuffle>,
}

impl Permute {
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        if op.opcode(ctx) == Opcode::Shuffle {
            return Some(Self { op, mode: Some(op.props(ctx)) });
        }
        let call = Call::of(ctx, op)?;
        let is_permute = call.intrinsic(ctx).as_deref() == Some("llvm.amdgcn.ds.bpermute")
            && call.bundles(ctx).is_empty();
        is_permute.then_some(Self { op, mode: None })
    }

    /// Whether a lane gets 0 from an inactive source, and not just any value.
    pub fn gives_zero(self) -> bool {
        self.mode.is_none()
    }

    /// Where the value that moves is among the operands.
    pub fn value_index(self) -> usize {
        self.mode.is_none().into()
    }

    pub fn value(self, ctx: &Context) -> Value {
        self.op.operand(ctx, self.value_index())
    }

    /// The operand that names the source.
    pub fn selector(self, ctx: &Context) -> Value {
        self.op.operand(ctx, 1 - self.value_index())
    }

    /// The source of each lane, if all are known.
    pub fn sources(self, ctx: &Context, target: Target, values: &LaneValues) -> Option<Sources> {
        let (selector, reach) = (self.selector(ctx), target.bpermute_reach());
        let source = |lane| match self.mode {
            Some(mode) => Some(source_of(mode, lane, values.bits(selector, lane, u32::MAX)?)),
            None => {
                let address = values.bits(selector, lane, (reach - 1) * 4)?;
                Some(lane / reach * reach + address / 4)
            }
        };
        let is_known = (0..target.wave_size()).all(|lane| source(lane).is_some());
        is_known.then(|| Sources::new(target.wave_size(), source))
    }
}
