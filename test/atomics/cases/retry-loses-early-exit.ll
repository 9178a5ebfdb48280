; A maximum that writes only when it must. The chip has no instruction at this scope, so it is a loop again, without the early exit.
; Right outcome: atomic_lane_ops stays 0.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --remarks -o %t.ll 2>&1 | FileCheck %s --check-prefix WHY
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 64 --arg 'i32[64]:9' --arg i32:1 | FileCheck %s
; WHY: would become a loop again on this chip
; CHECK: atomic_lane_ops: 0{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) %base, i32 %x) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %base, i32 %i
  br label %retry
retry:
  %seen = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %less = icmp slt i32 %seen, %x
  br i1 %less, label %try, label %exit
try:
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %exit, label %retry
exit:
  ret void
}
