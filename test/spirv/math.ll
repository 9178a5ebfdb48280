; Intrinsics whose arguments or results differ from their instruction's, and hints.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg f32[8] --arg f32:6 --arg i32:2
; EXPECT: 0 = 0.75, 3.0, 36.0, 24.0, 1.0, 16777218.0, 9.0, 12.0
target triple = "spirv64-unknown-unknown"

; CHECK-DAG: FPRoundingMode RTP
; CHECK-DAG: FPFastMathMode NotNaN|NSZ
; CHECK: frexp
; CHECK: pown
; CHECK: OpFOrdGreaterThan
define spir_kernel void @run(ptr addrspace(1) %out, float %six, i32 %two) strictfp {
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %six)
  %fraction = extractvalue { float, i32 } %parts, 0
  %exponent = extractvalue { float, i32 } %parts, 1
  %likely = call i32 @llvm.expect.i32(i32 %exponent, i32 3)
  %three = sitofp i32 %likely to float
  %square = call float @llvm.powi.f32.i32(float %six, i32 %two)
  %scaled = call float @llvm.ldexp.f32.i32(float %six, i32 %two)
  %is_above = call i1 @llvm.experimental.constrained.fcmp.f32(float %six, float %three, metadata !"ogt", metadata !"fpexcept.strict")
  %one = uitofp i1 %is_above to float
  %odd = add i32 %two, 16777215
  %upward = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %odd, metadata !"round.upward", metadata !"fpexcept.strict")
  %five = insertelement <5 x float> splat (float 1.0), float %six, i32 %two
  %sum = call float @llvm.vector.reduce.fadd.v5f32(float -1.0, <5 x float> %five)
  %chosen = select i1 %is_above, [1 x float] [float 2.0], [1 x float] zeroinitializer
  %factor = extractvalue [1 x float] %chosen, 0
  %product = fmul nnan nsz float %six, %factor
  %a = insertvalue [8 x float] poison, float %fraction, 0
  %b = insertvalue [8 x float] %a, float %three, 1
  %c = insertvalue [8 x float] %b, float %square, 2
  %d = insertvalue [8 x float] %c, float %scaled, 3
  %e = insertvalue [8 x float] %d, float %one, 4
  %f = insertvalue [8 x float] %e, float %upward, 5
  %g = insertvalue [8 x float] %f, float %sum, 6
  %h = insertvalue [8 x float] %g, float %product, 7
  store [8 x float] %h, ptr addrspace(1) %out
  ret void
}
