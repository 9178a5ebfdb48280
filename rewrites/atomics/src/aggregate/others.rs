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
            Some(call) if updates_atomically(ctx, call) => {
                Miss::new("this atomic intrinsic has no combined form")
                    .with_help("use `atomicrmw`, or an arithmetic or bitwise buffer atomic")
            }
            Some(_) => continue,
        };
        remarks.missed(ctx, op, pass, why);
    }
}

fn updates_atomically(ctx: &Context, call: Call) -> bool {
    let name = call.intrinsic(ctx);
    let parts =
        name.as_deref().and_then(|name| name.strip_prefix("llvm.amdgcn.")?.split_once(".atomic."));
    parts.is_some_and(|(_, rest)| !rest.contains("load") && !rest.starts_with("store"))
}
