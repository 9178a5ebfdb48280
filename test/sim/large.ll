; Memory is taken only where a kernel touches it, and a lie about sizes is an error.
; DEFINE: %{capped} = prlimit --as=4000000000
; RUN: %{capped} wavefold-opt %s --mcpu gfx90a --passes default --check --kernel run --disable-output 2>&1 | FileCheck %s
; CHECK: 1 of 1 kernels checked

; RUN: %{capped} wavefold-run %s --kernel stacks --group-size 1024 --arg 'u32[500000000]:3' | FileCheck %s --check-prefix=STACKS
; RUN: not %{capped} wavefold-run %s --kernel stacks --group-size 1024 --groups 8 --seed 1 --arg 'u32[1]' 2>&1 | FileCheck %s --check-prefix=MANY
; STACKS: argument 0: u32[500000000]: 1027 3 3
; MANY: stacks of more than 1073741824 bytes in all

; RUN: printf '\223NUMPY\2\0\377\377\377\377{"descr": "<u4", "fortran_order": False, "shape": (1,)}\n' > %t.npy
; RUN: not %{capped} wavefold-run %s --kernel stacks --arg @%t.npy 2>&1 | FileCheck %s --check-prefix=HEADER
; HEADER: the file claims a header of 4294967295 bytes
target triple = "amdgcn-amd-amdhsa"

@pool = addrspace(1) global [1073741824 x i8] zeroinitializer

define amdgpu_kernel void @run() {
  atomicrmw add ptr addrspace(1) @pool, i32 1 monotonic
  atomicrmw add ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @pool, i32 1073741820), i32 1 monotonic
  ret void
}

define amdgpu_kernel void @stacks(ptr addrspace(1) %out) {
  %slot = alloca [250000 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  call void @llvm.amdgcn.s.barrier()
  %one = load i32, ptr addrspace(5) %slot
  atomicrmw add ptr addrspace(1) %out, i32 %one monotonic
  ret void
}
