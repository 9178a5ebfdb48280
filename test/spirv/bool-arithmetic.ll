; i1 values are combined with or and with add; booleans have only logical instructions.
; Right outcome with m = n = 1: a valid module and out[0] = 0.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1]:9 --arg i32:1 --arg i32:1
; EXPECT: 0 = 0
; CHECK: OpLogicalOr %bool
; CHECK: %[[#SUM:]] = OpIAdd %uchar
; CHECK: OpBitwiseAnd %uchar %[[#SUM]] %uchar_1
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, i32 %m, i32 %n) {
  %a = trunc i32 %m to i1
  %b = trunc i32 %n to i1
  %o = or i1 %a, %b
  %c = add i1 %o, %b
  %r = zext i1 %c to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}
