; With no launch flags, inputs are made up. What cannot be checked is listed with the reason.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output 2>&1 | FileCheck %s
; CHECK:      check: @count agrees on made-up inputs; atomic_lane_ops 150 -> 3,
; CHECK-NEXT: check: @sum agrees on made-up inputs
; CHECK-NEXT: check: @timed is not checked: unsupported instruction: call of llvm.readcyclecounter
; CHECK-NEXT: check: @idle is not checked: it writes no buffer or variable and returns nothing
; CHECK-NEXT: check: {{[1-9]}} of {{[1-9]}} rewrites ran
; CHECK-NEXT: check: 2 of 4 kernels checked through {{[0-9]+}} passes

; Rounded sums agree within the tolerance, and under `exact` bit for bit.
; DEFINE: %{sum} = --mcpu gfx90a --check --disable-output --kernel sum --group-size 100 --arg 'f32[100]:0.1' --arg 'f32[1]'
; RUN: wavefold-opt %s --passes default %{sum} 2>&1 | FileCheck %s --check-prefix=GIVEN
; RUN: wavefold-opt %s --passes default --float-atomics exact %{sum} 2>&1 | FileCheck %s --check-prefix=GIVEN
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: not wavefold-opt %t.ll --check-against %s --float-atomics exact %{sum} 2>&1 | FileCheck %s --check-prefix=ROUNDED
; RUN: sed 's/fadd ptr/fsub ptr/' %s | not wavefold-opt - --check-against %s %{sum} 2>&1 | FileCheck %s --check-prefix=WRONG
; GIVEN: check: @sum agrees on given inputs
; ROUNDED: error: check: @sum differs in the input: argument 1, index 0: expected 10.0000{{[0-9]+}}, found
; WRONG: error: check: @sum differs in the input: argument 1, index 0: expected 10.0{{[0-9]+}}, found -10.0

; A seed suits only kernels whose results do not depend on order.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --seed 1 --disable-output 2>&1 | FileCheck %s --check-prefix=SEEDED
; SEEDED:      check: @count is not checked: its results depend on the order of lanes and waves
; SEEDED-NEXT: check: @sum agrees

; RUN: not wavefold-opt %s --check --kernel sum --arg 'f32[2]' --arg 'f32[1]' 2>&1 | FileCheck %s --check-prefix=FAULT
; FAULT: error: before any pass: out of bounds

; Arguments must suit some kernel.
; RUN: not wavefold-opt %s --check --arg 'f32[2]' --arg 'f32[1]' 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: wavefold-opt %s --check --arg 'f32[64]' --arg 'f32[1]' --disable-output 2>&1 | FileCheck %s --check-prefix=GIVEN
; NONE:      error: check: no kernel can be checked with the given arguments
; NONE-NEXT: check: @count is not checked: cannot launch @count: it has 3 parameters
; NONE-NEXT: check: @sum is not checked: out of bounds

; RUN: not wavefold-opt %s --kernel sum 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: required arguments were not provided
; ALONE-NEXT: --check
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @count(ptr addrspace(1) %counter, ptr addrspace(1) %tickets, i32 %length) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 100
  %index = add i32 %first, %id
  %inside = icmp ult i32 %index, %length
  br i1 %inside, label %draw, label %end
draw:
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %tickets, i32 %index
  store i32 %ticket, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

define amdgpu_kernel void @sum(ptr addrspace(1) %values, ptr addrspace(1) %total) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(1) %values, i32 %id
  %value = load float, ptr addrspace(1) %slot
  %old = atomicrmw fadd ptr addrspace(1) %total, float %value syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @timed(ptr addrspace(1) %out) {
  %time = call i64 @llvm.readcyclecounter()
  store i64 %time, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @idle(ptr addrspace(1) %unused) {
  ret void
}
