; A uniform flat pointer is one cell for the wave, unless it is private.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 4 --arg 'i32[1]:10' --arg 'i32[4]' --arg i1:0 \
; RUN:   | FileCheck %s --check-prefix SHARED
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 4 --arg 'i32[1]:10' --arg 'i32[4]' --arg i1:1 \
; RUN:   | FileCheck %s --check-prefix PRIVATE
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes aggregate-atomics | diff - %t.ll
; SHARED: i32[1]: 16{{$}}
; SHARED: i32[4]: 1016 1016 1116 1316{{$}}
; SHARED: atomic_lane_ops: 1{{$}}
; PRIVATE: i32[1]: 10{{$}}
; PRIVATE: i32[4]: 0 102 204 306{{$}}
target triple = "amdgcn-amd-amdhsa"

define i32 @add(ptr inreg %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v syncscope("agent") monotonic
  ret i32 %old
}

define amdgpu_kernel void @run(ptr %counter, ptr addrspace(1) %out, i1 %is_private) {
  %stack = alloca i32, addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %x, ptr addrspace(5) %stack
  %own = addrspacecast ptr addrspace(5) %stack to ptr
  %p = select i1 %is_private, ptr %own, ptr %counter
  %old = call i32 @add(ptr inreg %p, i32 %x)
  %new = load i32, ptr %p
  %hundreds = mul i32 %old, 100
  %both = add i32 %hundreds, %new
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %both, ptr addrspace(1) %slot
  ret void
}
