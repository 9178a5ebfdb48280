//! Why the atomics that are no plain read-modify-write stay.

use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{Miss, Remarks};

pub(crate) fn explain_others(
    ctx: &Context,
    function: Function,
    remarks: &mut Remarks,
    pass: &'static str,
) {
    for op in function.ops_among(ctx, OpcodeSet::of(&[Opcode::AtomicCmpxchg, Opcode::Call])) {
        let why = match Call::of(ctx, op) {
            None => Miss::new("each compare-and-swap depends on the one before it").with_help(
                "use an atomic add, min, max or bitwise operation, or a loop that only computes one",
            ),
            Some(_) if matches!(op.meaning(ctx), it if it.atomic && it.may_read() && it.may_write()) => {
                Miss::new("this atomic intrinsic has no combined form")
                    .with_help("use `atomicrmw`, or an arithmetic or bitwise buffer atomic")
            }
            Some(_) => continue,
        };
        remarks.missed(ctx, op, pass, why);
    }
}
