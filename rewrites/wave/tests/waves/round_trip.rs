//! From intrinsics to ops and back.

use wavefold_dialects::{prelude::*, verify_module};
use wavefold_rewrite::apply_once;
use wavefold_target::Target;
use wavefold_wave::{raise_intrinsics, to_intrinsics};

use crate::kernel::Kernel;

/// Raises the calls, checks that they come back as they were, and returns how many stayed calls.
fn calls_that_stay(calls: &str) -> usize {
    let text = format!(
        "define void @f(i1 %c, i8 %byte, i32 %x, float %y, ptr %p, <4 x i32> %d, ptr addrspace(8) %r) convergent {{
        {calls}
        ret void
        }}
        attributes #0 = {{ nounwind \"key\"=\"value\" }}
        !0 = !{{i32 0, i32 64}}"
    );
    let mut kernel = Kernel::parse(&text, Target::new("gfx90a").unwrap());
    let (before, function) = (kernel.text(), kernel.function());
    apply_once(&mut kernel.ctx, function.0, &raise_intrinsics(&kernel.facts), &mut kernel.remarks);
    verify_module(&kernel.ctx, &kernel.module).unwrap();
    let stayed = function
        .ops(&kernel.ctx)
        .into_iter()
        .filter(|op| op.opcode(&kernel.ctx) == Opcode::Call)
        .count();
    apply_once(&mut kernel.ctx, function.0, &to_intrinsics(&kernel.facts), &mut kernel.remarks);
    assert_eq!(kernel.text(), before);
    stayed
}

#[test]
fn each_form_is_raised_and_comes_back() {
    let calls = "
        %id.x = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #0, !range !0
        %id.y = call i32 @llvm.amdgcn.workitem.id.y()
        %id.z = call i32 @llvm.amdgcn.workitem.id.z()
        %group.x = call i32 @llvm.amdgcn.workgroup.id.x()
        %group.y = call i32 @llvm.amdgcn.workgroup.id.y()
        %group.z = call i32 @llvm.amdgcn.workgroup.id.z()
        %size = call i32 @llvm.amdgcn.wavefrontsize()
        tail call void @llvm.amdgcn.s.barrier() #0
        call void @llvm.amdgcn.wave.barrier()
        %shared = call i1 @llvm.amdgcn.is.shared(ptr nonnull %p)
        %private = call i1 @llvm.amdgcn.is.private(ptr %p)
        %ballot = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
        %read = call nnan float @llvm.amdgcn.readlane.f32(float %y, i32 3)
        %first = call ptr @llvm.amdgcn.readfirstlane.p0(ptr %p)
        %whole = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
        %dpp = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %whole, i32 322, i32 10, i32 7, i1 true)
        %row = call i32 @llvm.amdgcn.permlanex16.i32(i32 poison, i32 %dpp, i32 %x, i32 -1, i1 true, i1 false)
        %half = call i32 @llvm.amdgcn.permlane64.i32(i32 %row)
        %written = call i32 @llvm.amdgcn.writelane.i32(i32 1, i32 2, i32 %half)
        %out = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %written)
        %live = call i1 @llvm.amdgcn.ps.live()
        %raw = call i32 @llvm.amdgcn.raw.buffer.atomic.smin.i32(i32 %x, <4 x i32> %d, i32 4, i32 0, i32 2)
        %struct = call float @llvm.amdgcn.struct.ptr.buffer.atomic.fadd.f32(float %y, ptr addrspace(8) %r, i32 %x, i32 4, i32 0, i32 0)";
    assert_eq!(calls_that_stay(calls), 0);
}

#[test]
fn other_calls_stay_calls() {
    let calls = r#"
        %token = call token @llvm.experimental.convergence.entry()
        %controlled = call i64 @llvm.amdgcn.ballot.i64(i1 %c) [ "convergencectrl"(token %token) ]
        %narrow = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
        %small = call i8 @llvm.amdgcn.readfirstlane.i8(i8 %byte)
        %reserved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 256, i32 15, i32 15, i1 false)
        %longer = call i32 @llvm.amdgcn.set.inactive.chain.arg.i32(i32 %x, i32 0)
        call void @llvm.amdgcn.s.barrier.wait(i16 -1)"#;
    assert_eq!(calls_that_stay(calls), 7);
}
