; A flat atomic in a loop, on what turns out to be private memory. llc 22.1 hoists `is.private` out of the loop, finds it true,
; and then folds `s_or_b32 -1, x` to x, so after `or(is.private, elect)` only one lane updates its slot (gfx1100, gfx1200).
; Right outcome: every lane updates its slot, so every out[i] = 7.
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default --verify-each -o %t.ll
; RUN: FileCheck %s --implicit-check-not ' or i1' < %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx1100 --kernel k --groups 1 --group-size 32 --arg 'u32[32]' --arg u32:7 --arg u32:2 \
; RUN:   | FileCheck %s --check-prefix RESULT
; CHECK: [[PRIVATE:%.*]] = call i1 @llvm.amdgcn.is.private
; CHECK-NEXT: br i1 [[PRIVATE]]
; RESULT: u32[32]:{{( 7){32}$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u, i32 %n) {
entry:
  %slot = alloca [4 x i32], addrspace(5)
  %s1 = getelementptr i32, ptr addrspace(5) %slot, i32 1
  store i32 0, ptr addrspace(5) %s1
  %flat = addrspacecast ptr addrspace(5) %s1 to ptr
  %int = ptrtoint ptr %flat to i64
  %same = xor i64 %int, 0
  %p = inttoptr i64 %same to ptr
  br label %loop
loop:
  %j = phi i32 [0, %entry], [%j1, %loop]
  %old = atomicrmw or ptr %p, i32 %u seq_cst, !amdgpu.no.fine.grained.memory !{}
  %j1 = add i32 %j, 1
  %c = icmp ult i32 %j1, %n
  br i1 %c, label %loop, label %end
end:
  %v = load i32, ptr addrspace(5) %s1
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %v, ptr addrspace(1) %o
  ret void
}
