; RUN: wavefold-opt %s --mcpu gfx803 -mattr=-unaligned-access-mode --passes legalize-memory --verify-each --remarks -o %t.ll 2>%t.remarks
; RUN: FileCheck %s < %t.ll && FileCheck %s --check-prefix=WHY < %t.remarks && llc %t.ll -filetype=null
; DEFINE: %{launch} = --kernel copy --group-size 1 --arg 'u8[32]:99' --arg 'u8[]:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15'
; RUN: wavefold-run %s %{launch} | FileCheck %s --check-prefix=RESULT
; RUN: wavefold-run %t.ll %{launch} | FileCheck %s --check-prefix=RESULT
target triple = "amdgcn-amd-amdhsa"

; The bytes between the stores keep their value.
; RESULT: argument 0: u8[32]: 0 1 2 3 4 5 6 99 0 1 2 3 4 5 99 99 0 1 2 3 4 5 6 7 0 1 2 99 6 99 99 99
define amdgpu_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(4) align 16 %in) {
  %odd = load i56, ptr addrspace(4) %in, align 2
  store i56 %odd, ptr addrspace(1) %out, align 8
  %halves = load <3 x i16>, ptr addrspace(4) %in, align 8
  %at8 = getelementptr i8, ptr addrspace(1) %out, i32 8
  store <3 x i16> %halves, ptr addrspace(1) %at8, align 1
  %double = load double, ptr addrspace(4) %in, align 1
  %at16 = getelementptr i8, ptr addrspace(1) %out, i32 16
  store double %double, ptr addrspace(1) %at16, align 2
  %record = load <{ i8, [1 x i16] }>, ptr addrspace(4) %in, align 4
  %at24 = getelementptr i8, ptr addrspace(1) %out, i32 24
  store <{ i8, [1 x i16] }> %record, ptr addrspace(1) %at24, align 4
  %sixth = getelementptr i8, ptr addrspace(4) %in, i32 6
  %byte = load i8, ptr addrspace(4) %sixth
  %at28 = getelementptr i8, ptr addrspace(1) %out, i32 28
  store i8 %byte, ptr addrspace(1) %at28
  ret void
}

; CHECK-LABEL: @widened(
; CHECK: [[WORD:%.+]] = load i32, ptr addrspace(4) %p, align 4, !invariant.load !{{[{}0-9]+$}}
; CHECK-NEXT: trunc i32 [[WORD]] to i8
; CHECK: load <4 x float>, ptr addrspace(4) %q, align 16
define amdgpu_kernel void @widened(ptr addrspace(4) %p, ptr addrspace(4) %q) {
  %a = load i8, ptr addrspace(4) %p, align 4, !invariant.load !{}, !range !{i8 0, i8 5}
  %b = load <3 x float>, ptr addrspace(4) %q, align 16
  ret void
}

; CHECK-LABEL: @not_widened(
; CHECK-COUNT-4: load {{(volatile )?}}i8
; WHY: a wider load might reach another page
; WHY: a volatile access must happen as written
; WHY: its address differs between lanes
define amdgpu_kernel void @not_widened(ptr addrspace(1) %changing, ptr addrspace(4) %p) {
  %a = load i8, ptr addrspace(1) %changing, align 4
  %b = load i8, ptr addrspace(4) %p, align 2
  %c = load volatile i8, ptr addrspace(4) %p, align 4
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(4) %p, i32 %id
  %d = load i8, ptr addrspace(4) %mine, align 4
  ret void
}

; Were the whole word invariant, LLVM would take it for the last load, and miss the store.
; CHECK-LABEL: @neighbour_changes(
; CHECK-NEXT: load i8
; WHY: does not keep the bytes beside it from changing
define amdgpu_kernel void @neighbour_changes(ptr addrspace(1) %p) {
  %fixed = load i8, ptr addrspace(1) %p, align 4, !invariant.load !{}
  %next = getelementptr i8, ptr addrspace(1) %p, i32 1
  store i8 7, ptr addrspace(1) %next
  %word = load i32, ptr addrspace(1) %p, align 4
  ret void
}

; CHECK-LABEL: @maybe_private(
; CHECK-COUNT-2: store i32 {{.*}} !nontemporal
define void @maybe_private(ptr %p, ptr %v) {
  store ptr %v, ptr %p, !nontemporal !{i32 1}
  ret void
}

; CHECK-LABEL: @never_private(
; CHECK-NEXT: store ptr
define amdgpu_kernel void @never_private(ptr %p, ptr %v) "amdgpu-no-flat-scratch-init" {
  store ptr %v, ptr %p
  ret void
}

; CHECK-LABEL: @not_split(
; CHECK-NEXT: store volatile i64
; CHECK-NEXT: store atomic i64
; CHECK-NEXT: load <8 x i32>
; CHECK-NEXT: load ptr addrspace(8)
; CHECK-NEXT: load <2048 x i32>
; WHY: a volatile access must happen as written
; WHY: a buffer checks the bounds of each instruction
; WHY: a buffer pointer cannot be taken apart
; WHY: it is larger than 4,096 bytes
define void @not_split(ptr %p, ptr addrspace(7) %buffer) {
  store volatile i64 0, ptr %p
  store atomic i64 0, ptr %p monotonic, align 8
  %a = load <8 x i32>, ptr addrspace(7) %buffer
  %b = load ptr addrspace(8), ptr %p
  %c = load <2048 x i32>, ptr %p
  ret void
}

@byte = addrspace(4) constant i8 7, align 4

; CHECK-LABEL: @small_object(
; CHECK-NEXT: load i8
; WHY: LLVM may come to see that a wider load passes the end of its object
define i8 @small_object() {
  %v = load i8, ptr addrspace(4) @byte, align 4
  ret i8 %v
}
