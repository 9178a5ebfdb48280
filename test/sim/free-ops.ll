; A constant address and a hidden zero are no instructions. The same ops on another value are.
; RUN: wavefold-run %s --group-size 1 --kernel free --arg u32[1] --arg u32:0 | FileCheck %s --check-prefix=FREE
; RUN: wavefold-run %s --group-size 1 --kernel counted --arg u32[1] --arg u32:0 | FileCheck %s --check-prefix=COUNTED
target triple = "amdgcn-amd-amdhsa"

@pair = internal addrspace(3) global [2 x i32] poison

; FREE: {{^}}instructions: 3{{$}}
define amdgpu_kernel void @free(ptr addrspace(1) %out, i32 %zero) {
  %second = getelementptr i32, ptr addrspace(3) @pair, i32 1
  store i32 1, ptr addrspace(3) %second
  %hidden = call i32 asm "", "=v,0"(i32 0)
  %offset = zext i32 %hidden to i64
  %cell = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  store i32 1, ptr addrspace(1) %cell
  ret void
}

; COUNTED: {{^}}instructions: 7{{$}}
define amdgpu_kernel void @counted(ptr addrspace(1) %out, i32 %zero) {
  %first = getelementptr i32, ptr addrspace(3) @pair, i32 %zero
  store i32 1, ptr addrspace(3) %first
  %hidden = call i32 asm "", "=v,0"(i32 %zero)
  %offset = zext i32 %hidden to i64
  %cell = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  store i32 1, ptr addrspace(1) %cell
  ret void
}
