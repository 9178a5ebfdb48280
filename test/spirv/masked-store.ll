; A store under a vector of booleans, as MLIR's vector dialect makes it for the edge of a tile.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[]:1,-2,3,-4
; EXPECT: 0 = 1, 0, 3, 0
; CHECK-COUNT-4: OpBranchConditional
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %mem) {
  %v = load <4 x i32>, ptr addrspace(1) %mem, align 4
  %neg = icmp slt <4 x i32> %v, zeroinitializer
  call void @llvm.masked.store.v4i32.p1(<4 x i32> zeroinitializer, ptr addrspace(1) align 4 %mem, <4 x i1> %neg)
  ret void
}
