; Masked accesses touch only the enabled elements. Calls with an alignment argument are LLVM 21's.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[32]:9 --arg i32[]:10,20,30,40 --arg i8:5
; EXPECT: 0 = 10, -2, 30, -4, 10, 9, 30, 9, 30, -2, 10, -4, 30, 9, 10, 9, 10, -2, 20, -4, 10, 30, 9, 9, 9, 30, 9, 10, 9, -3, 9, -1
; CHECK-NOT: OpFunctionCall
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %in, i8 %bits) {
  %low = trunc i8 %bits to i4
  %mask = bitcast i4 %low to <4 x i1>
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %in, <4 x i1> %mask, <4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>)
  store <4 x i32> %loaded, ptr addrspace(1) %out
  %at4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  %old = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %in, i32 4, <4 x i1> %mask, <4 x i32> poison)
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %old, ptr addrspace(1) %at4, i32 16, <4 x i1> %mask)

  ; The disabled addresses are far outside the buffer.
  %sources = getelementptr i32, ptr addrspace(1) %in, <4 x i64> <i64 2, i64 1099511627776, i64 0, i64 -1099511627776>
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> align 4 %sources, <4 x i1> %mask, <4 x i32> %loaded)
  %at8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store <4 x i32> %gathered, ptr addrspace(1) %at8
  %again = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %sources, i32 0, <4 x i1> %mask, <4 x i32> poison)
  %targets = getelementptr i32, ptr addrspace(1) %out, <4 x i64> <i64 12, i64 13, i64 14, i64 15>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %again, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> %mask)

  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr addrspace(1) align 4 %in, <4 x i1> %mask, <4 x i32> %loaded)
  %at16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store <4 x i32> %expanded, ptr addrspace(1) %at16
  %at20 = getelementptr i32, ptr addrspace(1) %out, i64 20
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %loaded, ptr addrspace(1) %at20, <4 x i1> %mask)

  %backwards = getelementptr i32, ptr addrspace(1) %out, <4 x i64> <i64 27, i64 26, i64 25, i64 24>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %loaded, <4 x ptr addrspace(1)> align 4 %backwards, <4 x i1> %mask)
  ; Of two stores to one place, the later element wins.
  %twice = getelementptr i32, ptr addrspace(1) %out, <4 x i64> <i64 31, i64 29, i64 29, i64 28>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>, <4 x ptr addrspace(1)> align 4 %twice, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
  ret void
}
