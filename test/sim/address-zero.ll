; The first stack slot and the first LDS variable lie at address 0, which is their space's `null`.
; A test through a flat pointer is sound.
; DEFINE: %{run} = --group-size 1 --arg 'u32[2]'
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check %{run} -o %t.ll
; RUN: wavefold-run %s %{run} --kernel stack | FileCheck %s
; RUN: wavefold-run %s %{run} --kernel shared | FileCheck %s
; RUN: wavefold-run %t.ll %{run} --kernel stack | FileCheck %s
; RUN: wavefold-run %t.ll %{run} --kernel shared | FileCheck %s
; CHECK: u32[2]: 1 0
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @stack(ptr addrspace(1) %out) {
  %slot = alloca i32, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %slot
  %zero = icmp eq ptr addrspace(5) %slot, null
  %a = zext i1 %zero to i32
  store i32 %a, ptr addrspace(1) %out
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %none = icmp eq ptr %flat, null
  %b = zext i1 %none to i32
  %o1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %o1
  ret void
}

define amdgpu_kernel void @shared(ptr addrspace(1) %out) {
  store volatile i32 1, ptr addrspace(3) @cell
  %zero = icmp eq ptr addrspace(3) @cell, null
  %a = zext i1 %zero to i32
  store i32 %a, ptr addrspace(1) %out
  %flat = addrspacecast ptr addrspace(3) @cell to ptr
  %none = icmp eq ptr %flat, null
  %b = zext i1 %none to i32
  %o1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %o1
  ret void
}
