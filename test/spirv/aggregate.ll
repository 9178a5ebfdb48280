; One pipeline combines atomics for both targets, OpenCL's atomic functions included.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: %relaxed = OpFunction
; CHECK-DAG: OpGroupNonUniformIAdd %uint %uint_3 ExclusiveScan
; CHECK-DAG: OpGroupNonUniformElect
; CHECK: OpAtomicIAdd
; CHECK: OpGroupNonUniformBroadcastFirst
define spir_kernel void @relaxed(ptr addrspace(1) %sum, ptr addrspace(1) %values) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %mine = getelementptr i32, ptr addrspace(1) %values, i64 %id
  %value = load i32, ptr addrspace(1) %mine
  %old = call spir_func i32 @_Z10atomic_addPU3AS1Vjj(ptr addrspace(1) %sum, i32 %value)
  store i32 %old, ptr addrspace(1) %mine
  ret void
}

; One lane's release does not order the other lanes' writes.
; CHECK-LABEL: %releasing = OpFunction
; CHECK-NOT: OpGroupNonUniform
; CHECK: {{OpControlBarrier|OpFunctionEnd}}
define spir_kernel void @releasing(ptr addrspace(1) %flag) {
  %old = atomicrmw add ptr addrspace(1) %flag, i32 1 release
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i32 @_Z10atomic_addPU3AS1Vjj(ptr addrspace(1), i32)
