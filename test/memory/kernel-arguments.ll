; RUN: wavefold-opt %s --mcpu gfx90a --passes lower-kernel-arguments --verify-each --remarks -o %t.ll 2>%t.remarks
; RUN: FileCheck %s < %t.ll && FileCheck %s --check-prefix=WHY < %t.remarks && llc %t.ll -filetype=null
; DEFINE: %{launch} = --kernel sum --group-size 1 --arg i8:1 --arg i16:20 --arg 'i64[1]' --arg i64:300
; RUN: wavefold-run %s %{launch} | FileCheck %s --check-prefix=RESULT
; RUN: wavefold-run %t.ll %{launch} | FileCheck %s --check-prefix=RESULT
; RUN: sed 's/amdgcn-amd-amdhsa/amdgcn--/' %s | wavefold-opt --passes lower-kernel-arguments | FileCheck %s --check-prefix=NO-OS
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @sum(
; CHECK-NEXT: [[SEGMENT:%.+]] = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
; CHECK-NEXT: load i32, ptr addrspace(4) [[SEGMENT]], align 16, !invariant.load
; CHECK: lshr i32 %{{.+}}, 16
; CHECK: [[OUT:%.+]] = getelementptr inbounds i8, ptr addrspace(4) [[SEGMENT]], i32 8
; CHECK-NEXT: load ptr addrspace(1), ptr addrspace(4) [[OUT]], align 8, !invariant.load !{}, !nonnull !{}, !align !{i64 8}
; NO-OS: getelementptr inbounds i8, ptr addrspace(4) %{{.+}}, i32 36
; RESULT: argument 2: i64[1]: 321
define amdgpu_kernel void @sum(i8 %a, i16 %b, ptr addrspace(1) nonnull align 8 %out, i64 %c) {
  %x = zext i8 %a to i64
  %y = zext i16 %b to i64
  %xy = add i64 %x, %y
  %total = add i64 %xy, %c
  store i64 %total, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @special(
; CHECK: [[RECORD:%.+]] = getelementptr inbounds i8, ptr addrspace(4) %{{.+}}, i32 32
; CHECK-NEXT: load i32, ptr addrspace(4) [[RECORD]]
; CHECK-NEXT: add i32 %v, %early
; CHECK-NEXT: store i32 %sum, ptr addrspace(1) %out
; WHY: argument 0 stays an argument, because it may arrive in registers
; WHY: argument 1 stays an argument, because a load cannot say `noalias`
define amdgpu_kernel void @special(i32 inreg %early, ptr addrspace(1) noalias %out, ptr addrspace(4) byref(i32) align 32 %record) {
  %v = load i32, ptr addrspace(4) %record
  %sum = add i32 %v, %early
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @callable(
; CHECK-NEXT: ret i32 %a
define i32 @callable(i32 %a) {
  ret i32 %a
}
