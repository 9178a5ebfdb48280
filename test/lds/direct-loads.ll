; A read waits for the direct load that wrote it, however the two are written.
;
; RUN: wavefold-opt %s --mcpu gfx942 --passes default -o %t.ll
; RUN: opt -O3 %t.ll | llc -mcpu=gfx942 | FileCheck %s
; RUN: clang-23 -cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx942 -O3 -S -x ir %t.ll -o - | FileCheck %s
; RUN: wavefold-opt %t.ll --mcpu gfx942 --passes default | diff - %t.ll
; RUN: FileCheck %s --check-prefix=LENT < %t.ll

target triple = "amdgcn-amd-amdhsa"

@ping = internal addrspace(3) global [64 x i32] poison, align 16
@pong = internal addrspace(3) global [64 x i32] poison, align 16

; LLVM 22 takes the load to write only @ping[0].
; CHECK-LABEL: {{^}}another_lanes_word:
; CHECK: global_load_lds_dword
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @another_lanes_word(ptr addrspace(1) %p) {
  store volatile i32 0, ptr addrspace(3) @pong
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %p, ptr addrspace(3) @ping, i32 4, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @ping, i32 5)
  store i32 %x, ptr addrspace(1) %p
  ret void
}

define internal void @fetch(ptr addrspace(8) inreg %buffer, ptr addrspace(3) inreg %to) {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) %to, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: {{^}}inlined_later:
; CHECK: buffer_load_dword {{.*}} lds
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @inlined_later(ptr addrspace(1) %p, ptr addrspace(8) %buffer) {
  store volatile i32 0, ptr addrspace(3) @pong
  call void @fetch(ptr addrspace(8) inreg %buffer, ptr addrspace(3) inreg @ping)
  %x = load i32, ptr addrspace(3) @ping
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; Types are aliasing metadata too.
; CHECK-LABEL: {{^}}typed_read:
; CHECK: buffer_load_dword {{.*}} lds
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @typed_read(ptr addrspace(1) %p, <4 x i32> %buffer, ptr addrspace(3) %dynamic) {
  call void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32> %buffer, ptr addrspace(3) %dynamic, i32 4, i32 0, i32 0, i32 0, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) %dynamic, !tbaa !{!0, !0, i64 0}
  store i32 %x, ptr addrspace(1) %p
  ret void
}

declare void @elsewhere(ptr addrspace(3))

; What is linked in later may hold a direct load without a scope.
; LENT-LABEL: define {{.*}} @lends(
; LENT-NOT: !alias.scope
; LENT: ret void
define amdgpu_kernel void @lends() {
  call void @elsewhere(ptr addrspace(3) @ping)
  %x = load i32, ptr addrspace(3) @ping
  store i32 %x, ptr addrspace(3) @pong
  ret void
}

!0 = !{!"int", !1, i64 0}
!1 = !{!"types"}
