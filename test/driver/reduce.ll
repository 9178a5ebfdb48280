; --reduce shrinks an input while a command, or the run itself, still fails in the same way.
; RUN: wavefold-opt %s --reduce='! grep -q udiv' 2> %t.said | FileCheck %s --check-prefix=COMMAND --implicit-check-not='{{[!@#]}}'
; RUN: FileCheck %s --check-prefix=SAID < %t.said
; COMMAND: define internal i32 @third(i32 %x) {
; COMMAND-NEXT: udiv i32 0, 3
; COMMAND-NEXT: ret i32
; SAID: reduced {{[0-9]+}} lines to {{[0-9]}}, which still fail with: exit status: 1

; A kernel that stores something else than it should.
; RUN: sed 's/i32 41/i32 40/' %s > %t.right
; RUN: wavefold-opt %s --check --check-against %t.right --kernel other --reduce 2> %t.said | FileCheck %s --check-prefix=CHECKED
; RUN: grep -q 'still fail with: check: @other differs' %t.said
; CHECKED-NOT: @run
; CHECKED: @other(
; CHECKED-NOT: define

; An error of a pass, which needs the variable and its use.
; RUN: sed 's/64 x i32/99999 x i32/' %s | wavefold-opt --mcpu gfx90a --passes default --reduce | FileCheck %s --check-prefix=ERROR
; ERROR: @tile =
; ERROR: @run(
; ERROR-NOT: {{phi|br |call}}
; ERROR: @tile
; ERROR-NOT: {{phi|br |call}}

; RUN: not wavefold-opt %s --passes default --reduce 2>&1 | FileCheck %s --check-prefix=SOUND
; SOUND: does not fail, so there is nothing to reduce
; RUN: not wavefold-opt %s --reduce=./absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; ABSENT: cannot run `./absent`
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define internal i32 @third(i32 %x) #0 {
  %more = add i32 %x, 2
  %third = udiv i32 %more, 3, !note !0
  ret i32 %third
}

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  switch i32 %i, label %latch [ i32 1, label %store  i32 2, label %store ]
store:
  %value = call i32 @third(i32 %i)
  store i32 %value, ptr addrspace(3) @tile
  br label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define amdgpu_kernel void @other(ptr addrspace(1) %out) {
  store i32 41, ptr addrspace(1) %out
  ret void
}

attributes #0 = { nounwind }

!named = !{!0}
!0 = !{!"text"}
