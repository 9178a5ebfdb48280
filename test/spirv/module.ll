; Entry points, modes, linkage and initializers, with 32-bit addresses.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
; RUN: wavefold-opt %s --emit spirv --spirv-version 1.5 --spirv-ext all -o %t && spirv-val %t
; RUN: spirv-dis %t | FileCheck %s --check-prefix=NEW
target triple = "spirv32-unknown-unknown"

; CHECK: Version: 1.0
; CHECK-NOT: {{OpExtension|Int64|Float}}
; CHECK: OpMemoryModel Physical32 OpenCL
; CHECK-NEXT: OpEntryPoint Kernel %[[#INNER:]] "inner \"one\""{{$}}
; CHECK-NEXT: OpEntryPoint Kernel %outer "outer"{{$}}
; CHECK: OpExecutionMode %outer LocalSize 8 4 1
; CHECK-DAG: OpDecorate %imported LinkageAttributes "imported" Import
; CHECK-DAG: OpDecorate %shared LinkageAttributes "shared" Export
; CHECK-DAG: OpDecorate %{{.*}} FuncParamAttr ByVal

; NEW: Version: 1.5
; NEW: OpExtension "SPV_KHR_linkonce_odr"
; NEW-NOT: OpExtension
; NEW: OpEntryPoint Kernel %outer "outer" %pointer %numbers
; NEW-DAG: NoSignedWrap
; NEW-DAG: LinkageAttributes "shared" LinkOnceODR

; CHECK: %numbers = OpVariable
; CHECK: OpSpecConstantOp {{.*}} PtrAccessChain
; CHECK: OpSpecConstantOp {{.*}} PtrCastToGeneric
; CHECK: %pointer = OpVariable
@pointer = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @numbers, i32 1) to ptr addrspace(4))
@numbers = internal addrspace(1) global [2 x i32] [i32 1, i32 2]

; CHECK: %imported = OpFunction
declare spir_func void @imported(ptr addrspace(4))

; Blocks follow their dominators, a phi names a predecessor once, and the pointer needs no cast.
; CHECK: %shared = OpFunction
; CHECK-NOT: OpBitcast
; CHECK: OpSwitch
; CHECK: OpPhi %uint %{{[^ ]+}} %[[#]] %{{[^ ]+}} %[[#]]{{$}}
; CHECK: OpReturnValue
define linkonce_odr spir_func i32 @shared(ptr byval(i32) %p) {
entry:
  %n = load i32, ptr %p
  switch i32 %n, label %other [ i32 1, label %join
                                i32 2, label %join ]
join:
  %result = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %other ], [ %loop, %dead ]
  ret i32 %result
dead:
  %loop = add i32 %loop, 1
  br label %join
other:
  %next = add nsw i32 %n, 1
  br label %join
}

; A kernel that is also called gets an entry point that calls it.
; CHECK: %[[#INNER]] = OpFunction
; CHECK: OpFunctionCall %void %[[#KERNEL:]]
; CHECK: %outer = OpFunction
; CHECK: OpFunctionCall %void %[[#KERNEL]]
define spir_kernel void @"inner \22one\22"(i1 %flag) {
  %p = load ptr addrspace(4), ptr addrspace(1) @pointer
  call spir_func void @imported(ptr addrspace(4) %p)
  ret void
}

define spir_kernel void @outer() !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  call spir_func void @"inner \22one\22"(i1 true)
  ret void
}
