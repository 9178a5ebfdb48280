; Each reason for which raise-retry-loops leaves a loop.
; RUN: wavefold-opt %s --mcpu gfx942 --passes raise-retry-loops --verify-diagnostics \
; RUN:   | FileCheck %s --implicit-check-not atomicrmw
; CHECK-COUNT-20: = cmpxchg
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @volatile(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add i32 %seen, %x
  ; expected-remark @below {{each volatile access must happen}}
  %pair = cmpxchg volatile ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @unoptimized(ptr addrspace(1) %p, ptr addrspace(1) %out) noinline optnone {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add i32 %seen, %x
  ; expected-remark @below {{`optnone`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @strict(ptr addrspace(1) %p, ptr addrspace(1) %out) strictfp {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %old = bitcast i32 %seen to float
  %result = fadd float %old, %f
  %new = bitcast float %result to i32
  ; expected-remark @below {{`strictfp`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @flushes(ptr addrspace(1) %p, ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %old = bitcast i32 %seen to float
  %result = fadd float %old, %f
  %new = bitcast float %result to i32
  ; expected-remark @below {{the loop flushes denormals}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @multiplies(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = mul i32 %seen, %x
  ; expected-remark @below {{not one atomic operation}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @subtracts_from(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = sub i32 %x, %seen
  ; expected-remark @below {{not one atomic operation}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @doubles(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add i32 %seen, %seen
  ; expected-remark @below {{not one atomic operation}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @compares_floats(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %old = bitcast i32 %seen to float
  %less = fcmp olt float %old, %f
  %result = select i1 %less, float %f, float %old
  %new = bitcast float %result to i32
  ; expected-remark @below {{treats NaNs and signed zeros}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @succeeds_by_float(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %f = sitofp i32 %x to float
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %old = bitcast i32 %seen to float
  %result = fadd float %old, %f
  %new = bitcast float %result to i32
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  %now = bitcast i32 %found to float
  %same = fcmp oeq float %now, %old
  br i1 %same, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @skips_on_a_guess(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = add i32 0, 40
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %skip = icmp sge i32 %seen, %x
  br i1 %skip, label %done, label %try
try:
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @skips_on_a_stale_read(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %out
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %skip = icmp sge i32 %seen, %x
  br i1 %skip, label %done, label %try
try:
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @skips_the_wrong_way(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %new = call i32 @llvm.smax.i32(i32 %seen, i32 %x)
  %skip = icmp slt i32 %seen, %x
  br i1 %skip, label %done, label %try
try:
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @first_try_is_untested(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  %beaten = icmp sge i32 %found, %x
  %stop = or i1 %ok, %beaten
  br i1 %stop, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @counts_tries(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %tries = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %tries, 1
  %new = add i32 %seen, %x
  ; expected-remark @below {{carries more than the value}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @stores(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add i32 %seen, %x
  ; expected-remark @below {{does more than retry}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  store i32 %found, ptr addrspace(1) %out
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @reads_twice(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %again = load i32, ptr addrspace(1) %p
  %new = add i32 %seen, %x
  ; expected-remark @below {{does more than retry}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %again, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @locks(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  br label %loop
loop:
  %seen = add i32 0, 0
  ; expected-remark @below {{does not expect the value that it last saw}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %x syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @moves(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %new = add i32 %seen, %x
  %next = getelementptr i32, ptr addrspace(1) %p, i32 %seen
  ; expected-remark @below {{the address changes between tries}}
  %pair = cmpxchg ptr addrspace(1) %next, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @reads_in_another_scope(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %p acquire, align 4
  %new = add i32 %seen, %x
  ; expected-remark @below {{synchronizes in another scope}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @forks(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = xor i32 %id, 21
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %join ]
  %new = add i32 %seen, %x
  ; expected-remark @below {{has branches or loops of its own}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new syncscope("agent") monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %ok = extractvalue { i32, i1 } %pair, 1
  br i1 %ok, label %side, label %join
side:
  br label %join
join:
  br i1 %ok, label %done, label %loop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %seen, ptr addrspace(1) %slot
  ret void
}
