; Volatile atomics that need rewriting: a nand (retry loop), a byte-wide or (widened) and one on private memory.
; Right outcome: every access that replaces them is still volatile, and the private one keeps its alignment.
; RUN: wavefold-opt %s --passes expand-atomics | FileCheck %s
; CHECK: load atomic volatile i32, ptr addrspace(1) %a
; CHECK: cmpxchg volatile ptr addrspace(1) %a
; CHECK: atomicrmw volatile or ptr addrspace(1) %{{.+}}, i32
; CHECK: load volatile i32, ptr addrspace(5) %c, align 16
; CHECK: store volatile i32 %{{.+}}, ptr addrspace(5) %c, align 16
target triple = "amdgcn-amd-amdhsa"

define void @run(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(5) %c) "target-cpu"="gfx90a" {
  %x = atomicrmw volatile nand ptr addrspace(1) %a, i32 12 syncscope("agent") monotonic
  %y = atomicrmw volatile or ptr addrspace(1) %b, i8 3 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  %z = atomicrmw volatile add ptr addrspace(5) %c, i32 1 monotonic, align 16
  ret void
}

!0 = !{}
