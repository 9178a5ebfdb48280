; An atomic of 8 or 16 bits accesses a whole word, so variables are aligned and padded to words.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u16[2]
; EXPECT: 0 = 7, 263
target triple = "spirv64-unknown-unknown"

; CHECK: OpDecorate %flag Alignment 4
; CHECK: %flag = OpVariable %_ptr_Workgroup__arr_uchar_uint_4
; CHECK: %counts = OpVariable %_ptr_CrossWorkgroup__arr_uchar_uint_8
@flag = internal addrspace(3) global i8 poison
@counts = internal addrspace(1) global [3 x i16] [i16 1, i16 2, i16 258]

define spir_kernel void @run(ptr addrspace(1) %out) {
  store i8 3, ptr addrspace(3) @flag
  %old = atomicrmw add ptr addrspace(3) @flag, i8 4 monotonic
  %flag = load i8, ptr addrspace(3) @flag
  %first = zext i8 %flag to i16
  store i16 %first, ptr addrspace(1) %out
  %last = getelementptr i16, ptr addrspace(1) @counts, i64 2
  %before = atomicrmw add ptr addrspace(1) %last, i16 5 monotonic
  %second = load i16, ptr addrspace(1) %last
  %at1 = getelementptr i16, ptr addrspace(1) %out, i64 1
  store i16 %second, ptr addrspace(1) %at1
  ret void
}
