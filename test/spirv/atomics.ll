; Atomics take an instruction if there is one, and a loop otherwise.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; RUN: wavefold-opt %s --emit spirv --spirv-ext SPV_EXT_shader_atomic_float_add -o %t && spirv-val %t
; RUN: spirv-dis %t | FileCheck %s --check-prefix=EXT
; LAUNCH: --kernel run --groups 2 --group-size 10 --arg f32[2]:1 --arg u64[2]:7 --arg u8[4]:250
; EXPECT: 0 = -9.0, 2.5
; EXPECT: 1 = 27, 3
; EXPECT: 2 = 250, 14, 250, 5
target triple = "spirv64-unknown-unknown"

; CHECK: OpCapability Int64Atomics
; CHECK-NOT: OpExtension
; CHECK-COUNT-2: OpAtomicCompareExchange %uint
; CHECK: OpAtomicIAdd %ulong %[[#]] %uint_2 %uint_520 %ulong_1
; CHECK: OpAtomicCompareExchange %ulong %[[#]] %uint_1 %uint_520 %uint_514 %ulong_3 %ulong_7
; CHECK: OpMemoryBarrier %uint_3 %uint_784

; EXT: OpCapability AtomicFloat32AddEXT
; EXT: OpExtension "SPV_EXT_shader_atomic_float_add"
; EXT: OpFNegate
; EXT: OpAtomicFAddEXT %float
; EXT: OpAtomicCompareExchange %uint
define spir_kernel void @run(ptr addrspace(1) %floats, ptr addrspace(1) %longs, ptr addrspace(1) %bytes) {
  %a = atomicrmw fsub ptr addrspace(1) %floats, float 0.5 monotonic
  %float1 = getelementptr float, ptr addrspace(1) %floats, i64 1
  %b = atomicrmw fmax ptr addrspace(1) %float1, float 2.5 monotonic
  %c = atomicrmw add ptr addrspace(1) %longs, i64 1 syncscope("workgroup") acq_rel
  %long1 = getelementptr i64, ptr addrspace(1) %longs, i64 1
  %d = cmpxchg ptr addrspace(1) %long1, i64 7, i64 3 syncscope("device") release acquire
  fence syncscope("subgroup") seq_cst
  %byte1 = getelementptr i8, ptr addrspace(1) %bytes, i64 1
  %e = atomicrmw add ptr addrspace(1) %byte1, i8 1 monotonic
  %byte3 = getelementptr i8, ptr addrspace(1) %bytes, i64 3
  store atomic i8 5, ptr addrspace(1) %byte3 monotonic, align 1
  ret void
}
