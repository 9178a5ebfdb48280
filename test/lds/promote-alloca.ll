; `llc` moves private arrays into LDS that it believes free. It must not take the LDS of a helper,
; nor the start of dynamic LDS.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes pack-lds -o %t.ll
; RUN: llc -mcpu=gfx90a -disable-promote-alloca-to-vector %t.ll -o - | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'pack-lds,lower-lds{addresses=constant}' -o %t.constant.ll
; RUN: llc -mcpu=gfx90a -disable-promote-alloca-to-vector %t.constant.ll -o - | FileCheck %s
; CHECK: LDSByteSize: 65000 bytes
; CHECK: LDSByteSize: 0 bytes
;
; Without the guard, it does take them.
; RUN: grep -v 'call.*annotation' %t.ll | not llc -mcpu=gfx90a -disable-promote-alloca-to-vector -o /dev/null
; RUN: grep -v 'call.*annotation' %t.constant.ll \
; RUN:   | not llc -mcpu=gfx90a -disable-promote-alloca-to-vector -o /dev/null

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [65000 x i8] poison
@rest = external addrspace(3) global [0 x i32]

define internal void @use_tile() noinline {
  store volatile i8 1, ptr addrspace(3) @tile
  ret void
}

define internal void @use_rest() noinline {
  store volatile i32 1, ptr addrspace(3) @rest
  ret void
}

define amdgpu_kernel void @with_tile(ptr addrspace(1) %out, i32 %i) "amdgpu-flat-work-group-size"="64,64" {
  %array = alloca [4 x i32], addrspace(5)
  %item = getelementptr inbounds [4 x i32], ptr addrspace(5) %array, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %item
  call void @use_tile()
  %first = load i32, ptr addrspace(5) %array
  store i32 %first, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @with_rest(ptr addrspace(1) %out, i32 %i) "amdgpu-flat-work-group-size"="64,64" {
  %array = alloca [4 x i32], addrspace(5)
  %item = getelementptr inbounds [4 x i32], ptr addrspace(5) %array, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %item
  call void @use_rest()
  %first = load i32, ptr addrspace(5) %array
  store i32 %first, ptr addrspace(1) %out
  ret void
}
