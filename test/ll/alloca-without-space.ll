; tinygrad writes no triple, and `alloca` with no address space. The slot is private memory behind a cast.
; RUN: wavefold-opt %s | FileCheck %s
; RUN: wavefold-opt %s --mtriple amdgcn-amd-amdhsa | FileCheck %s
; RUN: wavefold-opt %s --mtriple x86_64-linux-gnu | FileCheck %s --check-prefix=HOST
; RUN: wavefold-run %s --kernel run --arg 'f32[1]' --json | FileCheck %s --check-prefix=RAN
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default --emit hsaco -o %t
; RUN: sed 's/ amdgpu_kernel//' %s | wavefold-opt | FileCheck %s --check-prefix=HOST
; RUN: sed 's/ amdgpu_kernel//' %s | wavefold-opt --kernels run | FileCheck %s
; RAN: [1.0]
; HOST: %slot = alloca [1 x float]{{$}}

; CHECK: [[SLOT:%.*]] = alloca [1 x float], addrspace(5)
; CHECK: %slot = addrspacecast ptr addrspace(5) [[SLOT]] to ptr
define amdgpu_kernel void @run(ptr %out) {
  %slot = alloca [1 x float]
  store float 1.0, ptr %slot
  %value = load float, ptr %slot
  store float %value, ptr %out
  ret void
}

; CHECK-LABEL: @marked(
; CHECK: [[SLOT:%.*]] = alloca i32, align 16, addrspace(5)
; CHECK: call void @llvm.lifetime.start.p5(ptr addrspace(5) [[SLOT]])
; CHECK: store volatile i32 1, ptr %slot
; CHECK: call void @llvm.lifetime.end.p5(ptr addrspace(5) [[SLOT]])
define void @marked() {
  %slot = alloca i32, align 16
  call void @llvm.lifetime.start.p0(ptr %slot)
  store volatile i32 1, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
