; The atomic sits behind a test that only lane 0 of the wave passes.
; Right outcome: left unchanged; likewise, optimising an already optimised atomic must add nothing.
; RUN: wavefold-opt %s --passes default --hide-from-llc=false --verify-each -o %t.ll
; RUN: wavefold-opt %s | diff -I '^define' - %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'i32[1]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT: i32[1]: 5{{$}}
; RESULT: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem) "target-cpu"="gfx90a" {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %leader = icmp eq i32 %lane, 0
  br i1 %leader, label %add, label %done
add:
  %old = atomicrmw add ptr addrspace(1) %mem, i32 5 syncscope("agent") monotonic
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32)
