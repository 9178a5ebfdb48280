; Retry loops as structured front ends leave them: one exit, and flags for `break`.
; RUN: wavefold-opt %s --mcpu gfx942 --passes raise-retry-loops --verify-each --verify-diagnostics --check -o %t.ll
; RUN: FileCheck %s --implicit-check-not cmpxchg --implicit-check-not 'phi i1' < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: opt -S -passes=debugify %s | wavefold-opt - --mcpu gfx90a --passes default --verify-each | opt -passes=verify -disable-output
target triple = "amdgcn-amd-amdhsa"

; loop { seen = cas(p, old, old + v); if seen == old { break } old = seen }
; CHECK-LABEL: @breaks(
; CHECK-NOT: load
; CHECK: [[OLD:%.*]] = atomicrmw add
; CHECK: store i32 [[OLD]]
define amdgpu_kernel void @breaks(ptr addrspace(1) %base, ptr addrspace(1) %out) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %base, i32 1
  %first = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  br label %head
head:
  %again = phi i1 [ true, %entry ], [ %go_on, %join ]
  %old = phi i32 [ %first, %entry ], [ %next, %join ]
  %v = phi i32 [ %x, %entry ], [ %v.body, %join ]
  br i1 %again, label %body, label %done
body:
  %old.body = phi i32 [ %old, %head ]
  %v.body = phi i32 [ %v, %head ]
  %same = getelementptr i32, ptr addrspace(1) %base, i32 1
  %new = add i32 %old.body, %v.body
  ; expected-remark @below {{became one atomic `add`}}
  %pair = cmpxchg ptr addrspace(1) %same, i32 %old.body, i32 %new syncscope("agent") monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %is_done = icmp eq i32 %seen, %old.body
  br i1 %is_done, label %break, label %continue
break:
  br label %join
continue:
  br label %join
join:
  %broke = phi i32 [ 1, %break ], [ 0, %continue ]
  %next = phi i32 [ %old.body, %break ], [ %seen, %continue ]
  %go_on = icmp eq i32 %broke, 0
  br label %head
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %slot
  ret void
}

; loop { old = *p; if old >= x { break } if cas(p, old, x) { break } }
; CHECK-LABEL: @two_breaks(
; CHECK: atomicrmw max
define amdgpu_kernel void @two_breaks(ptr addrspace(1) %p) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %old = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %is_less = icmp slt i32 %old, %x
  br i1 %is_less, label %try, label %latch
try:
  ; expected-remark @below {{became one atomic `max`}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %x syncscope("agent") monotonic monotonic
  %swapped = extractvalue { i32, i1 } %pair, 1
  br label %latch
latch:
  %stop = phi i1 [ true, %head ], [ %swapped, %try ]
  br i1 %stop, label %done, label %head
done:
  ret void
}

; A flag that tells the second try from the first is no scaffolding.
; CHECK-LABEL: @remembers_a_failure(
; CHECK: phi i1
; CHECK: cmpxchg
define amdgpu_kernel void @remembers_a_failure(ptr addrspace(1) %p) {
entry:
  br label %head
head:
  %is_first = phi i1 [ true, %entry ], [ false, %head ]
  %old = phi i32 [ 0, %entry ], [ %seen, %head ]
  %step = select i1 %is_first, i32 1, i32 2
  %new = add i32 %old, %step
  ; expected-remark @below {{the loop does not expect the value that it last saw}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new syncscope("agent") monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %head
done:
  ret void
}
