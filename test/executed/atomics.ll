; RUN: wavefold-opt %s --mcpu gfx1100 --wave-size 64 --passes default --check --trace --verify-each --disable-output \
; RUN:   --kernel run --group-size 70 --arg 'u32[5]' --arg 'u32[70]' --arg i32:3 2>&1 | FileCheck %s
; CHECK-DAG: check: @run agrees
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %cells, ptr addrspace(1) %out, i32 %count) {
entry:
; CHECK-DAG: remark: raise-intrinsic fired
; CHECK-DAG: remark: to-intrinsic fired
  %id = call i32 @llvm.amdgcn.workitem.id.x()
; CHECK-DAG: remark: raise-atomic fired
; CHECK-DAG: remark: export-atomic fired
; CHECK-DAG: combined into one atomic{{.*}} [aggregate-atomics]
; CHECK-DAG: remark: fold-lanes fired
; CHECK-DAG: remark: lower-elect fired
; CHECK-DAG: remark: lower-lane-rank fired
; CHECK-DAG: remark: share-convergent-op fired
  %old = atomicrmw add ptr addrspace(1) %cells, i32 %id syncscope("agent") monotonic
  %ticket = atomicrmw add ptr addrspace(1) %cells, i32 1 syncscope("agent") monotonic
  %both = xor i32 %old, %ticket
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %both, ptr addrspace(1) %own

; CHECK-DAG: remark: count-flags fired
  %is_odd = trunc i32 %id to i1
  %odd = zext i1 %is_odd to i32
  %odds = getelementptr i32, ptr addrspace(1) %cells, i32 1
  %unused = atomicrmw add ptr addrspace(1) %odds, i32 %odd syncscope("agent") monotonic

  %total = getelementptr i32, ptr addrspace(1) %cells, i32 2
  %most = getelementptr i32, ptr addrspace(1) %cells, i32 3
  br label %loop

loop:
; CHECK-DAG: accumulates{{.*}} [accumulate-atomics]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = atomicrmw add ptr addrspace(1) %total, i32 %i syncscope("agent") monotonic
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %retry

retry:
; CHECK-DAG: became one atomic{{.*}} [raise-retry-loops]
  %seen = load atomic i32, ptr addrspace(1) %most syncscope("agent") monotonic, align 4
  %larger = call i32 @llvm.umax.i32(i32 %seen, i32 %id)
  %pair = cmpxchg ptr addrspace(1) %most, i32 %seen, i32 %larger syncscope("agent") monotonic monotonic
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %structured, label %retry

structured:
  %greatest = getelementptr i32, ptr addrspace(1) %cells, i32 4
  %mine = uitofp i32 %id to float
  %bits = bitcast float %mine to i32
  br label %flagged

flagged:
; CHECK-DAG: remark: untangle-retry-loop fired
; CHECK-DAG: runs in one lane{{.*}} [elect-best-lane]
  %again = phi i1 [ true, %structured ], [ false, %look ], [ %failed, %try ]
  br i1 %again, label %look, label %done

look:
  %there = load atomic float, ptr addrspace(1) %greatest syncscope("agent") monotonic, align 4
  %is_less = fcmp olt float %there, %mine
  br i1 %is_less, label %try, label %flagged

try:
  %expected = bitcast float %there to i32
  %tried = cmpxchg ptr addrspace(1) %greatest, i32 %expected, i32 %bits syncscope("agent") monotonic monotonic
  %stored = extractvalue { i32, i1 } %tried, 1
  %failed = xor i1 %stored, true
  br label %flagged

done:
  ret void
}
