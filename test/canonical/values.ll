; RUN: wavefold-opt %s --passes canonicalize -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -passes=verify --disable-output %t.ll
; RUN: wavefold-opt %t.ll --passes canonicalize,cse,dce | diff %t.ll -
; RUN: wavefold-opt %s --passes default | FileCheck %s --check-prefix=DEFAULT
; RUN: wavefold-opt %s --passes 'canonicalize{explain}' --report text --disable-output 2>&1 | FileCheck %s --check-prefix=WHY
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @sums(
; CHECK-NEXT: %d = add i32 %x, 2
; CHECK-NEXT: ret i32 %d
; DEFAULT: %a = add i32 1, %x
define i32 @sums(i32 %x) {
  %a = add i32 1, %x
  %b = add nsw i32 %a, 2
  %c = add i32 %b, 3
  %d = sub i32 %c, 4
  ret i32 %d
}

; CHECK-LABEL: @proved_flags(
; CHECK-NEXT: %b = add nuw nsw i8 %x, 3
; CHECK-NEXT: %d = add i8 %y, -56
define <2 x i8> @proved_flags(i8 %x, i8 %y) {
  %a = add nuw nsw i8 %x, 1
  %b = add nuw nsw i8 %a, 2
  %c = add nsw i8 %y, 100
  %d = add nsw i8 %c, 100
  %u = insertelement <2 x i8> poison, i8 %b, i32 0
  %v = insertelement <2 x i8> %u, i8 %d, i32 1
  ret <2 x i8> %v
}

; CHECK-LABEL: @vectors(
; CHECK-NEXT: %b = and <2 x i32> %x, splat (i32 4)
; CHECK-NEXT: %whole = select i1 %c, <2 x i32> splat (i32 1), <2 x i32> zeroinitializer
; CHECK-NEXT: %r = add <2 x i32> %b, %whole
define <2 x i32> @vectors(<2 x i32> %x, i1 %c) {
  %z = add <2 x i32> %x, zeroinitializer
  %a = and <2 x i32> %z, <i32 6, i32 6>
  %b = and <2 x i32> %a, splat (i32 12)
  %whole = select i1 %c, <2 x i32> splat (i32 1), <2 x i32> zeroinitializer
  %r = add <2 x i32> %b, %whole
  ret <2 x i32> %r
}

; CHECK-LABEL: @poison_stays_hidden(
; CHECK-NEXT: %and = select i1 %c, i1 %x, i1 false
; CHECK-NEXT: %any = select i1 %and, i32 %y, i32 undef
define i32 @poison_stays_hidden(i1 %c, i1 %x, i32 %y) {
  %and = select i1 %c, i1 %x, i1 false
  %any = select i1 %and, i32 %y, i32 undef
  ret i32 %any
}

; CHECK-LABEL: @floats(
; CHECK-NEXT: %zero = fadd float %x, 0.0
; CHECK-NEXT: %times = fmul float %zero, 3.0
; CHECK-NEXT: %denormal = fmul float 0x3810000000000000, 5.0
; WHY: operand 1 is not -0.0
define float @floats(float %x) {
  %one = fmul float 1.0, %x
  %zero = fadd float %one, 0.0
  %three = fadd float 1.0, 2.0
  %times = fmul float %zero, %three
  %denormal = fmul float 0x3810000000000000, 0.5
  %r = fadd float %times, %denormal
  ret float %r
}

; CHECK-LABEL: @flushes(
; CHECK-NEXT: fmul float %x, 1.0
define float @flushes(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %one = fmul float %x, 1.0
  ret float %one
}

; CHECK-LABEL: @wide(
; CHECK-NEXT: add i256 %x, 3
define i256 @wide(i256 %x) {
  %c = add i256 1, 2
  %r = add i256 %x, %c
  ret i256 %r
}

; CHECK-LABEL: @constant_expression(
; CHECK-NEXT: ret ptr inttoptr (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 5) to ptr)
define ptr @constant_expression() {
  ret ptr inttoptr (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 5) to ptr)
}

; CHECK-LABEL: @untouched(
; CHECK-NEXT: add i32 %x, 0
define i32 @untouched(i32 %x) noinline optnone {
  %r = add i32 %x, 0
  ret i32 %r
}

; Only what the facts fix, and only a value that is uniform where it is read.
; CHECK-LABEL: @lanes(
; CHECK: %y = call i32 @llvm.amdgcn.workitem.id.y()
; CHECK: %size = call i32 @llvm.amdgcn.wavefrontsize()
; CHECK: %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %next)
; WHY: the value may differ between lanes
define amdgpu_kernel void @lanes(ptr addrspace(1) %out) {
entry:
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %size
  %more = icmp ult i32 %next, %y
  br i1 %more, label %loop, label %done
done:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %next)
  store i32 %first, ptr addrspace(1) %out
  ret void
}
