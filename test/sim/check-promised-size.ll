; `--check` launches a kernel with the size that `--workgroup-size` promises.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --workgroup-size 128 --check --disable-output 2>&1 | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --workgroup-size 128 --check --arg u32[128] --disable-output 2>&1 \
; RUN:   | FileCheck %s
; CHECK: 1 of 1 kernels checked
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @number(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %cell
  ret void
}
