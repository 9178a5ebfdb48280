; llvm.minimum must give NaN when either input is NaN, unlike the library fmin.
; Right outcome with a = NaN, b = 1.0: out[0] is NaN.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg f32[1] --arg f32:nan --arg f32:1
; EXPECT: 0 = nan
; CHECK: %[[#NAN:]] = OpUnordered %bool
; CHECK: OpSelect %float %[[#NAN]] %float_0x1_8p_128
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, float %a, float %b) {
  %m = call float @llvm.minimum.f32(float %a, float %b)
  store float %m, ptr addrspace(1) %out
  ret void
}

declare float @llvm.minimum.f32(float, float)
