; --max-rewrites stops after a number of firings, and the output is valid and right at every number.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --max-rewrites 1000 -o %t.all 2> %t.said
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | diff - %t.all
; RUN: for count in $(seq 0 $(grep -o '[0-9]* rewrites ran' %t.said | cut -d' ' -f1)); do \
; RUN:   wavefold-opt %s --mcpu gfx90a --passes default --max-rewrites $count --verify-each --check -o %t.$count 2>&1 || exit 1; \
; RUN: done | FileCheck %s
; RUN: not grep -q mbcnt %t.0
; CHECK: note: 0 rewrites ran
; CHECK: max-rewrites.ll:[[@LINE+6]]:3: note: rewrite {{[0-9]+}}, the last, is {{.*}} on `gpu.atomic_rmw`
target triple = "amdgcn-amd-amdhsa"
@cell = internal addrspace(3) global i32 poison

define amdgpu_kernel void @run(ptr addrspace(1) %sum) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %id syncscope("agent") monotonic
  store i32 0, ptr addrspace(3) @cell
  ret void
}
