; A direct load into LDS writes one of two arrays, and both are then read. LLVM alone loses the wait too.
; Right outcome: an s_waitcnt on vmcnt stands between a direct load and the ds_read of what it wrote.
;
; RUN: wavefold-opt %s --mcpu gfx942 --passes default -o %t.ll
; RUN: llc -mcpu=gfx942 < %t.ll | FileCheck %s
; RUN: opt -O3 %t.ll | llc -mcpu=gfx942 | FileCheck %s
; RUN: clang-23 -cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx942 -O3 -S -x ir %t.ll -o - | FileCheck %s
; CHECK: global_load_lds_dword
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"

@ping = internal addrspace(3) global [64 x i32] poison, align 16
@pong = internal addrspace(3) global [64 x i32] poison, align 16

define amdgpu_kernel void @run(ptr addrspace(1) %in, ptr addrspace(1) %out, i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %b = getelementptr i32, ptr addrspace(1) %a, i32 64
  %to = select i1 %c, ptr addrspace(3) @ping, ptr addrspace(3) @pong
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %p = getelementptr i32, ptr addrspace(3) @ping, i32 %id
  %q = getelementptr i32, ptr addrspace(3) @pong, i32 %id
  %x = load i32, ptr addrspace(3) %p
  call void @llvm.amdgcn.wave.barrier()
  %y = load i32, ptr addrspace(3) %q
  %sum = add i32 %x, %y
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
