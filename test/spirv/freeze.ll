; A frozen value that may be undefined goes through a volatile slot, and any other costs nothing.
; RUN: wavefold-opt %s --emit spirv --spirv-version 1.4 -o %t && spirv-val %t
; RUN: spirv-dis %t | FileCheck %s --implicit-check-not Volatile --implicit-check-not NoSignedWrap
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u32[3] --arg u32:1
; EXPECT: 0 = 7, 7, 2
target triple = "spirv64-unknown-unknown"

; CHECK-COUNT-4: Volatile
define spir_kernel void @run(ptr addrspace(1) %out, i32 %one) {
entry:
  %shifted = shl i32 %one, 40
  %frozen = freeze i32 %shifted
  %bit = and i32 %frozen, 1
  %seven = or i32 %bit, 7
  store i32 %seven, ptr addrspace(1) %out
  %is_zero = icmp eq i32 %one, 0
  br i1 %is_zero, label %never, label %join
never:
  br label %join
join:
  %maybe = phi i1 [ poison, %entry ], [ true, %never ]
  %flag = freeze i1 %maybe
  %wide = zext i1 %flag to i32
  %again = or i32 %wide, 7
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %again, ptr addrspace(1) %second
  %sum = add nsw i32 %one, 1
  %two = freeze i32 %sum
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %two, ptr addrspace(1) %third
  ret void
}

; Memory cannot hold this one whole.
; CHECK-COUNT-132: Volatile
define { <65 x i1>, i8 } @by_member(i1 %flag) {
  %flags = insertelement <65 x i1> poison, i1 %flag, i32 0
  %pair = insertvalue { <65 x i1>, i8 } poison, <65 x i1> %flags, 0
  %frozen = freeze { <65 x i1>, i8 } %pair
  ret { <65 x i1>, i8 } %frozen
}
