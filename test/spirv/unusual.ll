; A long run of zeros, which stays one constant, a slot after a loop, a wide exponent and clang's own ids.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; CHECK: OpConstantNull %_arr_uchar_u{{.*}}_70000
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u32[3] --arg u64:4294967296
; EXPECT: 0 = 258, 2139095040, 1
target triple = "spirv64-unknown-unknown"

@table = addrspace(1) constant { [70000 x i8], i16 } { [70000 x i8] zeroinitializer, i16 258 }

define spir_kernel void @run(ptr addrspace(1) %out, i64 %exponent) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %is_done = icmp eq i32 %i, 2
  br i1 %is_done, label %done, label %again
again:
  %next = add i32 %i, 1
  br label %loop
done:
  %slot = alloca i32
  %last = getelementptr { [70000 x i8], i16 }, ptr addrspace(1) @table, i32 0, i32 1
  %entry.16 = load i16, ptr addrspace(1) %last
  %entry.32 = zext i16 %entry.16 to i32
  store i32 %entry.32, ptr addrspace(1) %out
  %infinity = call float @llvm.ldexp.f32.i64(float 1.0, i64 %exponent)
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %infinity, ptr addrspace(1) %second
  %size = call i64 @llvm.spv.workgroup.size.i64(i32 0)
  %size.32 = trunc i64 %size to i32
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %size.32, ptr addrspace(1) %third
  ret void
}
