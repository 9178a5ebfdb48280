; The retry loops that become one atomic.
; RUN: wavefold-opt %s --mcpu gfx942 --passes raise-retry-loops --verify-each --verify-diagnostics -o %t.ll
; RUN: FileCheck %s --implicit-check-not cmpxchg --implicit-check-not phi < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @add(
; CHECK-NOT: load
; CHECK: atomicrmw add ptr addrspace(1) %p, i32
define amdgpu_kernel void @add(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add nsw i32 %x, %seen
  ; expected-remark @below {{became one atomic `add`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @subtract_weak(
; CHECK: atomicrmw sub ptr addrspace(1) %p, i32
define amdgpu_kernel void @subtract_weak(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = sub i32 %seen, %x
  ; expected-remark @below {{became one atomic `sub`}}
  %pair = cmpxchg weak ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @compares_values(
; CHECK: atomicrmw xor ptr addrspace(1) %p, i32
define amdgpu_kernel void @compares_values(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = xor i32 %seen, %x
  ; expected-remark @below {{became one atomic `xor`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  %same = icmp eq i32 %found, %seen
  br i1 %same, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @nand(
; CHECK: atomicrmw nand ptr addrspace(1) %p, i32
define amdgpu_kernel void @nand(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %both = and i32 %seen, %x
  %new = xor i32 %both, -1
  ; expected-remark @below {{became one atomic `nand`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @exchange(
; CHECK: atomicrmw xchg ptr addrspace(1) %p, i32
define amdgpu_kernel void @exchange(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  ; expected-remark @below {{became one atomic `xchg`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @selects(
; CHECK: atomicrmw umin ptr addrspace(1) %p, i32
define amdgpu_kernel void @selects(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %less = icmp ugt i32 %x, %seen
  %new = select i1 %less, i32 %seen, i32 %x
  ; expected-remark @below {{became one atomic `umin`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; A union of a float and an integer, read by an atomic that changes nothing.
; CHECK-LABEL: @reads_in_each_round(
; CHECK-NOT: atomicrmw or
; CHECK: atomicrmw fadd ptr addrspace(1) %p, float
define amdgpu_kernel void @reads_in_each_round(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  br label %loop
loop:
  %seen = atomicrmw or ptr addrspace(1) %p, i32 0 syncscope("agent") monotonic
  %old = bitcast i32 %seen to float
  %result = fadd float %f, %old
  %new = bitcast float %result to i32
  ; expected-remark @below {{became one atomic `fadd`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @volatile_read_stays(
; CHECK: load volatile
; CHECK: atomicrmw fmax ptr addrspace(1) %p, float
define amdgpu_kernel void @volatile_read_stays(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  br label %loop
loop:
  %seen = load volatile i32, ptr addrspace(1) %p
  %old = bitcast i32 %seen to float
  %result = call float @llvm.maxnum.f32(float %old, float %f)
  %new = bitcast float %result to i32
  ; expected-remark @below {{became one atomic `fmax`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @starts_from_a_guess(
; CHECK: atomicrmw or ptr addrspace(1) %p, i32
define amdgpu_kernel void @starts_from_a_guess(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = add i32 0, 0
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = or i32 %seen, %x
  ; expected-remark @below {{became one atomic `or`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

; What a lane saw when it left early depends on the schedule; whether it changed memory does not.
; CHECK-LABEL: @skips_when_unchanged(
; CHECK: atomicrmw and ptr addrspace(1) %p, i32
define amdgpu_kernel void @skips_when_unchanged(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %new = and i32 %seen, %x
  %skip = icmp eq i32 %new, %seen
  br i1 %skip, label %done, label %try
try:
  ; expected-remark @below {{became one atomic `and`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %changed = icmp ne i32 %new, %seen
  store i1 %changed, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @stores_if_greater(
; CHECK: atomicrmw max ptr addrspace(1) %p, i32
define amdgpu_kernel void @stores_if_greater(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %skip = icmp sge i32 %seen, %x
  br i1 %skip, label %done, label %try
try:
  ; expected-remark @below {{became one atomic `max`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %changed = icmp slt i32 %seen, %x
  store i1 %changed, ptr addrspace(1) %slot
  ret void
}

; CHECK-LABEL: @tests_at_the_bottom(
; CHECK: atomicrmw umax ptr addrspace(1) %p, i32
define amdgpu_kernel void @tests_at_the_bottom(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  %enter = icmp ult i32 %first, %x
  br i1 %enter, label %loop, label %end
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  ; expected-remark @below {{became one atomic `umax`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  %beaten = icmp uge i32 %found, %x
  %stop = select i1 %ok, i1 true, i1 %beaten
  br i1 %stop, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i1 %ok, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; CHECK-LABEL: @takes_the_reads_ordering(
; CHECK: atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") acquire
define amdgpu_kernel void @takes_the_reads_ordering(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  %new = add i32 %seen, %x
  ; expected-remark @below {{became one atomic `add`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}
