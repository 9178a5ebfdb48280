; A global pointer is cast straight to a workgroup pointer, which is possible only by way of Generic.
; Right outcome: a valid module with two casts that keep the pointee type, or an error naming both spaces.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; CHECK: %[[#GENERIC:]] = OpPtrCastToGeneric %_ptr_Generic_uchar
; CHECK-NEXT: %[[#LOCAL:]] = OpGenericCastToPtr %_ptr_Workgroup_uchar %[[#GENERIC]]
; CHECK-NEXT: %[[#WORD:]] = OpBitcast %_ptr_Workgroup_uint %[[#LOCAL]]
; CHECK-NEXT: OpStore %[[#WORD]] %uint_1
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %in) {
  %p = addrspacecast ptr addrspace(1) %in to ptr addrspace(3)
  store i32 1, ptr addrspace(3) %p
  ret void
}
