; The kernel hands @fill to a wrapper, which hands it to a declared function that calls it.
; Right outcome: @run needs 512 bytes, or an error. @scratch must not silently lie on @mine.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | llc -mcpu=gfx90a | FileCheck %s
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 512 bytes

target triple = "amdgcn-amd-amdhsa"

@scratch = internal addrspace(3) global [64 x i32] poison, align 16
@mine = internal addrspace(3) global [64 x i32] poison, align 16

declare void @for_each(ptr, i32)

define internal void @fill(i32 %i) noinline {
  %slot = getelementptr inbounds i32, ptr addrspace(3) @scratch, i32 %i
  store volatile i32 7, ptr addrspace(3) %slot
  ret void
}

define internal void @wrapper(ptr %callee, i32 %i) noinline {
  call void @for_each(ptr %callee, i32 %i)
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr inbounds i32, ptr addrspace(3) @mine, i32 %i
  store volatile i32 1, ptr addrspace(3) %slot
  call void @wrapper(ptr @fill, i32 %i)
  %kept = load volatile i32, ptr addrspace(3) %slot
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %kept, ptr addrspace(1) %to
  ret void
}
