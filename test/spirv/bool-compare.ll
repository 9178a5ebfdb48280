; Ordered comparisons of two i1 values; signed, true counts as -1.
; Right outcome with m = 1, n = 0: a valid module and out[0] = 1 (true is below false).
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1] --arg i32:1 --arg i32:0
; EXPECT: 0 = 1
; CHECK: %[[#A:]] = OpSelect %uchar %[[#]] %uchar_255 %uchar_0
; CHECK: %[[#B:]] = OpSelect %uchar %[[#]] %uchar_255 %uchar_0
; CHECK: OpSLessThan %bool %[[#A]] %[[#B]]
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, i32 %m, i32 %n) {
  %a = icmp ne i32 %m, 0
  %b = icmp ne i32 %n, 0
  %c = icmp slt i1 %a, %b
  %r = zext i1 %c to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}
