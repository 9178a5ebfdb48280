//! Each source and kind of divergence. Values named `u.*` must be uniform, and `d.*` divergent.

use pliron::{
    derive::{op_interface_impl, pliron_op},
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    operation::Operation,
};
use wavefold_dialects::{
    gpu::Combiner,
    interfaces::{Lanes, UniformityInterface},
    prelude::*,
};
use wavefold_rewrite::Builder;

use crate::Analysed;

fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(i32 %u.n, i1 %u.flag, ptr addrspace(1) %global, ptr %flat, ptr addrspace(5) %private) {{
        entry:
          %d.id = call i32 @llvm.amdgcn.workitem.id.x()
          %d.odd = trunc i32 %d.id to i1
          {body}
          ret void
        }}
        declare i32 @unknown()"
    )
}

fn check(body: &str) {
    Analysed::new(&kernel(body)).check_names();
}

#[test]
fn memory_and_calls() {
    check(
        r#"%u.global = load i32, ptr addrspace(1) %global
        %d.flat = load i32, ptr %flat
        %d.private = load i32, ptr addrspace(5) %private
        %d.masked = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %private, <2 x i1> splat (i1 true), <2 x i32> poison)
        %d.atomic = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
        %d.call = call i32 @unknown()
        %d.future = call i32 @llvm.amdgcn.not.invented.yet()
        %u.first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %d.id)
        %u.count = call i32 @llvm.ctpop.i32(i32 %u.n)
        %d.count = call i32 @llvm.ctpop.i32(i32 %d.id)
        %d.asm = call { i32, i32 } asm "", "=v,=s"()
        %d.vector = extractvalue { i32, i32 } %d.asm, 0
        %u.scalar = extractvalue { i32, i32 } %d.asm, 1"#,
    );
}

#[test]
fn parameters_by_convention() {
    for function in [
        "void @f(i32 %d.plain, i32 inreg %u.scalar, ptr addrspace(5) byval(i32) %d.copy)",
        "amdgpu_ps void @f(i32 %d.plain, i32 inreg %u.scalar)",
        "amdgpu_kernel void @f(i32 %u.plain)",
        "void @f(i32 %u.alone) \"amdgpu-flat-work-group-size\"=\"1,1\"",
    ] {
        Analysed::new(&format!("define {function} {{ ret void }}")).check_names();
    }
}

#[test]
fn ids_by_the_shape_of_the_workgroup() {
    // The marks of y, z and the wave's number.
    for (size, ragged, [y, z, wave]) in [
        ("64, i32 2, i32 2", false, ['u', 'u', 'u']),
        ("64, i32 2, i32 2", true, ['d', 'd', 'd']),
        ("32, i32 2, i32 2", false, ['d', 'u', 'd']),
        ("100, i32 1, i32 1", true, ['u', 'u', 'u']),
        ("100, i32 2, i32 2", false, ['d', 'd', 'd']),
    ] {
        let text = format!(
            "define amdgpu_kernel void @k() \"uniform-work-group-size\"=\"{}\" !reqd_work_group_size !0 {{
              %d.x = call i32 @llvm.amdgcn.workitem.id.x()
              %{y}.y = call i32 @llvm.amdgcn.workitem.id.y()
              %{z}.z = call i32 @llvm.amdgcn.workitem.id.z()
              %{wave}.wave = lshr i32 %d.x, 6
              %{wave}.base = and i32 %d.x, 960
              %d.half = lshr i32 %d.x, 5
              ret void
            }}
            !0 = !{{i32 {size}}}",
            !ragged
        );
        Analysed::new(&text).check_names();
    }
}

#[test]
fn only_the_joins_of_a_divergent_branch_diverge() {
    check(
        "br i1 %u.flag, label %outer, label %end
      outer:
        br i1 %d.odd, label %inner, label %join
      inner:
        br label %join
      join:
        %d.differs = phi i32 [ 0, %outer ], [ 1, %inner ]
        %u.same = phi i32 [ 7, %outer ], [ 7, %inner ]
        %d.undefined = phi i32 [ undef, %outer ], [ %u.n, %inner ]
        br label %end
      end:
        %u.end = phi i32 [ 0, %entry ], [ 1, %join ]",
    );
}

#[test]
fn a_value_diverges_after_a_loop_that_lanes_leave_apart() {
    let analysed = Analysed::new(&kernel(
        "br i1 %u.flag, label %loop, label %end
      loop:
        %u.i = phi i32 [ 0, %entry ], [ %u.next, %loop ]
        %u.next = add i32 %u.i, 1
        %again = icmp ult i32 %u.next, %d.id
        br i1 %again, label %loop, label %end
      end:
        %u.ran = phi i1 [ false, %entry ], [ true, %loop ]
        %d.trips = phi i32 [ 0, %entry ], [ %u.next, %loop ]",
    ));
    analysed.check_names();
    let (ctx, blocks) = (&analysed.ctx, &analysed.cfg.blocks);
    let is_uniform_in = |block: usize| {
        analysed.uniformity.is_uniform_at(
            ctx,
            blocks[1].arguments(ctx)[0],
            blocks[block].terminator(ctx),
        )
    };
    assert_eq!([is_uniform_in(1), is_uniform_in(2)], [true, false]);
}

#[test]
fn lanes_that_return_from_an_inner_loop_leave_the_others_in_step() {
    check(
        "br label %outer
      outer:
        br label %inner
      inner:
        %u.i = phi i32 [ 0, %outer ], [ %u.next, %more ]
        %u.next = add i32 %u.i, 1
        br i1 %d.odd, label %end, label %more
      more:
        br i1 %u.flag, label %inner, label %latch
      latch:
        %u.after = add i32 %u.next, 1
        br label %outer
      end:
        %d.after = add i32 %u.next, 1",
    );
}

#[test]
fn an_irreducible_cycle_diverges_if_lanes_enter_apart() {
    for (condition, mark) in [("%u.flag", 'u'), ("%d.odd", 'd')] {
        check(&format!(
            "br i1 {condition}, label %a, label %b
          a:
            %{mark}.a = add i32 %u.n, 1
            br label %b
          b:
            %{mark}.b = phi i32 [ 0, %entry ], [ 1, %a ]
            br i1 %u.flag, label %a, label %end
          end:"
        ));
    }
}

/// An op whose number of operands says how its result behaves.
#[pliron_op(name = "test.probe", format, verifier = "succ")]
struct ProbeOp;

#[op_interface_impl]
impl UniformityInterface for ProbeOp {
    fn lanes(&self, ctx: &Context) -> Lanes {
        [Lanes::Divergent, Lanes::FollowOperands, Lanes::Uniform]
            [self.get_operation().operands(ctx).len()]
    }
}

#[pliron_op(name = "test.silent", format, verifier = "succ")]
struct SilentOp;

#[test]
fn wave_ops_and_foreign_ops() {
    let analysed = Analysed::edited(&kernel(""), |ctx, function| {
        let (uniform, id) = (function.parameters(ctx)[0], function.ops(ctx)[0].result(ctx));
        let (end, mut rewriter) =
            (function.blocks(ctx)[0].terminator(ctx), IRRewriter::<DummyListener>::default());
        let b = &mut Builder::before(ctx, &mut rewriter, end);
        let mut foreign = |info, operands: &[Value]| {
            let word = b.int_type(32);
            let op = Operation::new(b.ctx, info, vec![word], operands.to_vec(), Vec::new(), 0);
            b.append_value(op)
        };
        let probe = ProbeOp::get_concrete_op_info();
        let values = [
            ("d.source", foreign(probe, &[])),
            ("u.follower", foreign(probe, &[uniform])),
            ("d.follower", foreign(probe, &[id])),
            ("u.always", foreign(probe, &[id, id])),
            ("d.silent", foreign(SilentOp::get_concrete_op_info(), &[uniform])),
            ("d.elect", b.elect()),
            ("u.count", b.lane_count()),
            ("u.sum", b.reduce(Combiner::Add, id)),
            ("d.cluster", b.reduce_clusters(Combiner::Add, uniform, 4)),
            ("d.prefix", b.exclusive_scan(Combiner::Add, uniform).0),
            ("u.total", {
                let total = b.exclusive_scan(Combiner::Add, id).1;
                b.not(total)
            }),
        ];
        for (name, value) in values {
            value.defining_op().unwrap().set_name(b.ctx, name.into());
        }
    });
    analysed.check_names();
}
