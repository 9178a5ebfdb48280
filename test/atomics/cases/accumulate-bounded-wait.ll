; A wait with a time-out: wave 0 posts a request and polls for the answer, at most 100,000 times; wave 1 answers.
; Right outcome: %out is 1 (answered). The request stays in the loop, whose exit depends on what another wave does.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 128 --arg 'u32[2]' --arg 'u32[1]' | FileCheck %s
; CHECK: u32[1]: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %box, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %answer = getelementptr inbounds i32, ptr addrspace(1) %box, i32 1
  switch i32 %id, label %exit [ i32 0, label %ask
                                i32 64, label %serve ]
ask:
  %try = phi i32 [ 0, %entry ], [ %next, %ask ]
  atomicrmw or ptr addrspace(1) %box, i32 1 syncscope("agent") monotonic
  %got = load atomic i32, ptr addrspace(1) %answer syncscope("agent") monotonic, align 4
  %next = add nuw i32 %try, 1
  %waiting = icmp eq i32 %got, 0
  %patient = icmp ult i32 %next, 100000
  %again = and i1 %waiting, %patient
  br i1 %again, label %ask, label %report
report:
  store i32 %got, ptr addrspace(1) %out
  br label %exit
serve:
  %request = load atomic i32, ptr addrspace(1) %box syncscope("agent") monotonic, align 4
  %idle = icmp eq i32 %request, 0
  br i1 %idle, label %serve, label %reply
reply:
  store atomic i32 1, ptr addrspace(1) %answer syncscope("agent") monotonic, align 4
  br label %exit
exit:
  ret void
}
