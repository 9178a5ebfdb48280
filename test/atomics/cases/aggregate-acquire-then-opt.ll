; An optimistic read, an acquiring atomic, and the read again. Once combined, only the leader's path acquires.
; Right outcome: every lane loads %sure after the atomic.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each | opt -S -O3 | FileCheck %s
; CHECK: %peek = load
; CHECK: fence syncscope("wavefront") release
; CHECK: atomicrmw add {{.*}} acq_rel
; CHECK-NOT: load
; CHECK: fence syncscope("wavefront") acquire
; CHECK-NEXT: %sure = load
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) %flag, ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %i
  %peek = load i32, ptr addrspace(1) %p
  atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("agent") acq_rel
  %sure = load i32, ptr addrspace(1) %p
  %d = sub i32 %sure, %peek
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %d, ptr addrspace(1) %to
  ret void
}
