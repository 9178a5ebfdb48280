; One work-item adds the half 1.0 4,096 times to a cell that starts at -2048. Each step is exact; a half accumulator stalls at 2048.
; Right outcome: 2048, as with LLVM. --check fails a lowering that gives 0.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --remarks -o %t.ll 2>&1 | FileCheck %s --check-prefix WHY
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'f16[2]:-2048' --arg f32:1 | FileCheck %s
; WHY-COUNT-2: a regrouped sum of halves or bfloats can be far off
; CHECK: f16[2]: 2048.0 -2048.0{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) %p, float %x) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %n = phi i32 [0, %entry], [%next, %loop]
  atomicrmw fadd ptr addrspace(1) %p, half 1.0 syncscope("agent") monotonic, align 4
  %next = add nuw i32 %n, 1
  %c = icmp ult i32 %next, 4096
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
