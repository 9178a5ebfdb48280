//! A small module as a DSL has it just before pliron-llvm's converter, and its lowering.
//!
//! It is stock pliron-llvm. The kernel has no calling convention, chip, group size or memory
//! hints, intrinsics have no declarations, and all LDS is one external array, cast to flat at once.

use wavefold::{
    Lower, Settings, Target,
    pliron::{
        builtin::{op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
        combine::stream::position::SourcePosition,
        ident,
        irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
        location::{Location, Source},
        r#type::TypedHandle,
    },
    pliron_llvm::{
        attributes::{AtomicOrderingAttr, AtomicRmwKindAttr, SyncScopeAttr},
        metadata::{MdNodeAttr, MdOperandAttr, attach_new_metadata},
        ops::{AtomicRmwOp, FuncOp, GepIndex, GlobalOp, ReturnOp},
    },
    prelude::*,
    rewrite::Builder,
};

pub const KERNEL: &str = "compact";
pub const GROUP_SIZE: u32 = 128;
/// The line of the DSL's source that every op claims to come from.
pub const LINE: i32 = 7;

fn atomic(
    b: &mut Builder,
    kind: AtomicRmwKindAttr,
    pointer: Value,
    value: Value,
    scope: &str,
) -> Value {
    let scope = SyncScopeAttr::NamedScope(scope.to_string().into());
    let op = AtomicRmwOp::new(b.ctx, pointer, value, kind, AtomicOrderingAttr::Monotonic, scope);
    b.append_value(op.get_operation())
}

fn barrier(b: &mut Builder) {
    b.fence(Ordering::Release, "workgroup");
    b.intrinsic("llvm.amdgcn.s.barrier", ty::void(b.ctx), &[]);
    b.fence(Ordering::Acquire, "workgroup");
}

/// Each work-item takes a slot from a counter in LDS, stores its id there after `rounds` rounds of
/// mixing a scratch value, and adds 1.0 to a total.
fn body(b: &mut Builder, slots: Value, total: Value, rounds: usize) {
    let (word, float) = (b.int_type(32), ty::float(b.ctx, FloatKind::Float));
    let item = b.intrinsic("llvm.amdgcn.workitem.id.x", word, &[]);
    let (shared, zero, one) = (b.address_of(ident!("shared"), 3), b.i32(0), b.i32(1));
    let counter = b.cast(Opcode::AddrSpaceCast, shared, ty::pointer(b.ctx, 0));
    b.store(zero, counter, 4);
    barrier(b);
    let slot = atomic(b, AtomicRmwKindAttr::Add, counter, one, "workgroup");

    let mixed = b.repeat_until(vec![zero, item], |b, carried| {
        let scratch = (0..rounds).fold(carried[1], |scratch, _| b.xor(scratch, slot));
        let trips = b.add(carried[0], one);
        (b.icmp_const(ICmp::EQ, trips, 2), vec![trips, scratch])
    });
    let latch = mixed[0].defining_op().expect("an addition").block(b.ctx).terminator(b.ctx);
    let hint = MdNodeAttr::new_distinct_tuple(vec![MdOperandAttr::Node(0)]);
    attach_new_metadata(b.ctx, latch, "llvm.loop", hint).expect("the kernel is in a module");

    let place = b.gep(word, slots, &[GepIndex::Value(slot)], Flags::empty());
    b.store(mixed[1], place, 4);
    let step = b.float(float, 1.0);
    atomic(b, AtomicRmwKindAttr::FAdd, total, step, "agent");
}

/// The module, with about `instructions` instructions in its kernel.
pub fn build(ctx: &mut Context, instructions: usize) -> ModuleOp {
    let module = ModuleOp::new(ctx, ident!("kernels"));
    let shared = GlobalOp::new(ctx, ident!("shared"), ty::array(ctx, ty::int(ctx, 8), 0));
    shared.set_address_space(ctx, 3);
    shared.get_operation().set_alignment(ctx, 16);
    module.append_operation(ctx, shared.get_operation(), 0);

    let signature = ty::function(ctx, ty::void(ctx), vec![ty::pointer(ctx, 1); 2], false);
    let kernel = FuncOp::new(
        ctx,
        ident!("compact"),
        TypedHandle::from_handle(signature, ctx).expect("a function type"),
    );
    module.append_operation(ctx, kernel.get_operation(), 0);
    let entry = kernel.get_or_create_entry_block(ctx);

    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.locate_at(Location::SrcPos {
        src: Source::InMemory,
        pos: SourcePosition { line: LINE, column: 1 },
    });
    b.move_to(OpInsertionPoint::AtBlockEnd(entry));
    let parameters = entry.arguments(b.ctx);
    body(b, parameters[0], parameters[1], instructions.saturating_sub(20));
    let done = ReturnOp::new(b.ctx, None);
    b.append(done.get_operation());
    module
}

/// The pass, with the facts that the DSL knows and its module does not say.
pub fn pass(target: Target) -> Lower {
    // `llc` will run with its own atomic optimizer on, so ours hides its work.
    Lower::new(
        Settings::new(target).kernel(KERNEL).group_size([GROUP_SIZE, 1, 1]).hide_from_llc(true),
    )
}
