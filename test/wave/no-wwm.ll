; LLVM 23 trusts "amdgpu-no-wwm", so it leaves a function that gets whole-wave mode, and its callers.
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default | opt -S | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK: @run({{.*}}) #[[CLEAR:[0-9]+]]
; CHECK: strict.wwm
define amdgpu_kernel void @run(ptr addrspace(1) %sum) "amdgpu-no-wwm" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %id syncscope("agent") monotonic
  ret void
}

; CHECK: @caller({{.*}}) #[[CLEAR]]
define amdgpu_kernel void @caller(ptr addrspace(1) %sum) "amdgpu-no-wwm" {
  call void @middle(ptr addrspace(1) inreg %sum)
  ret void
}

; CHECK: @middle({{.*}}) #[[CLEAR]]
define void @middle(ptr addrspace(1) inreg %sum) "amdgpu-no-wwm" {
  call void @leaf(ptr addrspace(1) inreg %sum)
  ret void
}

; CHECK: @leaf({{.*}}) #[[CLEAR]]
; CHECK: strict.wwm
define void @leaf(ptr addrspace(1) inreg %sum) "amdgpu-no-wwm" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %id syncscope("agent") monotonic
  ret void
}

; CHECK: @uniform({{.*}}) #[[KEPT:[0-9]+]]
define amdgpu_kernel void @uniform(ptr addrspace(1) %sum) "amdgpu-no-wwm" {
  %old = atomicrmw add ptr addrspace(1) %sum, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK:     attributes #[[CLEAR]] = {
; CHECK-NOT: no-wwm
; CHECK:     attributes #[[KEPT]] = { "amdgpu-no-wwm"
