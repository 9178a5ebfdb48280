; A sum that one lane makes has no tolerance, and nor has a sum of halves. Each `sed` adds a loop's terms at once.
; DEFINE: %{differs} = not wavefold-opt - --check --check-against %s
; RUN: sed 's/float 1.0/float 8.0/; s/%%next, 8$/%%next, 1/' %s > %t.ll
; RUN: %{differs} --kernel own --group-size 4 --arg 'f32[4]:16777216' < %t.ll 2>&1 | FileCheck %s --check-prefix=OWN
; RUN: %{differs} --kernel own --groups 1 < %t.ll 2>&1 | FileCheck %s --check-prefix=MADE-UP
; RUN: wavefold-opt %t.ll --check --check-against %s --kernel own --groups 2 --group-size 4 --arg 'f32[4]:16777216' --disable-output
; OWN: @own differs in the input: argument 0, index 0: expected 16777216.0, found 16777224.0
; MADE-UP: @own differs {{.*}} with buffers of floats whose sums round

; RUN: sed 's/half 1.0/half 2048.0/; s/%%next, 4096/%%next, 1/' %s \
; RUN:   | %{differs} --kernel halves --group-size 1 --arg 'f16[2]:-2048' 2>&1 | FileCheck %s --check-prefix=HALF
; HALF: @halves differs in the input: argument 0, index 0: expected 2048.0, found 0.0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @own(ptr addrspace(1) %cells) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %cells, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  atomicrmw fadd ptr addrspace(1) %own, float 1.0 syncscope("agent") monotonic
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @halves(ptr addrspace(1) %cell) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  atomicrmw fadd ptr addrspace(1) %cell, half 1.0 syncscope("agent") monotonic, align 4
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 4096
  br i1 %more, label %loop, label %done
done:
  ret void
}
