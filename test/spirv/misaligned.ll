; OpenCL leaves an access undefined unless it is aligned to its type's size, whatever it states.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s --implicit-check-not "OpLoad {{.*}} Aligned {{[12]$}}"
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg u8[20]:9 --arg u8[]:1,2,3,4,5,6,7,8,9,10,11,12
; EXPECT: 0 = 9, 2, 3, 4, 5, 9, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5, 6, 7, 9
target triple = "spirv64-unknown-unknown"

; CHECK: OpCopyMemorySized {{.*}} %ulong_4 Aligned 1
; CHECK: OpCopyMemorySized {{.*}} %ulong_4 Volatile|Aligned 1
; CHECK: vloadn %ulong_0 %{{.*}} 3
; CHECK: vstoren
; CHECK-COUNT-2: OpCopyMemorySized {{.*}} %ulong_6 Aligned 1
define spir_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %from1 = getelementptr i8, ptr addrspace(1) %in, i64 1
  %to1 = getelementptr i8, ptr addrspace(1) %out, i64 1
  %word = load i32, ptr addrspace(1) %from1, align 1
  store volatile i32 %word, ptr addrspace(1) %to1, align 1
  %from2 = getelementptr i8, ptr addrspace(1) %in, i64 2
  %to6 = getelementptr i8, ptr addrspace(1) %out, i64 6
  %halves = load <3 x i16>, ptr addrspace(1) %from2, align 2
  store <3 x i16> %halves, ptr addrspace(1) %to6, align 2
  %to13 = getelementptr i8, ptr addrspace(1) %out, i64 13
  %odd = load <3 x i16>, ptr addrspace(1) %from1, align 1
  store <3 x i16> %odd, ptr addrspace(1) %to13, align 1
  ret void
}

; A consumer may take a parameter to be aligned for its pointee.
; CHECK: OpFunctionParameter %_ptr_CrossWorkgroup_uchar
; CHECK-NEXT: OpFunctionParameter %_ptr_CrossWorkgroup_uint
define spir_func void @callee(ptr addrspace(1) %any, ptr addrspace(1) align 4 %aligned) {
  %word = load i32, ptr addrspace(1) %any
  store i32 %word, ptr addrspace(1) %aligned
  ret void
}
