; Lanes part at branches, and meet again as early as they can.
; RUN: wavefold-run %s --kernel branches --group-size 6 --arg 'u64[12]' | FileCheck %s --check-prefix=BRANCHES
; RUN: wavefold-run %s --kernel loop --group-size 4 --arg 'u64[4]' --arg 'u64[4]' | FileCheck %s --check-prefix=LOOP
; RUN: wavefold-run %s --kernel swap --group-size 3 | FileCheck %s --check-prefix=SWAP
; RUN: wavefold-run %s --kernel calls --group-size 6 | FileCheck %s --check-prefix=CALLS
; RUN: wavefold-run %s --kernel partial --group-size 5,8 --mcpu gfx1100 | FileCheck %s --check-prefix=WAVE32
; RUN: wavefold-run %s --kernel partial --group-size 5,8 --mcpu gfx1100 --wave-size 64 | FileCheck %s --check-prefix=WAVE64
; RUN: wavefold-run %s --kernel two_entries --group-size 1 --arg 'u32[1]' --arg i1:1 | FileCheck %s --check-prefix=TWO-ENTRIES
target triple = "amdgcn-amd-amdhsa"

; BRANCHES: argument 0: u64[12]: 21 42 21 42 21 42 63 63 63 63 63 63
define amdgpu_kernel void @branches(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %then, label %else
end:
  %inside = phi i64 [ %odds, %then ], [ %evens, %else ]
  %after = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %first = getelementptr i64, ptr addrspace(1) %out, i32 %id
  %second = getelementptr i64, ptr addrspace(1) %first, i32 6
  store i64 %inside, ptr addrspace(1) %first
  store i64 %after, ptr addrspace(1) %second
  ret void
then:
  %odds = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %end
else:
  %evens = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %end
}

; Lane n leaves in iteration n with the mask that it saw there, and then waits for the others.
; LOOP: argument 0: u64[4]: 15 14 12 8
; LOOP: argument 1: u64[4]: 15 15 15 15
define amdgpu_kernel void @loop(ptr addrspace(1) %last, ptr addrspace(1) %after) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br label %top
top:
  %i = phi i32 [ 0, %entry ], [ %next, %early ], [ %next, %late ]
  %inside = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %id
  br i1 %done, label %exit, label %early
early:
  br i1 %odd, label %top, label %late
late:
  br label %top
exit:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %first = getelementptr i64, ptr addrspace(1) %last, i32 %id
  %second = getelementptr i64, ptr addrspace(1) %after, i32 %id
  store i64 %inside, ptr addrspace(1) %first
  store i64 %all, ptr addrspace(1) %second
  ret void
}

; Phis change all at once.
; SWAP: returned: i32[3]: 1 2 1
define i32 @swap() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %top
top:
  %a = phi i32 [ 1, %entry ], [ %b, %top ]
  %b = phi i32 [ 2, %entry ], [ %a, %top ]
  %i = phi i32 [ 0, %entry ], [ %next, %top ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %id
  br i1 %done, label %exit, label %top
exit:
  ret i32 %a
}

; Odd lanes call a recursive function, even ones another.
; CALLS: returned: i32[6]: 0 1 -2 6 -4 120
define i32 @calls() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %callee = select i1 %odd, ptr @factorial, ptr @negate
  %result = call i32 %callee(i32 %id)
  ret i32 %result
}

define i32 @negate(i32 %n) {
  %negated = sub i32 0, %n
  ret i32 %negated
}

define i32 @factorial(i32 %n) {
entry:
  switch i32 %n, label %more [ i32 0, label %one i32 1, label %one ]
one:
  ret i32 1
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %n, %rest
  ret i32 %product
}

; WAVE32: returned: i64[40]: {{(32 ){32}(8 ?){8}$}}
; WAVE64: returned: i64[40]: {{(40 ?){40}$}}
define i64 @partial() {
  %active = call i64 @llvm.read_register.i64(metadata !0)
  %count = call i64 @llvm.ctpop.i64(i64 %active)
  ret i64 %count
}

!0 = !{!"exec"}

; The second round enters the inner cycle beside its header, which is no sign that it spins.
; TWO-ENTRIES: argument 0: u32[1]: 2
define amdgpu_kernel void @two_entries(ptr addrspace(1) %out, i1 %side) {
entry:
  br label %outer
outer:
  %round = phi i32 [ 0, %entry ], [ %rounds, %next ]
  br i1 %side, label %first, label %second
first:
  %before = phi i32 [ 0, %outer ], [ %steps, %latch ]
  br label %second
second:
  %step = phi i32 [ 0, %outer ], [ %before, %first ]
  br label %latch
latch:
  %steps = add i32 %step, 1
  %again = icmp ult i32 %steps, 1
  br i1 %again, label %first, label %next
next:
  %rounds = add i32 %round, 1
  %more = icmp ult i32 %rounds, 2
  br i1 %more, label %outer, label %done
done:
  store i32 %rounds, ptr addrspace(1) %out
  ret void
}
