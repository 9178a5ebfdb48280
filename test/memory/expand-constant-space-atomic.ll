; An atomic add through a 32-bit constant pointer, which is read-only memory.
; Right outcome: an ordinary error naming @run, or poison; no abort.
; RUN: not wavefold-opt %s --passes expand-atomics 2>&1 | FileCheck %s
; RUN: not wavefold-opt %s --passes default 2>&1 | FileCheck %s
; CHECK: error: @run: cannot carry out `atomicrmw add` on i32 in the 32-bit constant space: constant memory is read-only
target triple = "amdgcn-amd-amdhsa"

define i32 @run(ptr addrspace(6) %p) "target-cpu"="gfx90a" {
  %old = atomicrmw add ptr addrspace(6) %p, i32 1 syncscope("agent") monotonic
  ret i32 %old
}
