; Clang keeps the first value of a local array in a constant of address space 0, and copies from it.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u32[1] --arg u64:2
; LAUNCH: --kernel walk --groups 1 --group-size 1 --arg u32[1] --arg u64:2
; EXPECT: 0 = 30
; CHECK: %start = OpVariable {{.*}} UniformConstant
; CHECK: OpCopyMemorySized {{.*}} %start %ulong_12
target triple = "spirv64-unknown-unknown"

@start = private unnamed_addr constant [3 x i32] [i32 10, i32 20, i32 30], align 4

define spir_kernel void @run(ptr addrspace(1) %out, i64 %i) {
  %local = alloca [3 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %local, ptr align 4 @start, i64 12, i1 false)
  %p = getelementptr i32, ptr %local, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Only kernels name @start, so its address may go to a callee. @steps is read where it is named.
@steps = internal constant [2 x i32] [i32 7, i32 10]

define spir_kernel void @walk(ptr addrspace(1) %out, i64 %count) {
entry:
  %end = getelementptr i32, ptr @start, i64 %count
  br label %loop
loop:
  %p = phi ptr [ @start, %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr %p, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  %sum = call spir_func i32 @add_step(ptr %p)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define internal spir_func i32 @add_step(ptr %p) {
  %value = load i32, ptr %p
  %step = load i32, ptr getelementptr (i8, ptr @steps, i64 4)
  %sum = add i32 %value, %step
  ret i32 %sum
}
