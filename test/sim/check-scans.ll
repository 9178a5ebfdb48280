; Made-up inputs show a broken scan even of the operations that soon saturate.
; DEFINE: %{op} =
; DEFINE: %{differs} = not wavefold-opt - --mcpu gfx942 --check --check-against %t.in.ll 2>&1 | FileCheck %s
; DEFINE: %{test} = sed 's/atomicrmw add/atomicrmw %{op}/' %s > %t.in.ll \
; DEFINE:   && opt -S -mcpu=gfx942 -passes='amdgpu-atomic-optimizer<strategy=dpp>' %t.in.ll -o %t.ll \
; DEFINE:   && wavefold-opt %t.ll --mcpu gfx942 --check --check-against %t.in.ll --disable-output \
; DEFINE:   && sed 's/i32 274, i32 15/i32 275, i32 15/' %t.ll | %{differs} \
; DEFINE:   && sed 's/i32 280, i32 15/i32 281, i32 15/' %t.ll | %{differs} \
; DEFINE:   && sed 's/i32 323, i32 12/i32 323, i32 8/' %t.ll | %{differs}
; CHECK: @scan differs in the input

; REDEFINE: %{op} = max
; RUN: %{test}
; Zero is no identity of either signed operation.
; RUN: sed 's/i32 -2147483648/i32 0/' %t.ll | %{differs}
; REDEFINE: %{op} = min
; RUN: %{test}
; RUN: sed 's/i32 2147483647/i32 0/' %t.ll | %{differs}
; REDEFINE: %{op} = umax
; RUN: %{test}
; REDEFINE: %{op} = umin
; RUN: %{test}
; REDEFINE: %{op} = or
; RUN: %{test}
; REDEFINE: %{op} = and
; RUN: %{test}

; RUN: sed 's/i32 273, i32 15/i32 272, i32 15/' %t.ll \
; RUN:   | not wavefold-opt - --mcpu gfx942 --check --check-against %t.in.ll 2>&1 | FileCheck %s --check-prefix=RESERVED
; RESERVED: @scan fails in the input: illegal instruction: the reserved DPP control
; RUN: not wavefold-opt %s --check --arg 'i32[1]' --arg 'i32[2]' 2>&1 | FileCheck %s --check-prefix=SHORT
; SHORT: error: before any pass: out of bounds
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scan(ptr addrspace(1) %cell, ptr addrspace(1) %values) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %values, i32 %id
  %value = load i32, ptr addrspace(1) %slot
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %value syncscope("agent") monotonic
  store i32 %old, ptr addrspace(1) %slot
  ret void
}
