; An atomic through a fat pointer, past the descriptor's bounds. The hardware gives each lane 0, and llc-22 does not combine it.
; Right outcome: 0 0 0 0. The same holds for the buffer intrinsics.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 4 --arg 'u32[1]' --arg 'u32[4]' | FileCheck %s
; CHECK: u32[4]: 0 0 0 0{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(7) %buf, ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(7) %buf, i32 100
  %o = atomicrmw add ptr addrspace(7) %p, i32 1 syncscope("agent") monotonic
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %o, ptr addrspace(1) %to
  ret void
}
