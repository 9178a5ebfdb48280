//! The wave ops print, parse back and verify, and ill-typed ones are refused.

use pliron::{
    builtin::op_interfaces::SingleBlockRegionInterface,
    builtin::ops::ModuleOp,
    combine::Parser,
    common_traits::Verify,
    ident,
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    location::Source,
    operation::Operation,
    parsable::{State, state_stream_from_iterator},
    printable::Printable,
};
use wavefold_dialects::{Builder, nested_ops};
use wavefold_dialects::{amdgpu, gpu, prelude::*};
use wavefold_target::{AddressSpace, Dpp, RmwKind};

fn build(ctx: &mut Context, fill: impl FnOnce(&mut Builder, Value, Value)) -> OpPtr {
    let module = ModuleOp::new(ctx, ident!("ops"));
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.move_to(OpInsertionPoint::AtBlockEnd(module.get_body(b.ctx, 0)));
    let (word, flag) = (b.i32(7), b.bool(true));
    fill(b, word, flag);
    module.get_operation()
}

fn every_op(b: &mut Builder, word: Value, flag: Value) {
    let (int, bool, flat) = (b.int_type(32), b.int_type(1), b.poison(ty::pointer(b.ctx, 0)));
    let access = Access::new(Ordering::SeqCst, "a scope<with> spaces");
    b.atomic_rmw(access.with_kind(RmwKind::USubSat), flat, word);
    b.atomic_cmpxchg(access.as_cmpxchg(), flat, word, word);
    b.atomic(Opcode::AtomicLoad, access.clone(), int, vec![flat]);
    b.atomic(Opcode::AtomicStore, access, int, vec![word, flat]);
    b.ballot(flag, 64);
    b.elect();
    b.vote(gpu::Vote::Any, flag);
    b.lane_rank();
    b.lane_count();
    b.read_lane(flat, word);
    b.read_first_lane(word);
    b.shuffle(gpu::Shuffle::Down, word, word);
    b.reduce_clusters(gpu::Combiner::SMin, word, 8);
    b.inclusive_scan(gpu::Combiner::Mul, word);
    b.id(gpu::Id::WorkgroupZ);
    b.barrier(gpu::Barrier::WaveFenced);

    let cast = Operation::new(
        b.ctx,
        amdgpu::CastOp::get_concrete_op_info(),
        vec![ty::pointer(b.ctx, 3)],
        vec![flat],
        vec![],
        0,
    );
    cast.set_props(b.ctx, amdgpu::Cast::NonNull);
    b.append(cast);
    b.with_props(Opcode::IsSpace, amdgpu::Space(AddressSpace::Lds), bool, vec![flat]);
    b.with_props(Opcode::Aperture, amdgpu::Space(AddressSpace::Private), int, vec![]);
    let (resource, atomic) = (
        b.poison(ty::pointer(b.ctx, 8)),
        amdgpu::BufferAtomic { kind: RmwKind::Xor, structured: false },
    );
    b.with_props(Opcode::BufferAtomic, atomic, int, vec![word, resource, word, word, word]);
    b.dpp(
        word,
        word,
        amdgpu::DppMove {
            row_mask: 0xa,
            bound_control: true,
            ..Dpp::QuadPerm([3, 2, 1, 0]).into()
        },
    );
    b.permlanex16(
        word,
        word,
        u64::MAX,
        amdgpu::Permlane { fetch_inactive: true, bound_control: false },
    );
    b.permlane64(word);
    b.write_lane(word, word, word);
    b.set_inactive(word, word);
    b.strict_wwm(word);
    b.live();
    b.simple(Opcode::InverseBallot, bool, vec![word]);
}

/// Each op's name and its own attribute.
fn describe(ctx: &Context, module: OpPtr) -> Vec<String> {
    let describe = |op: OpPtr| {
        format!(
            "{} {}",
            Operation::get_opid(op, ctx),
            op.deref(ctx).attributes.clone_skip_outlined(ctx).disp(ctx)
        )
    };
    nested_ops(ctx, module).into_iter().map(describe).collect()
}

#[test]
fn every_op_parses_back() {
    let ctx = &mut Context::new();
    let module = build(ctx, every_op);
    let (text, before) = (module.disp(ctx).to_string(), describe(ctx, module));
    for op in gpu::OPS.iter().chain(amdgpu::OPS) {
        assert!(text.contains(&format!("{} ", op.name)), "{} is not tested", op.name);
    }

    let ctx = &mut Context::new();
    let stream = state_stream_from_iterator(text.chars(), State::new(ctx, Source::InMemory));
    let parsed = Operation::top_level_parser()
        .parse(stream)
        .map(|(op, _)| op)
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    parsed.verify(ctx).unwrap();
    assert_eq!(describe(ctx, parsed), before);
}

#[test]
fn ill_typed_ops_are_refused() {
    type Case = (&'static str, fn(&mut Builder, Value, Value) -> Value);
    let cases: [Case; 6] = [
        ("must be (i1) -> i32 or (i1) -> i64", |b, word, _| b.ballot(word, 64)),
        ("must be (the result's type, i32)", |b, word, flag| b.read_lane(word, flag)),
        ("does not fit its type", |b, word, _| b.reduce(gpu::Combiner::FAdd, word)),
        ("power of two", |b, word, _| b.reduce_clusters(gpu::Combiner::Add, word, 3)),
        ("-> integer, float, pointer or vector", |b, word, flag| b.set_inactive(word, flag)),
        ("LDS or private", |b, _, _| {
            b.with_props(
                Opcode::Aperture,
                amdgpu::Space(AddressSpace::Global),
                ty::int(b.ctx, 32),
                vec![],
            )
        }),
    ];
    for (expected, case) in cases {
        let ctx = &mut Context::new();
        let error = build(ctx, |b, word, flag| _ = case(b, word, flag))
            .verify(ctx)
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn plirons_own_dce_removes_exactly_our_ops_that_have_no_effect() {
    let ctx = &mut Context::new();
    let module = build(ctx, every_op);
    pliron::opts::dce::dce(module, ctx).unwrap();
    let opcodes = nested_ops(ctx, module).into_iter().map(|op| op.opcode(ctx));
    let left: Vec<_> = opcodes.filter(|opcode| !opcode.is_literal()).collect();
    use Opcode::*;
    assert_eq!(left, [AtomicRmw, AtomicCmpxchg, AtomicLoad, AtomicStore, Barrier, BufferAtomic]);
}
