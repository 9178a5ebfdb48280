; The apertures come from where llc finds them, and the lowered casts compute what the casts did.
; DEFINE: %{lower} = wavefold-opt --passes lower-casts --verify-each
; DEFINE: %{run} = wavefold-run %t.ll --kernel run --group-size 1 --arg 'i32[6]' | FileCheck %s --check-prefix=RESULT
; RUN: wavefold-opt %s --mcpu gfx90a -o %t.ll && %{run}
; RUN: %{lower} %s --mcpu gfx90a -o %t.ll && FileCheck %s < %t.ll && %{run} && llc %t.ll -filetype=null
; RUN: %{lower} %s --mcpu gfx803 -o %t.ll && %{run} && llc %t.ll -o - | FileCheck %s --check-prefix=V6
; RUN: llc %s -mcpu=gfx803 -o - | FileCheck %s --check-prefix=V6
; RUN: sed 's/i32 600/i32 400/' %s | %{lower} --mcpu gfx803 -o %t.ll && %{run} && llc %t.ll -o - | FileCheck %s --check-prefix=V4
; RUN: sed 's/i32 600/i32 400/' %s | llc -mcpu=gfx803 | FileCheck %s --check-prefix=V4
; RUN: %{lower} %s --mcpu gfx1250 --remarks 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHY
; WHY: a flat pointer to private memory also names its lane
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

; V6-LABEL: is_shared:
; V6: 0xc4
; V4-LABEL: is_shared:
; V4: s_load_dword {{.*}}, 0x40
define i1 @is_shared(ptr %p) {
  %answer = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %answer
}

; V6-LABEL: is_private:
; V6: 0xc0
; V4-LABEL: is_private:
; V4: s_load_dword {{.*}}, 0x44
define i1 @is_private(ptr %p) {
  %answer = call i1 @llvm.amdgcn.is.private(ptr %p)
  ret i1 %answer
}

; RESULT: argument 0: i32[6]: 5 6 1 0 -1 0
define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %own = addrspacecast ptr addrspace(5) %slot to ptr
  store i32 5, ptr addrspacecast (ptr addrspace(3) @cell to ptr)
  store i32 6, ptr %own
  %a = load i32, ptr addrspace(3) @cell
  %back = addrspacecast ptr %own to ptr addrspace(5)
  %b = load i32, ptr addrspace(5) %back
  %private = call i1 @is_private(ptr %own)
  %shared = call i1 @is_shared(ptr %own)
  %c = zext i1 %private to i32
  %d = zext i1 %shared to i32
  %down = addrspacecast <2 x ptr> zeroinitializer to <2 x ptr addrspace(3)>
  %up = addrspacecast <2 x ptr addrspace(3)> %down to <2 x ptr>
  %low = extractelement <2 x ptr addrspace(3)> %down, i32 1
  %high = extractelement <2 x ptr> %up, i32 1
  %e = ptrtoint ptr addrspace(3) %low to i32
  %f = ptrtoint ptr %high to i32
  %1 = insertvalue [6 x i32] poison, i32 %a, 0
  %2 = insertvalue [6 x i32] %1, i32 %b, 1
  %3 = insertvalue [6 x i32] %2, i32 %c, 2
  %4 = insertvalue [6 x i32] %3, i32 %d, 3
  %5 = insertvalue [6 x i32] %4, i32 %e, 4
  %6 = insertvalue [6 x i32] %5, i32 %f, 5
  store [6 x i32] %6, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @never_null(
; CHECK-NOT: icmp
; CHECK: ret ptr
define ptr @never_null(i32 %n) {
  %p = getelementptr inbounds i8, ptr addrspace(3) @cell, i32 %n
  %q = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %q
}

; CHECK-LABEL: @may_wrap_to_null(
; CHECK: icmp eq i32 %{{.+}}, -1
define ptr @may_wrap_to_null(i32 %n) {
  %p = getelementptr i8, ptr addrspace(3) @cell, i32 %n
  %q = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %q
}

; CHECK-LABEL: @high_bits(
; CHECK: or i64 %{{.+}}, -140737488355328
define ptr addrspace(4) @high_bits(ptr addrspace(6) %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
  %q = addrspacecast ptr addrspace(6) %p to ptr addrspace(4)
  ret ptr addrspace(4) %q
}

; CHECK-LABEL: @inside_constants(
; CHECK-NOT: addrspacecast (
; CHECK: ret
define <2 x ptr> @inside_constants() {
  ret <2 x ptr> <ptr null, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @cell to ptr), i64 2)>
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
