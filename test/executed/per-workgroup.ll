; RUN: wavefold-opt %s --mcpu gfx90a --passes privatize-atomics --check --verify-each --report text -o /dev/null \
; RUN:   --kernel run --groups 2 --group-size 100 --arg 'i32[8]' 2>&1 | FileCheck %s
; CHECK-DAG: check: @run agrees
; CHECK-DAG: applied: {{.*}} gathered in 32 bytes of LDS
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --per-workgroup -o %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 2 --group-size 100 --arg 'i32[8]' | FileCheck %s --check-prefix=ONCE
; ONCE: global_atomic_lane_ops: 16{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %bins) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %item, 7
  %bin = getelementptr i32, ptr addrspace(1) %bins, i32 %index
  %old = atomicrmw add ptr addrspace(1) %bin, i32 %item syncscope("agent") monotonic
  ret void
}
