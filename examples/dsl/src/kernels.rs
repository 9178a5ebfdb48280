//! What the DSL's front end would build: a histogram, a prefix sum and a loop, each for one workgroup.

use pliron::{
    builtin::{op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    ident,
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    r#type::TypedHandle,
};
use wavefold::{
    gpu::{Barrier, Id},
    ir::Global,
    pliron_llvm::{
        attributes::LinkageAttr,
        ops::{FuncOp, GepIndex, ReturnOp},
    },
    prelude::*,
    rewrite::Builder,
    target::AddressSpace,
};

use crate::{
    dialect::{CountOp, PrefixSumOp},
    fixed,
    loops::ForOp,
};

/// The work-items in a workgroup, and the bins of the histogram.
pub const GROUP_SIZE: u32 = 64;
/// How often `smooth` moves halfway to its counter.
pub const ROUNDS: i32 = 4;
const LDS: u32 = AddressSpace::Lds.number();

/// Adds a function of two buffers of words. `body` gets the address of this work-item's word in each.
fn kernel(
    ctx: &mut Context,
    module: ModuleOp,
    name: Identifier,
    body: impl FnOnce(&mut Builder, Value, Value),
) {
    let buffer = ty::pointer(ctx, AddressSpace::Global.number());
    let signature = ty::function(ctx, ty::void(ctx), vec![buffer, buffer], false);
    let function =
        FuncOp::new(ctx, name, TypedHandle::from_handle(signature, ctx).expect("a function type"));
    module.append_operation(ctx, function.get_operation(), 0);
    let entry = function.get_or_create_entry_block(ctx);

    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.move_to(OpInsertionPoint::AtBlockEnd(entry));
    let buffers = entry.arguments(b.ctx);
    let (input, output) = (own_word(b, buffers[0]), own_word(b, buffers[1]));
    body(b, input, output);
    let done = ReturnOp::new(b.ctx, None);
    b.append(done.get_operation());
}

fn own_word(b: &mut Builder, array: Value) -> Value {
    let (word, item) = (b.int_type(32), b.id(Id::WorkItemX));
    b.gep(word, array, &[GepIndex::Value(item)], Flags::empty())
}

/// A module with the kernels `histogram`, `prefix_sum` and `smooth`.
pub fn build(ctx: &mut Context) -> ModuleOp {
    let module = ModuleOp::new(ctx, ident!("tiny"));
    let word = ty::int(ctx, 32);
    let bins = Global::create(
        ctx,
        Opcode::Global,
        ident!("bins"),
        ty::array(ctx, word, GROUP_SIZE.into()),
        LDS,
    );
    bins.set_linkage(ctx, LinkageAttr::InternalLinkage);
    bins.set_initializer(ctx, Constant::Poison);
    module.append_operation(ctx, bins.0, 0);

    kernel(ctx, module, ident!("histogram"), |b, input, output| {
        let (bins, zero) = (b.address_of(ident!("bins"), LDS), b.i32(0));
        let own_bin = own_word(b, bins);
        b.store(zero, own_bin, 4);
        b.barrier(Barrier::WorkgroupFenced);
        let sample = b.load(word, input, 4);
        CountOp::build(b, ident!("bins"), sample);
        b.barrier(Barrier::WorkgroupFenced);
        let count = b.load(word, own_bin, 4);
        b.store(count, output, 4);
    });
    kernel(ctx, module, ident!("prefix_sum"), |b, input, output| {
        let value = b.load(word, input, 4);
        let sum = PrefixSumOp::build(b, value);
        b.store(sum, output, 4);
    });
    kernel(ctx, module, ident!("smooth"), |b, input, output| {
        let (sample, rounds) = (b.load(word, input, 4), b.i32(ROUNDS));
        let start = b.binary_const(Opcode::Mul, sample, 100);
        let start = fixed::to_fixed(b, start);
        let level = ForOp::build(b, rounds, start, |b, round, level| {
            let goal = fixed::to_fixed(b, round);
            fixed::mean(b, level, goal)
        });
        let level = fixed::floor(b, level);
        b.store(level, output, 4);
    });
    module
}
