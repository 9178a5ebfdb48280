; A true i1 is converted to float as a signed number.
; Right outcome with n = 1: out[0] = -1.0.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg f32[1] --arg i32:1
; EXPECT: 0 = -1.0
; CHECK: %[[#WIDE:]] = OpSelect %uchar %[[#]] %uchar_255 %uchar_0
; CHECK: OpConvertSToF %float %[[#WIDE]]
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, i32 %n) {
  %b = icmp ne i32 %n, 0
  %f = sitofp i1 %b to float
  store float %f, ptr addrspace(1) %out
  ret void
}
