; RUN: wavefold-opt %s --mcpu gfx90a --passes infer-address-spaces --verify-each --remarks -o %t.ll 2>%t.remarks
; RUN: FileCheck %s < %t.ll && FileCheck %s --check-prefix=WHY < %t.remarks && llc %t.ll -filetype=null
; RUN: wavefold-run %s --mcpu gfx90a --kernel walk --group-size 1 --arg 'i32[4]' | FileCheck %s --check-prefix=RESULT
; RUN: wavefold-run %t.ll --kernel walk --group-size 1 --arg 'i32[4]' | FileCheck %s --check-prefix=RESULT
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4 x i32] poison

; CHECK-LABEL: @walk(
; CHECK: [[OUT:%.+]] = addrspacecast ptr %out to ptr addrspace(1)
; CHECK-NOT: phi ptr [
; CHECK: [[P:%.+]] = phi ptr addrspace(3)
; CHECK-NOT: phi ptr [
; CHECK: store i32 %n, ptr addrspace(3) [[P]]
; CHECK: icmp ult ptr addrspace(3)
; CHECK: @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 4 [[OUT]], ptr addrspace(3) align 4 @tile
; RESULT: argument 0: i32[4]: 1 3 9 27
define amdgpu_kernel void @walk(ptr %out) {
entry:
  %start = addrspacecast ptr addrspace(3) @tile to ptr
  %end = getelementptr inbounds i32, ptr %start, i64 4
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %n = phi i32 [ 1, %entry ], [ %thrice, %loop ]
  store i32 %n, ptr %p
  %thrice = mul i32 %n, 3
  %next = getelementptr inbounds i32, ptr %p, i64 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr nonnull align 4 %start, i64 16, i1 false)
  ret void
}

; Flat null is -1 in LDS, and every edge from one block passes the same value.
; CHECK-LABEL: @or_null(
; CHECK: [[NULL:%.+]] = addrspacecast ptr null to ptr addrspace(3)
; CHECK: phi ptr addrspace(3) {{.*}}[ [[NULL]], %entry ], [ [[NULL]], %entry ]
; CHECK: icmp ne ptr %{{.+}}, null
define i1 @or_null(i32 %n) {
entry:
  switch i32 %n, label %some [ i32 0, label %join  i32 1, label %join ]
some:
  br label %join
join:
  %p = phi ptr [ null, %entry ], [ null, %entry ], [ addrspacecast (ptr addrspace(3) @tile to ptr), %some ]
  store i32 0, ptr %p
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %shared
}

; CHECK-LABEL: @tests(
; CHECK: and i1 true, false
define i1 @tests() {
  %slot = alloca i32, addrspace(5)
  %p = addrspacecast ptr addrspace(5) %slot to ptr
  %private = call i1 @llvm.amdgcn.is.private(ptr %p)
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %both = and i1 %private, %shared
  ret i1 %both
}

; CHECK-LABEL: @masked_and_back(
; CHECK-NEXT: [[Q:%.+]] = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) @tile, i32 -8)
; CHECK: ret ptr addrspace(3) [[Q]]
define ptr addrspace(3) @masked_and_back() {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 -8)
  %back = addrspacecast ptr %q to ptr addrspace(3)
  ret ptr addrspace(3) %back
}

; CHECK-LABEL: @from_host(
; CHECK: store i32 1, ptr %inside
; CHECK: store i32 2, ptr addrspace(1)
define amdgpu_kernel void @from_host(ptr byref(i32) %inside, ptr addrspace(4) %table) {
  store i32 1, ptr %inside
  %p = load ptr, ptr addrspace(4) %table
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @declined(
; CHECK: store i32 1, ptr %either
; CHECK: store volatile i32 2, ptr %lds
; CHECK: store i32 3, ptr %fixed
; CHECK: call i1 @llvm.amdgcn.is.shared(ptr %far)
; WHY: its pointer may be in more than one address space
; WHY: a volatile access keeps its address space
; WHY: it writes through a pointer to constant memory
; WHY: its pointer may be an offset from null
define i1 @declined(ptr addrspace(3) %a, ptr addrspace(4) %b, ptr %c, i1 %which, i64 %n) {
  %lds = addrspacecast ptr addrspace(3) %a to ptr
  %fixed = addrspacecast ptr addrspace(4) %b to ptr
  %either = select i1 %which, ptr %lds, ptr %c
  %far = getelementptr i8, ptr %lds, i64 %n
  store i32 1, ptr %either
  store volatile i32 2, ptr %lds
  store i32 3, ptr %fixed
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %far)
  ret i1 %shared
}
