; The last workgroups of a grid of 5 x 3 have one column or one row. Each work-item counts itself.
; DEFINE: %{run} = wavefold-run - --kernel run --grid-size 5,3 --group-size 2,2 --arg 'u32[15]' --arg 'u32[2]'
; RUN: %{run} < %s | FileCheck %s
; RUN: sed 's/"false"/"true"/' %s | not %{run} 2>&1 | FileCheck %s --check-prefix=UNIFORM
; CHECK:      argument 0: u32[15]:{{( 1)+$}}
; CHECK-NEXT: argument 1: u32[2]: 2 1
; UNIFORM: rules out a ragged last workgroup
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %cells, ptr addrspace(1) %shape) "uniform-work-group-size"="false" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %across = call i32 @llvm.amdgcn.workgroup.id.x()
  %down = call i32 @llvm.amdgcn.workgroup.id.y()
  %row = getelementptr [2 x [5 x i32]], ptr addrspace(1) %cells, i32 %down, i32 %y
  %cell = getelementptr [2 x i32], ptr addrspace(1) %row, i32 %across, i32 %x
  atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %whole = load i32, ptr addrspace(4) %implicit
  store i32 %whole, ptr addrspace(1) %shape
  %field = getelementptr i8, ptr addrspace(4) %implicit, i32 18
  %remainder = load i16, ptr addrspace(4) %field
  %second = getelementptr i32, ptr addrspace(1) %shape, i32 1
  store i16 %remainder, ptr addrspace(1) %second
  ret void
}
