; Which loops accumulate-atomics takes an atomic out of, and each reason for which it does not.
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'accumulate-atomics{floats=exact}' --verify-each --verify-diagnostics \
; RUN:   | opt -passes=verify -disable-output
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison
declare void @unknown()

define amdgpu_kernel void @restrict(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  store i32 %i, ptr addrspace(1) %other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @other_memory(ptr addrspace(1) %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  store i32 %i, ptr addrspace(3) @shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @next_word(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %beside = getelementptr i8, ptr addrspace(1) %p, i32 4
  store i32 %i, ptr addrspace(1) %beside
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @cannot_wrap(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add nsw i32 %i, 64
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @odd_stride(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  %stride = or i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add nuw i32 %i, %stride
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @unrolled(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  %end = and i32 %n, -4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 4
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @constant_bound(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @float_maximum(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw fmax ptr addrspace(1) %p, float 1.0 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @harmless_intrinsics(ptr addrspace(1) noalias %p, ptr addrspace(8) %buffer, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %word = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %i, i32 0, i32 0)
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 273, i32 15, i32 15, i1 false)
  %distance = call i32 @llvm.amdgcn.sad.u8(i32 %moved, i32 %i, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %distance monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @may_skip_the_bound(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{not known to end}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @may_wrap_below_the_bound(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @bound_may_be_the_largest(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @stride_may_be_zero(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add nsw i32 %i, %n
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @waits(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the loop polls memory}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %flag = load atomic i32, ptr addrspace(1) %other monotonic, align 4
  %next = add i32 %i, 1
  %more = icmp eq i32 %flag, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @may_alias(ptr addrspace(1) %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{may alias its address}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  load i32, ptr addrspace(1) %other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @overlaps(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{may alias its address}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %inside = getelementptr i8, ptr addrspace(1) %p, i32 3
  load i8, ptr addrspace(1) %inside
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @another_operation(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{may alias its address}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  atomicrmw xor ptr addrspace(1) %p, i32 1 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @fence(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{a barrier or a fence}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  fence release
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @barrier(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{a barrier or a fence}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @call(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{effects are unknown}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  call void @unknown()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @volatile_store(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the loop holds a volatile access}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  store volatile i32 0, ptr addrspace(1) %other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @release_store(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{stronger than relaxed}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  store atomic i32 0, ptr addrspace(1) %other release, align 4
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @old_value(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{uses the old value}}
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %other
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @ordered(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{it orders other accesses}}
  atomicrmw add ptr addrspace(1) %p, i32 1 release
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @volatile(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{each volatile access must happen}}
  atomicrmw volatile add ptr addrspace(1) %p, i32 1 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @exchange(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the order of its updates matters}}
  atomicrmw xchg ptr addrspace(1) %p, i32 %i monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @exact_sum(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{rounds differently}}
  atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @unoptimized(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) noinline optnone {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{`optnone`}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @moving_address(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %i
  ; expected-remark @below {{the address changes in the loop}}
  atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!100 = distinct !{!100}
!101 = distinct !{!101, !100}
!102 = !{!101}

define amdgpu_kernel void @scoped(ptr addrspace(1) %p, ptr addrspace(1) %other, i32 %n) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !102)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i monotonic, !alias.scope !102
  store i32 %i, ptr addrspace(1) %other, !noalias !102
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @scoped_for_one_round(ptr addrspace(1) %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !102)
  ; expected-remark @below {{may alias its address}}
  atomicrmw add ptr addrspace(1) %p, i32 %i monotonic, !alias.scope !102
  store i32 %i, ptr addrspace(1) %other, !noalias !102
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

@dynamic = internal addrspace(3) global [0 x i32] poison
@also_dynamic = internal addrspace(3) global [0 x i32] poison

define amdgpu_kernel void @dynamic_lds(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{may alias its address}}
  atomicrmw add ptr addrspace(3) @dynamic, i32 %i monotonic
  %seen = load i32, ptr addrspace(3) @also_dynamic
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @grid_stride(ptr addrspace(1) %p, ptr addrspace(4) %size, i32 %n) {
entry:
  %step = load i32, ptr addrspace(4) %size, !range !{i32 1, i32 0}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i monotonic
  %next = add nsw i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @range_wraps_over_zero(ptr addrspace(1) %p, ptr addrspace(4) %size, i32 %n) {
entry:
  %step = load i32, ptr addrspace(4) %size, !range !{i32 2, i32 1}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %p, i32 %i monotonic
  %next = add nsw i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @follows_links(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{not known to end}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %link = getelementptr i32, ptr addrspace(1) %other, i32 %i
  %next = load i32, ptr addrspace(1) %link
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @function_must_progress(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %link = getelementptr i32, ptr addrspace(1) %other, i32 %i
  %next = load i32, ptr addrspace(1) %link
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @loop_must_progress(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %link = getelementptr i32, ptr addrspace(1) %other, i32 %i
  %next = load i32, ptr addrspace(1) %link
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done, !llvm.loop !103
done:
  ret void
}

!103 = distinct !{!103, !104}
!104 = !{!"llvm.loop.mustprogress"}

define amdgpu_kernel void @for_ever(ptr addrspace(1) %p) mustprogress {
entry:
  br label %loop
loop:
  ; expected-remark @below {{not known to end}}
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  br label %loop
}

define amdgpu_kernel void @takes_tickets(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %ticket = atomicrmw add ptr addrspace(1) %other, i32 1 monotonic
  store i32 %ticket, ptr addrspace(3) @shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @waits_for_a_ticket(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the loop polls memory}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %ticket = atomicrmw add ptr addrspace(1) %other, i32 1 monotonic
  %next = add i32 %i, 1
  %is_patient = icmp ult i32 %next, %n
  %is_waiting = icmp ne i32 %ticket, 7
  %more = and i1 %is_patient, %is_waiting
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @polls_in_every_round(ptr addrspace(1) noalias %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the loop polls memory}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %seen = atomicrmw or ptr addrspace(1) %other, i32 0 monotonic
  store i32 %seen, ptr addrspace(3) @shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @updates_commute(ptr addrspace(1) %p, ptr addrspace(1) %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  %bin = getelementptr i32, ptr addrspace(1) %other, i32 %i
  ; expected-remark @below {{the address changes in the loop}}
  atomicrmw sub ptr addrspace(1) %bin, i32 1 monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @gathers_an_answer(ptr addrspace(1) noalias %p, ptr addrspace(1) %flag) mustprogress {
entry:
  br label %loop
loop:
  %seen = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{the loop polls memory}}
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %answer = atomicrmw and ptr addrspace(1) %flag, i32 1 monotonic
  %next = or i32 %seen, %answer
  %more = icmp eq i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
