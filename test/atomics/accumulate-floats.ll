; A sum of floats is regrouped only once several lanes have added to it together.
; DEFINE: %{run} = wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --arg 'f32[1]:16777216'
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --verify-diagnostics -o %t.ll
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes default | diff - %t.ll
; RUN: %{run} --group-size 1 --arg u32:64 | FileCheck %s --check-prefix ALONE
; RUN: %{run} --group-size 64 --arg u32:1 | FileCheck %s --check-prefix ALONE
; RUN: %{run} --group-size 64 --arg u32:64 | FileCheck %s --check-prefix TOGETHER

; Each addition rounds back down.
; ALONE: f32[1]: 16777216.0{{$}}
; ALONE: atomic_lane_ops: 8{{$}}
; TOGETHER: f32[1]: 16777728.0{{$}}
; TOGETHER: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %sum, i32 %adders) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %adds = icmp ult i32 %x, %adders
  br i1 %adds, label %add, label %latch
add:
  ; expected-remark @below {{if several lanes add to it}}
  atomicrmw fadd ptr addrspace(1) %sum, float 1.0 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}
