//! Why the atomics that are no plain read-modify-write stay.

use std::cell::LazyCell;

use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::Miss;

use crate::{Subject, flow::Flow, lanes::Lanes};

pub(crate) fn explain_others(ctx: &Context, subject: &Subject, flow: &Flow) -> Vec<(OpPtr, Miss)> {
    let lanes = LazyCell::new(|| Lanes::new(ctx, subject, flow));
    let explain = |op: OpPtr| {
        let meaning = op.meaning(ctx);
        if !(meaning.atomic && meaning.may_read() && meaning.may_write()) {
            return None;
        }
        let why = match op.opcode(ctx) {
            Opcode::Call => Miss::new("this atomic intrinsic has no combined form")
                .with_help("use `atomicrmw`, or an arithmetic or bitwise buffer atomic"),
            _ => Miss::new("each compare-and-swap depends on the one before it").with_help(
                "use an atomic add, min, max or bitwise operation, or a loop that only computes one",
            ),
        };
        Some((op, lanes.one_lane.check_several(ctx, op).err().unwrap_or(why)))
    };
    let ops =
        subject.function.ops_among(ctx, OpcodeSet::of(&[Opcode::AtomicCmpxchg, Opcode::Call]));
    ops.into_iter().filter_map(explain).collect()
}
