; An atomic nand, which has no instruction of its own. Memory starts at 12 and the operand is 10.
; Right outcome: a compare-exchange loop; memory ends as -9 and out[0] = 12.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1] --arg i32[1]:12
; EXPECT: 0 = 12
; EXPECT: 1 = -9
; CHECK: OpPhi
; CHECK: OpBitwiseAnd
; CHECK: OpAtomicCompareExchange
; CHECK: OpBranchConditional
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %mem) {
  %old = atomicrmw nand ptr addrspace(1) %mem, i32 10 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
