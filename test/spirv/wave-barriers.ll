; A wave's barrier stays one where every lane reaches it.
; RUN: wavefold-opt %s --emit spirv --verify-diagnostics -o %t && spirv-val %t
; RUN: spirv-dis %t | FileCheck %s --implicit-check-not Barrier
target triple = "amdgpu9.42-amd-amdhsa"

; CHECK: OpMemoryBarrier
; CHECK: OpControlBarrier %uint_3 %uint_3
; CHECK: OpMemoryBarrier
define amdgpu_kernel void @run(i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ult i32 %id, 3
  %none = icmp eq i32 %count, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  br i1 %few, label %some, label %join
some:
  br i1 %none, label %inner, label %join
inner:
  ; expected-remark @+1 {{some lanes may miss this barrier}}
  call void @llvm.amdgcn.wave.barrier()
  br label %join
join:
  call void @llvm.amdgcn.wave.barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %uneven
uneven:
  %j = phi i32 [ 0, %join ], [ %later, %uneven ]
  ; expected-remark @+1 {{some lanes may miss this barrier}}
  call void @llvm.amdgcn.wave.barrier()
  %later = add i32 %j, 1
  %again = icmp ult i32 %later, %id
  br i1 %again, label %uneven, label %end
end:
  ret void
}

; CHECK: OpMemoryBarrier
define void @callee() {
  ; expected-remark @+1 {{some lanes may miss this barrier}}
  call void @llvm.amdgcn.wave.barrier()
  ret void
}
