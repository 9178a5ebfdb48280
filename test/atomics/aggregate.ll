; What aggregate-atomics builds, and that the lowered code gives the same results.
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'aggregate-atomics{buffers-in-bounds}' --verify-each --emit pliron | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check -o %t.ll
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default --check --disable-output
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes default | diff - %t.ll
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @uniform_operand
; CHECK-NOT: gpu.scan
; CHECK: gpu.lane_rank
; CHECK: gpu.lane_count
; CHECK: gpu.atomic_rmw
; CHECK: gpu.read_first_lane
define amdgpu_kernel void @uniform_operand(ptr addrspace(1) %p, ptr addrspace(1) %out, i32 %step) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw sub ptr addrspace(1) %p, i32 %step syncscope("agent") acq_rel
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @result_unused
; CHECK: gpu.reduce
; CHECK: gpu.elect
; CHECK: gpu.atomic_rmw
; CHECK-NOT: gpu.read_first_lane
define amdgpu_kernel void @result_unused(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  atomicrmw umax ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @exchange
; CHECK: gpu.shuffle
; CHECK: gpu.read_lane
; CHECK: gpu.atomic_rmw
define amdgpu_kernel void @exchange(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %x
  %wide = zext i32 %x to i64
  %old = atomicrmw xchg ptr addrspace(1) %p, i64 %wide syncscope("agent") monotonic
  store i64 %old, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @buffer
; CHECK: gpu.scan
; CHECK: amdgpu.buffer_atomic
define amdgpu_kernel void @buffer(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 4, i64 8, i32 159744)
  %old = call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.xor.i32(i32 %x, ptr addrspace(8) %buffer, i32 1, i32 0, i32 0, i32 0)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @flat_kernel_argument
; CHECK-NOT: amdgpu.is_space
; CHECK: gpu.elect
define amdgpu_kernel void @flat_kernel_argument(ptr %p) {
  %cell = getelementptr i32, ptr %p, i32 1
  atomicrmw add ptr %cell, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @helper_lanes
; CHECK: amdgpu.live
; CHECK: llvm.cond_br
; CHECK: gpu.lane_count
define amdgpu_ps i32 @helper_lanes(ptr addrspace(1) inreg %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret i32 %old
}
