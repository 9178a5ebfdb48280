; A descriptor bounds a load or a store word by word. An atomic outside it gives 0.
; DEFINE: %{run} = wavefold-run %s --group-size 1 --arg 'u32[]:1,2,3,4' --arg 'u32[4]:9' --kernel
; RUN: %{run} run | FileCheck %s --check-prefix=LOAD
; RUN: %{run} fat | FileCheck %s --check-prefix=FAT
; LOAD: argument 1: u32[4]: 1 2 0 0
; FAT: argument 0: u32[4]: 1 2 3 7
; FAT: argument 1: u32[4]: 0 9 9 9
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %in, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %short = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 8, i32 131072)
  %four = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %short, i32 0, i32 0, i32 0)
  store <4 x i32> %four, ptr addrspace(1) %out, align 4
  ret void
}

define amdgpu_kernel void @fat(ptr addrspace(7) %in, ptr addrspace(1) %out) {
  %last = getelementptr i32, ptr addrspace(7) %in, i32 3
  store i64 34359738375, ptr addrspace(7) %last, align 4
  %past = getelementptr i32, ptr addrspace(7) %in, i32 100
  %old = atomicrmw add ptr addrspace(7) %past, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
