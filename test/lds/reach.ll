; A kernel pays for what it can reach and no more. Sizes are powers of two, so a sum names its parts.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'pack-lds{strategy=table}' -o %t.ll --report text 2>&1 \
; RUN:   | FileCheck %s
; RUN: opt -passes=verify %t.ll -disable-output

target triple = "amdgcn-amd-amdhsa"

@v16 = internal addrspace(3) global [16 x i8] poison
@v32 = internal addrspace(3) global [32 x i8] poison
@v64 = internal addrspace(3) global [64 x i8] poison
@v128 = internal addrspace(3) global [128 x i8] poison

@constant_table = internal addrspace(4) constant [2 x ptr] [ptr @use16, ptr @use64]
@mutable_table = internal addrspace(1) global [1 x ptr] [ptr @use32]
@nickname = internal alias void (), ptr @use128
@llvm.compiler.used = appending global [1 x ptr] [ptr @use128], section "llvm.metadata"

declare void @elsewhere(ptr)

define internal void @use16() {
  store i8 1, ptr addrspace(3) @v16
  ret void
}

define internal void @use32() {
  store i8 1, ptr addrspace(3) @v32
  ret void
}

define internal void @use64() {
  store i8 1, ptr addrspace(3) @v64
  ret void
}

define internal void @use128() {
  store i8 1, ptr addrspace(3) @v128
  ret void
}

; CHECK: kernel @through_phi: 48 of
define amdgpu_kernel void @through_phi(i1 %again) {
entry:
  br label %loop
loop:
  %callee = phi ptr [ @use16, %entry ], [ %next, %loop ]
  call void %callee()
  %next = select i1 %again, ptr @use32, ptr %callee
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK: kernel @through_constant_table: 80 of
define amdgpu_kernel void @through_constant_table(i32 %index) {
  %slot = getelementptr ptr, ptr addrspace(4) @constant_table, i32 %index
  %callee = load ptr, ptr addrspace(4) %slot
  call void %callee()
  ret void
}

; Anything whose address is taken may have been stored there. @use128 is only called and listed.
; CHECK: kernel @through_mutable_table: 112 of
; CHECK: @v64: @through_mutable_table -> (indirect call) -> @use64
define amdgpu_kernel void @through_mutable_table() {
  %callee = load ptr, ptr addrspace(1) @mutable_table
  call void %callee()
  ret void
}

; CHECK: kernel @through_argument: 112 of
define amdgpu_kernel void @through_argument(ptr %callee) {
  call void %callee()
  ret void
}

; CHECK: kernel @through_alias: 128 of
define amdgpu_kernel void @through_alias() {
  call void @nickname()
  ret void
}

; Code that we cannot see may have come by any of those addresses.
; CHECK: kernel @through_callback: 112 of
define amdgpu_kernel void @through_callback() {
  call void @elsewhere(ptr @use32)
  ret void
}

; CHECK: kernel @only_stores_the_address: no LDS
define amdgpu_kernel void @only_stores_the_address() {
  store ptr @use16, ptr addrspace(1) @mutable_table
  ret void
}
