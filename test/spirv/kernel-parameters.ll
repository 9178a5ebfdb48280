; What OpenCL allows as no parameter of a kernel comes as a struct of its bytes, also in a call.
; Intel's CPU runtime cannot run this: it crashes on any struct that a kernel takes as a value.
; RUN: wavefold-opt %s --emit spirv --verify-diagnostics -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
target triple = "spirv64-unknown-unknown"

; CHECK-DAG: [[HALVES:%.*]] = OpTypeStruct %ushort %ushort
; CHECK: OpTypeFunction %void %_ptr_CrossWorkgroup_{{.*}} [[HALVES]] %_struct_{{[0-9]+}} %_struct_
define spir_kernel void @run(ptr addrspace(1) %out, { i16, [2 x i8] } %nested, <4 x i1> %flags, { i1, i8 } %pair) {
  %last = extractvalue { i16, [2 x i8] } %nested, 1, 1
  %first = zext i8 %last to i32
  store i32 %first, ptr addrspace(1) %out
  %flag = extractelement <4 x i1> %flags, i32 2
  %second = zext i1 %flag to i32
  %at1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %at1
  %at2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  call spir_kernel void @inner(ptr addrspace(1) %at2, { i1, i8 } %pair)
  ret void
}

define spir_kernel void @inner(ptr addrspace(1) %out, { i1, i8 } %pair) {
  %byte = extractvalue { i1, i8 } %pair, 1
  %word = zext i8 %byte to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; CHECK: %private = OpFunction
; CHECK-NEXT: OpFunctionParameter %_ptr_CrossWorkgroup_uchar
; expected-remark @+1 {{parameter 0 points to private memory, which a host cannot pass}}
define spir_kernel void @private(ptr %p) {
  ret void
}
