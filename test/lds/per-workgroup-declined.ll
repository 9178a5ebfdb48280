; Each reason why an atomic does not gather in LDS.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes privatize-atomics -o %t.ll --report text 2>&1 \
; RUN:   | grep privatize-atomics | FileCheck %s
; RUN: not grep per_workgroup %t.ll

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [32768 x i8] poison
@rest = external addrspace(3) global [0 x i8]

declare void @elsewhere()

; CHECK: in @helper: it is not in the body of a kernel
define void @helper(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @used: its result is used
define amdgpu_kernel void @used(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  store i32 %old, ptr addrspace(1) %p
  ret void
}

; CHECK: in @ordered: it orders other accesses
define amdgpu_kernel void @ordered(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") release
  ret void
}

; CHECK: in @volatile: it is volatile
define amdgpu_kernel void @volatile(ptr addrspace(1) %p) {
  %old = atomicrmw volatile add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @exchange: two of its kind do not combine
define amdgpu_kernel void @exchange(ptr addrspace(1) %p) {
  %old = atomicrmw xchg ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @optnone: the kernel is `optnone`
define amdgpu_kernel void @optnone(ptr addrspace(1) %p) noinline optnone {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @flat: its pointer is not known to be a plain global one
define amdgpu_kernel void @flat(ptr addrspace(1) %p) {
  %q = load ptr, ptr addrspace(1) %p
  %old = atomicrmw add ptr %q, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @narrow_scope: its scope is narrower
define amdgpu_kernel void @narrow_scope(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("wavefront") monotonic
  ret void
}

; CHECK: in @byte: its type is not a number of 32 or 64 bits
define amdgpu_kernel void @byte(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i8 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @unaligned: it is not aligned
define amdgpu_kernel void @unaligned(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic, align 2
  ret void
}

; CHECK: in @loaded_base: its base address is not known to be the same
define amdgpu_kernel void @loaded_base(ptr addrspace(1) %p) {
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %old = atomicrmw add ptr addrspace(1) %q, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @byte_index: its index counts in steps that are not whole entries
define amdgpu_kernel void @byte_index(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %i = and i32 %x, 12
  %cell = getelementptr i8, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @unbounded: its index has no small bound
define amdgpu_kernel void @unbounded(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %x
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @negative: its index has no small bound
define amdgpu_kernel void @negative(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %i = srem i32 %x, 8
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @picked: one work-item does it for the workgroup already
define amdgpu_kernel void @picked(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp eq i32 %id, 0
  br i1 %c, label %then, label %done
then:
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  br label %done
done:
  ret void
}

; CHECK: in @one_wave: the workgroup is one wave
define amdgpu_kernel void @one_wave(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @own_entry: each work-item updates an entry of its own
define amdgpu_kernel void @own_entry(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @strict: the kernel is `strictfp`
define amdgpu_kernel void @strict(ptr addrspace(1) %p) strictfp {
  %old = atomicrmw fadd ptr addrspace(1) %p, float 1.0 syncscope("agent") monotonic
  ret void
}

; CHECK: in @float_table: the sum would be rounded differently
define amdgpu_kernel void @float_table(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %i = and i32 %x, 7
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw fadd ptr addrspace(1) %cell, float 1.0 syncscope("agent") monotonic
  ret void
}

; CHECK: in @calls: the kernel calls code that may read it
define amdgpu_kernel void @calls(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  call void @elsewhere()
  ret void
}

; CHECK: in @tokens: the kernel controls convergence with tokens
define amdgpu_kernel void @tokens(ptr addrspace(1) %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @releases: the kernel synchronizes with other workgroups
define amdgpu_kernel void @releases(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  fence syncscope("agent") release
  ret void
}

; CHECK: in @polls: the kernel polls memory in a loop
define amdgpu_kernel void @polls(ptr addrspace(1) %p, ptr addrspace(1) noalias %q) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  br label %wait
wait:
  %flag = load atomic i32, ptr addrspace(1) %q syncscope("agent") monotonic, align 4
  %c = icmp eq i32 %flag, 0
  br i1 %c, label %wait, label %done
done:
  ret void
}

; CHECK: in @read_later: a later access of the kernel may be to the same memory
define amdgpu_kernel void @read_later(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %x = load i32, ptr addrspace(1) %q
  ret void
}

; CHECK: in @other_kind: a later access
define amdgpu_kernel void @other_kind(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %other = atomicrmw xchg ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK: in @endless: the kernel has a path that never returns
define amdgpu_kernel void @endless(ptr addrspace(1) %p, i1 %c) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}

; CHECK: in @lane_skips: some work-items may skip a barrier
define amdgpu_kernel void @lane_skips(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %c = icmp ult i32 %id, 100
  br i1 %c, label %then, label %done
then:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}

; CHECK: in @wave_skips: some work-items may skip a barrier
define amdgpu_kernel void @wave_skips(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %c = icmp ult i32 %first, 64
  br i1 %c, label %then, label %done
then:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}

; Both inputs of the phi are the same for the workgroup, but the choice between them is not.
; CHECK: in @wave_chooses: some work-items may skip a barrier
define amdgpu_kernel void @wave_chooses(ptr addrspace(1) %p, i1 %a, i1 %b) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %c = icmp eq i32 %first, 0
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %waits = phi i1 [ %a, %side ], [ %b, %entry ]
  br i1 %waits, label %then, label %done
then:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}

; The same choice, which reaches the branch only in the next round.
; CHECK: in @wave_carries: some work-items may skip a barrier
define amdgpu_kernel void @wave_carries(ptr addrspace(1) %p, i1 %a, i1 %b) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %c = icmp eq i32 %first, 0
  br label %loop
loop:
  %goes_on = phi i1 [ true, %entry ], [ %next, %join ]
  br i1 %goes_on, label %body, label %done
body:
  call void @llvm.amdgcn.s.barrier()
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %next = phi i1 [ %a, %side ], [ %b, %body ]
  br label %loop
done:
  ret void
}

; The two divergent branches share a block, and only the second can pass the barrier by.
; CHECK: in @shared_side: some work-items may skip a barrier
define amdgpu_kernel void @shared_side(ptr addrspace(1) %p, i1 %mode) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %c = icmp ult i32 %id, 100
  br i1 %mode, label %second, label %first
first:
  br i1 %c, label %side, label %wait
second:
  br i1 %c, label %side, label %done
side:
  br label %wait
wait:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}

; CHECK: in @last_one: one work-item does it for the workgroup already
define amdgpu_kernel void @last_one(ptr addrspace(1) %p, i32 %last) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp eq i32 %id, %last
  br i1 %c, label %then, label %done
then:
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  br label %done
done:
  ret void
}

; CHECK: in @dynamic: the kernel has dynamic LDS
define amdgpu_kernel void @dynamic(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  store i8 0, ptr addrspace(3) @rest
  ret void
}

; CHECK: in @crowded: 4 more bytes of LDS would take the workgroups of 256 lanes on a compute unit from 2 to 1
define amdgpu_kernel void @crowded(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  store i8 0, ptr addrspace(3) @tile
  ret void
}
