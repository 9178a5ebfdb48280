; Each lane adds 1.0 to a float cell of its own, eight times. No two lanes meet, so every schedule gives the same bits.
; Right outcome: each cell stays 16777216, as with LLVM, since each addition rounds back down.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --remarks -o %t.ll 2>&1 | FileCheck %s --check-prefix WHY
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 4 --arg 'f32[4]:16777216' | FileCheck %s
; WHY: the cell may be one lane's own
; CHECK: f32[4]:{{( 16777216.0){4}$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %cells) {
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
