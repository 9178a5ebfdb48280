; Buffer atomics are grouped by index and offset; other parts of an address must be uniform.
; RUN: wavefold-opt %s --mcpu gfx1100 --passes 'aggregate-atomics{group-by-address}' --verify-diagnostics --disable-output
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default --group-by-address --check -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx1100 --kernel grid --groups 1 --group-size 32 --arg 'i32[4]' | FileCheck %s
; CHECK: i32[4]: 8 8 8 8{{$}}
; CHECK: atomic_lane_ops: 4{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @grid(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %x, 1
  %offset = and i32 %x, 4
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 8, i64 2, i32 159744)
  ; expected-remark @below {{one atomic for each address}}
  call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 %index, i32 %offset, i32 0, i32 0)
  ret void
}

define void @own_buffer(ptr addrspace(8) %buffer) {
  ; expected-remark @below {{the buffer may differ between lanes}}
  call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret void
}

define void @maybe_private(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic ; expected-remark {{the flat pointer may be private}}
  ret void
}
