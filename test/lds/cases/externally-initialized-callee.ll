; What clang 22 makes of HIP's `__constant__ op_t op;`, which the host fills with hipMemcpyToSymbol:
; a `constant` that is `externally_initialized`, so its initializer does not show the callee.
; Right outcome: @run reaches @scratch through @fill and needs 512 bytes, as with llc-22; @scratch and @mine do not overlap.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | llc -mcpu=gfx90a | FileCheck %s
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 512 bytes

target triple = "amdgcn-amd-amdhsa"

@scratch = internal addrspace(3) global [64 x i32] poison, align 16
@mine = internal addrspace(3) global [64 x i32] poison, align 16
@fill_ptr = addrspace(1) externally_initialized global ptr @fill
@op = addrspace(4) externally_initialized constant ptr null

define internal void @fill(i32 %i) noinline {
  %slot = getelementptr inbounds i32, ptr addrspace(3) @scratch, i32 %i
  store volatile i32 7, ptr addrspace(3) %slot
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr inbounds i32, ptr addrspace(3) @mine, i32 %i
  store volatile i32 1, ptr addrspace(3) %slot
  %callee = load ptr, ptr addrspace(4) @op
  call void %callee(i32 %i)
  %kept = load volatile i32, ptr addrspace(3) %slot
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %kept, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @other() {
  call void @fill(i32 0)
  ret void
}
