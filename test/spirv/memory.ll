; Types that OpenCL lays out differently keep LLVM's layout, and fills and moves become loops.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u8[32]:9 --arg u8[8]:1,2,3,4,5,6,7,8 --arg u32[4] --arg i32:5
; EXPECT: 0 = 1, 2, 3, 9, 1, 9, 5, 0, 7, 7, 7, 9, 5, 5, 5, 5, 5, 9, 13, 9, 10, 11, 12, 13, 14, 9
; EXPECT: 1 = 1, 1, 2, 3, 4, 5, 7, 8
; EXPECT: 2 = 30, 258, 4, 20
target triple = "spirv64-unknown-unknown"

@odd = internal addrspace(2) constant { i1, i24, <5 x i8> } { i1 true, i24 258, <5 x i8> <i8 10, i8 11, i8 12, i8 13, i8 14> }
@table = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]

; CHECK: OpStore {{.*}} Volatile|Aligned|Nontemporal 4
; CHECK: OpCopyMemorySized {{.*}} %ulong_12 Aligned 4
define spir_kernel void @run(ptr addrspace(1) %bytes, ptr addrspace(1) %moved, ptr addrspace(1) %words, i32 %five) {
  %slot = alloca i32, i32 3, align 4
  %three = load i24, ptr addrspace(1) %moved, align 1
  store i24 %three, ptr addrspace(1) %bytes, align 1
  %at4 = getelementptr i8, ptr addrspace(1) %bytes, i64 4
  %narrow = trunc i32 %five to i9
  %pair = insertvalue { i1, i9 } { i1 true, i9 poison }, i9 %narrow, 1
  store { i1, i9 } %pair, ptr addrspace(1) %at4, align 2
  %at8 = getelementptr i8, ptr addrspace(1) %bytes, i64 8
  call void @llvm.memset.p1.i32(ptr addrspace(1) %at8, i8 7, i32 3, i1 false)
  %at12 = getelementptr i8, ptr addrspace(1) %bytes, i64 12
  %byte = trunc i32 %five to i8
  call void @llvm.memset.p1.i32(ptr addrspace(1) %at12, i8 %byte, i32 %five, i1 false)
  %at18 = getelementptr i8, ptr addrspace(1) %bytes, i64 18
  store <4 x i1> <i1 true, i1 false, i1 true, i1 true>, ptr addrspace(1) %at18
  %all = load { i1, i24, <5 x i8> }, ptr addrspace(2) @odd
  %vector = extractvalue { i1, i24, <5 x i8> } %all, 2
  %at20 = getelementptr i8, ptr addrspace(1) %bytes, i64 20
  store <5 x i8> %vector, ptr addrspace(1) %at20, align 1
  %above = getelementptr i8, ptr addrspace(1) %moved, i64 1
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %above, ptr addrspace(1) %moved, i32 %five, i1 false)

  %field = extractvalue { i1, i24, <5 x i8> } %all, 1
  %wide = zext i24 %field to i32
  %word1 = getelementptr i32, ptr addrspace(1) %words, i64 1
  store volatile i32 %wide, ptr addrspace(1) %word1, !nontemporal !{i32 1}
  call void @llvm.memcpy.p0.p2.i64(ptr align 4 %slot, ptr addrspace(2) align 4 @table, i64 12, i1 false)
  %index = sub i32 %five, 3
  %last = getelementptr i32, ptr %slot, i32 %index
  %thirty = load i32, ptr %last
  store i32 %thirty, ptr addrspace(1) %words
  %offset = ptrtoint ptr getelementptr ({ i1, i24 }, ptr null, i32 0, i32 1) to i32
  %word2 = getelementptr i32, ptr addrspace(1) %words, i64 2
  store i32 %offset, ptr addrspace(1) %word2
  %before = getelementptr i32, ptr %last, i1 true
  %twenty = load i32, ptr %before
  %word3 = getelementptr i32, ptr addrspace(1) %words, i64 3
  store i32 %twenty, ptr addrspace(1) %word3
  ret void
}
