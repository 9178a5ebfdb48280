; What else a retry loop may read, and tests against a constant as LLVM spells them.
; RUN: wavefold-opt %s --mcpu gfx942 --passes raise-retry-loops --verify-diagnostics --check | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @may_read_its_cell(
; CHECK: cmpxchg
define amdgpu_kernel void @may_read_its_cell(ptr addrspace(1) %p, ptr addrspace(1) %other) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %loaded = load i32, ptr addrspace(1) %other
  %new = add i32 %seen, %loaded
  ; expected-remark @below {{another load in the loop may read the address}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @reads_elsewhere(
; CHECK: atomicrmw add
define amdgpu_kernel void @reads_elsewhere(ptr addrspace(1) noalias %p, ptr addrspace(1) %other) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %loaded = load i32, ptr addrspace(1) %other
  %new = add i32 %seen, %loaded
  ; expected-remark @below {{became one atomic `add`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @at_least(
; CHECK: atomicrmw max
define amdgpu_kernel void @at_least(ptr addrspace(1) %p) {
entry:
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %again, %try ]
  %is_enough = icmp sgt i32 %seen, 49
  br i1 %is_enough, label %done, label %try
try:
  ; expected-remark @below {{became one atomic `max`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 50 syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  %again = extractvalue { i32, i1 } %pair, 0
  br i1 %ok, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @at_most(
; CHECK: atomicrmw umin
define amdgpu_kernel void @at_most(ptr addrspace(1) %p) {
entry:
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %again, %try ]
  %is_enough = icmp ult i32 %seen, 51
  br i1 %is_enough, label %done, label %try
try:
  ; expected-remark @below {{became one atomic `umin`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 50 syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  %again = extractvalue { i32, i1 } %pair, 0
  br i1 %ok, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @off_by_two(
; CHECK: cmpxchg
define amdgpu_kernel void @off_by_two(ptr addrspace(1) %p) {
entry:
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %again, %try ]
  %is_enough = icmp sgt i32 %seen, 48
  br i1 %is_enough, label %done, label %try
try:
  ; expected-remark @below {{does not end just when}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 50 syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  %again = extractvalue { i32, i1 } %pair, 0
  br i1 %ok, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @volatile_read_stays(
; CHECK: load volatile
define amdgpu_kernel void @volatile_read_stays(ptr addrspace(1) %p) {
entry:
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %again, %try ]
  %is_enough = icmp sge i32 %seen, 50
  br i1 %is_enough, label %done, label %try
try:
  ; expected-remark @below {{became one atomic `max`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 50 syncscope("agent") monotonic monotonic
  %ok = extractvalue { i32, i1 } %pair, 1
  %again = load volatile i32, ptr addrspace(1) %p
  br i1 %ok, label %done, label %loop
done:
  ret void
}
