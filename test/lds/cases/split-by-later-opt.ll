; A shared array with constant indices keeps its own internal symbol, which GlobalOpt splits into parts without !absolute_symbol.
; Right outcome: it compiles.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: opt -O3 %t.ll | llc -mcpu=gfx90a | FileCheck %s
; RUN: opt -passes='lto<O3>' %t.ll | llc -mcpu=gfx90a | FileCheck %s
; RUN: clang-23 -cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx90a -O3 -S -x ir %t.ll -o - | FileCheck %s
; CHECK: LDSByteSize: 16 bytes
; CHECK: LDSByteSize: 8 bytes

target triple = "amdgcn-amd-amdhsa"
@pair = internal addrspace(3) global [2 x i32] poison, align 4
@a = internal addrspace(3) global i32 poison, align 4
@b = internal addrspace(3) global i32 poison, align 4
define internal void @helper(i32 %x) noinline {
  store i32 %x, ptr addrspace(3) @pair
  store i32 7, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @pair, i32 4)
  ret void
}
define amdgpu_kernel void @k1(ptr addrspace(1) %out, i32 %x) {
  store i32 %x, ptr addrspace(3) @a
  store i32 %x, ptr addrspace(3) @b
  call void @helper(i32 %x)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %p = load i32, ptr addrspace(3) @pair
  %q = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @pair, i32 4)
  %r = load i32, ptr addrspace(3) @a
  %s = load i32, ptr addrspace(3) @b
  %t = add i32 %p, %q
  %u = mul i32 %r, %s
  %v = add i32 %t, %u
  store i32 %v, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @k2(ptr addrspace(1) %out, i32 %x) {
  call void @helper(i32 %x)
  %q = load i32, ptr addrspace(3) @pair
  store i32 %q, ptr addrspace(1) %out
  ret void
}
