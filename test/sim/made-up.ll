; Made-up inputs grow, shrink and are steered until every kernel runs and every rewrite is reached.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output 2>&1 | FileCheck %s
; CHECK-NOT: not checked
; CHECK:      check: the rewrite by `aggregate-atomics` at {{.*}}made-up.ll:{{[0-9]+}} was not reached
; CHECK-NEXT: check: 5 of 6 rewrites ran
; CHECK-NEXT: check: 7 of 7 kernels checked

; RUN: not wavefold-opt %s --mcpu gfx90a --passes default --check --kernel never 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: error: check: no rewrite ran

; A steered launch finds a wrong rewrite, and is named.
; RUN: sed 's/%%sum, i32 22/%%sum, i32 23/' %s | not wavefold-opt - --check --check-against %s --kernel modes 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: @modes differs in the input: argument 0, {{.*}}, with -9 in argument 1

; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: sed 's/%%sum, i32 11/%%sum, i32 12/' %s > %t.wrong.ll
; RUN: wavefold-run %s --kernel modes --against %t.ll --against %t.wrong.ll | FileCheck %s --check-prefix=AGAINST
; RUN: wavefold-run %s --against %t.ll --json | FileCheck %s --check-prefix=JSON
; AGAINST:      @modes in {{.*}} agrees; instructions {{[0-9]+}}, atomic_lane_ops 4,
; AGAINST-NEXT: @modes in {{.*}}wrong.ll differs at argument 0, index 0: expected
; JSON: {"behind":[{"agrees":true,"counters":{"atomic_lane_ops":
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @far_row(ptr addrspace(1) %rows) "target-cpu"="gfx90a" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr [20000 x i32], ptr addrspace(1) %rows, i32 1, i32 %id
  store i32 %id, ptr addrspace(1) %cell
  ret void
}

@tile = internal addrspace(3) global [12 x i32] poison

define amdgpu_kernel void @twelve(ptr addrspace(1) %sum) "target-cpu"="gfx90a" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %slot
  %value = load volatile i32, ptr addrspace(3) %slot
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %value syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @magic(ptr addrspace(1) %out, ptr addrspace(1) %sum, i32 %mode) "target-cpu"="gfx90a" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %slot
  %wanted = icmp eq i32 %mode, 4097
  br i1 %wanted, label %add, label %done
add:
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %id syncscope("agent") monotonic
  br label %done
done:
  ret void
}

define amdgpu_kernel void @behind(ptr addrspace(1) %row) {
  %before = getelementptr i32, ptr addrspace(1) %row, i32 -30000
  %value = load i32, ptr addrspace(1) %before
  store i32 %value, ptr addrspace(1) %row
  ret void
}

@managed = addrspace(1) externally_initialized global ptr addrspace(1) null

define amdgpu_kernel void @pointers(ptr addrspace(1) %table, { i32, ptr } %view) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr ptr, ptr addrspace(1) %table, i32 %id
  %row = load ptr, ptr addrspace(1) %slot
  %value = load i32, ptr %row
  %keys = extractvalue { i32, ptr } %view, 1
  %key = load i32, ptr %keys
  %sum = load ptr addrspace(1), ptr addrspace(1) @managed
  atomicrmw add ptr addrspace(1) %sum, i32 %value monotonic
  ret void
}

; No one launch reaches both atomics, and the second needs a value in memory too.
define amdgpu_kernel void @modes(ptr addrspace(1) %sum, i32 %mode, ptr addrspace(1) %keys) {
  switch i32 %mode, label %end [ i32 700, label %first
                                 i32 -9, label %look ]
first:
  atomicrmw add ptr addrspace(1) %sum, i32 11 monotonic
  br label %end
look:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %keys, i32 %id
  %key = load i32, ptr addrspace(1) %slot
  %found = icmp eq i32 %key, 123456
  br i1 %found, label %second, label %end
second:
  atomicrmw add ptr addrspace(1) %sum, i32 22 monotonic
  br label %end
end:
  ret void
}

define amdgpu_kernel void @never(ptr addrspace(1) %sum, i32 %number) {
  store i32 1, ptr addrspace(1) %sum
  %square = mul i32 %number, %number
  %is_two = icmp eq i32 %square, 2
  br i1 %is_two, label %add, label %end
add:
  atomicrmw add ptr addrspace(1) %sum, i32 1 monotonic
  br label %end
end:
  ret void
}
