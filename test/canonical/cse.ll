; RUN: wavefold-opt %s --passes cse | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare void @use(...)

; CHECK-LABEL: @promises(
; CHECK-NEXT: %a = add nuw i32 %x, %y
; CHECK-NEXT: %v = load i32, ptr %p, align 4, !noundef !0{{$}}
; CHECK-NEXT: %s = sub i32 %x, %y
; CHECK-NEXT: %t = sub i32 %y, %x
; CHECK-NEXT: @use(i32 %a, i32 %a, i32 %v, i32 %v, i32 %s, i32 %t)
define void @promises(i32 %x, i32 %y, ptr %p) {
  %a = add nuw nsw i32 %x, %y
  %b = add nuw i32 %y, %x
  %v = load i32, ptr %p, align 4, !noundef !0, !range !1
  %w = load i32, ptr %p, align 4, !noundef !0
  %s = sub i32 %x, %y
  %t = sub i32 %y, %x
  call void (...) @use(i32 %a, i32 %b, i32 %v, i32 %w, i32 %s, i32 %t)
  ret void
}

; CHECK-LABEL: @memory(
; CHECK: @use(i32 %a, i32 %stored, i32 %waited, i32 %v, i32 %w, i32 %m, i32 %n, ptr addrspace(5) %s, ptr addrspace(5) %t)
define void @memory(ptr %p, ptr %q) {
  %s = alloca i32, addrspace(5)
  %t = alloca i32, addrspace(5)
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %stored = load i32, ptr %p
  call void @llvm.amdgcn.wave.barrier()
  %waited = load i32, ptr %p
  %v = load volatile i32, ptr %p
  %w = load volatile i32, ptr %p
  %m = load atomic i32, ptr %p monotonic, align 4
  %n = load atomic i32, ptr %p monotonic, align 4
  call void (...) @use(i32 %a, i32 %stored, i32 %waited, i32 %v, i32 %w, i32 %m, i32 %n, ptr addrspace(5) %s, ptr addrspace(5) %t)
  ret void
}

; CHECK-LABEL: @blocks(
; CHECK: @use(i32 %a, i32 %v, i64 %fewer, i32 %only)
; CHECK: @use(i32 %a, i32 %after, i32 %late)
define void @blocks(i32 %x, ptr %p, i1 %c) {
entry:
  %a = mul i32 %x, 3
  %v = load i32, ptr %p
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br i1 %c, label %then, label %join
then:
  %b = mul i32 %x, 3
  %w = load i32, ptr %p
  %fewer = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %only = mul i32 %x, 5
  call void (...) @use(i32 %b, i32 %w, i64 %fewer, i32 %only)
  br label %join
join:
  %d = mul i32 %x, 3
  %after = load i32, ptr %p
  %late = mul i32 %x, 5
  call void (...) @use(i32 %d, i32 %after, i32 %late)
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK: @use(i64 %a, i64 %a, i64 %killed, i64 %t0, i64 %t1)
define amdgpu_ps void @lanes(i1 %c) {
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  call void @llvm.amdgcn.kill(i1 %c)
  %killed = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %t0 = call i64 @llvm.amdgcn.s.memtime()
  %t1 = call i64 @llvm.amdgcn.s.memtime()
  call void (...) @use(i64 %a, i64 %b, i64 %killed, i64 %t0, i64 %t1)
  ret void
}

!0 = !{}
!1 = !{i32 0, i32 8}
