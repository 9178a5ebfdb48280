; Intrinsics that `atomicrmw` has replaced, such as HIP 5's atomicInc, are read as LLVM upgrades them.
; RUN: wavefold-opt %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -S -passes=strip,strip-dead-prototypes < %s > %t.theirs
; RUN: opt -S -passes=strip,strip-dead-prototypes < %t.ll | diff - %t.theirs
; RUN: wavefold-run %s --kernel run --group-size 64 --arg 'u32[1]' --json | FileCheck %s --check-prefix=RAN
; RUN: wavefold-opt %s --passes default --report text --disable-output 2>&1 | FileCheck %s --check-prefix=REPORT
; RUN: sed 's/, i32 17, i32 0, i32 1, i1 false//; /^declare/d' %s | not wavefold-opt 2>&1 | FileCheck %s --check-prefix=BAD
; CHECK-NOT: call
; CHECK: %old = atomicrmw uinc_wrap
; CHECK-NOT: call
; RAN: [10]
; REPORT: old-atomics.ll:[[@LINE+5]]
; BAD: <stdin>:[[@LINE+4]]:3: error: `llvm.amdgcn.atomic.inc.i32.p1` takes a pointer and a value
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %ticket) "target-cpu"="gfx90a" {
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %ticket, i32 17, i32 0, i32 1, i1 false)
  ret void
}

define <2 x i16> @kin(ptr %flat, ptr addrspace(1) %global, ptr addrspace(3) %lds, i32 %n, float %x, double %d, <2 x i16> %pair) "target-cpu"="gfx942" {
  %a = call i32 @llvm.amdgcn.atomic.dec.i32.p0(ptr %flat, i32 %n, i32 2, i32 1, i1 false)
  %b = call i32 @llvm.amdgcn.atomic.dec.i32.p3(ptr addrspace(3) %lds, i32 %a, i32 4, i32 1, i1 true)
  %c = call i32 @llvm.amdgcn.atomic.dec.i32.p3(ptr addrspace(3) %lds, i32 %b, i32 5, i32 1, i1 false)
  %e = call i32 @llvm.amdgcn.atomic.dec.i32.p3(ptr addrspace(3) %lds, i32 %c, i32 6, i32 1, i1 false)
  %f = call i32 @llvm.amdgcn.atomic.cond.sub.u32.i32.p3(ptr addrspace(3) %lds, i32 %e)
  %g = call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) %lds, float %x, i32 2, i32 0, i1 false)
  %h = call float @llvm.amdgcn.ds.fmin.f32(ptr addrspace(3) %lds, float %g, i32 0, i32 0, i1 false)
  %i = call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %global, float %h)
  %j = call float @llvm.amdgcn.flat.atomic.fadd.f32.p0.f32(ptr %flat, float %i)
  %k = call double @llvm.amdgcn.flat.atomic.fmax.f64.p0.f64(ptr %flat, double %d)
  %l = call <2 x i16> @llvm.amdgcn.global.atomic.fadd.v2bf16.p1(ptr addrspace(1) %global, <2 x i16> %pair)
  ret <2 x i16> %l
}

declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
