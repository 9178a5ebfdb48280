; Arithmetic on a 4-bit integer, a width the output format lacks, must still wrap at 16.
; Right outcome with n = 15: out[0] = 2.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1] --arg i32:15
; EXPECT: 0 = 2
; CHECK: %[[#SUM:]] = OpIAdd %uchar %[[#]] %uchar_3
; CHECK: OpBitwiseAnd %uchar %[[#SUM]] %uchar_15
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, i32 %n) {
  %t = trunc i32 %n to i4
  %s = add i4 %t, 3
  %r = zext i4 %s to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}
