; An acquire load and a release store on global memory.
; Right outcome: OpAtomicLoad with semantics 0x202 and OpAtomicStore with 0x204; plain accesses are wrong.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1] --arg i32[1]:7
; EXPECT: 0 = 7
; CHECK: %[[#V:]] = OpAtomicLoad %uint %[[#]] %uint_0 %uint_514
; CHECK: OpAtomicStore %[[#]] %uint_0 %uint_516 %[[#V]]
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %v = load atomic i32, ptr addrspace(1) %in acquire, align 4
  store atomic i32 %v, ptr addrspace(1) %out release, align 4
  ret void
}
