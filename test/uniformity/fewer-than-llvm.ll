; Values that LLVM calls uniform and we do not, with a way in which their lanes can differ.
; RUN: wavefold-opt %s --passes print-uniformity -o /dev/null 2>&1 | FileCheck %s --check-prefixes=CHECK,OURS
; RUN: opt %s -passes='print<uniformity>' -disable-output 2>&1 | FileCheck %s --check-prefixes=CHECK,LLVM

target triple = "amdgcn-amd-amdhsa"

; A lane that skipped %then may hold anything, and a rewrite may pick that lane to act for the wave.
; CHECK-LABEL: for function 'undefined_on_one_side'
; OURS: DIVERGENT: %merged = phi
; LLVM: {{^ +}}%merged = phi
define amdgpu_kernel void @undefined_on_one_side(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %then, label %join
then:
  br label %join
join:
  %merged = phi i32 [ undef, %entry ], [ %n, %then ]
  ret void
}

; Odd lanes leave from the latch in the first iteration, and the others from the header later.
; CHECK-LABEL: for function 'uniform_exit_before_a_divergent_one'
; OURS: DIVERGENT: %way = phi
; LLVM: {{^ +}}%way = phi
define amdgpu_kernel void @uniform_exit_before_a_divergent_one(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  br i1 %odd, label %exit, label %header
exit:
  %way = phi i32 [ 0, %header ], [ 1, %latch ]
  ret void
}

; The exit's own condition is uniform, but lanes reach it in different iterations.
; CHECK-LABEL: for function 'divergent_header_before_a_uniform_exit'
; OURS: DIVERGENT: %trips = add
; LLVM: {{^ +}}%trips = add
define amdgpu_kernel void @divergent_header_before_a_uniform_exit(i1 %stop) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %header ], [ %next, %latch ]
  %next = add i32 %i, 1
  %early = icmp ult i32 %i, %id
  br i1 %early, label %header, label %latch
latch:
  %time = call i64 @llvm.amdgcn.s.memtime()
  br i1 %stop, label %exit, label %header
exit:
  %trips = add i64 %time, 1
  ret void
}

; A permute that pushes gives 0 to every lane that nobody sends to.
; CHECK-LABEL: for function 'push_to_one_lane'
; OURS: DIVERGENT: %received = call
; LLVM: ALL VALUES UNIFORM
define amdgpu_kernel void @push_to_one_lane(i32 %n) {
  %received = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 %n)
  ret void
}

; Each lane has private memory of its own, however it is loaded.
; CHECK-LABEL: for function 'masked_private_load'
; OURS: DIVERGENT: %loaded = call
; LLVM: ALL VALUES UNIFORM
define amdgpu_kernel void @masked_private_load(ptr addrspace(5) %own, <2 x i1> %mask) {
  %loaded = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %own, <2 x i1> %mask, <2 x i32> poison)
  ret void
}
