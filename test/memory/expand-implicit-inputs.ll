; On gfx803 a test of the address space reads the implicit arguments, so no caller may deny them.
; RUN: wavefold-opt %s --mcpu gfx803 --passes expand-atomics | opt -S | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK: define void @leaf({{.*}}) [[NEEDS:#[0-9]+]]
define void @leaf(ptr %p) #0 {
  %old = atomicrmw add ptr %p, i64 1 monotonic
  ret void
}

; CHECK: define void @middle({{.*}}) [[NEEDS]]
define void @middle(ptr %p) #0 {
  call void @leaf(ptr %p)
  ret void
}

; CHECK: define amdgpu_kernel void @top({{.*}}) [[NEEDS]]
define amdgpu_kernel void @top(ptr %p) #0 {
  call void @middle(ptr %p)
  ret void
}

; CHECK: define amdgpu_kernel void @unrelated() [[DENIES:#[0-9]+]]
define amdgpu_kernel void @unrelated() #0 {
  ret void
}

; CHECK-DAG: attributes [[NEEDS]] = { "target-cpu"="gfx803"
; CHECK-DAG: attributes [[DENIES]] = { "amdgpu-no-implicitarg-ptr"
attributes #0 = { "amdgpu-no-implicitarg-ptr" }
