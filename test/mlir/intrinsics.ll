; An intrinsic is MLIR's op where there is one, and is called by name where there is none.
; RUN: wavefold-opt --emit mlir --mcpu gfx90a %s -o %t.mlir
; RUN: mlir-opt %t.mlir | FileCheck %s --check-prefix MLIR
; RUN: cat %t.mlir | %{to-llvm} | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; MLIR: rocdl.workitem.id.x range <i32, 0, 256> : i32
; MLIR-NOT: constant(273
; MLIR: rocdl.update.dpp %{{.*}} with 273, 15, 10, true : i32
; MLIR: rocdl.mfma.f32.4x4x1f32
; MLIR: rocdl.rcp
; MLIR: llvm.call_intrinsic "llvm.amdgcn.rcp.legacy"
; MLIR: llvm.intr.fma({{.*}}) {fastmathFlags = #llvm.fastmath<contract>}
; MLIR: llvm.call_intrinsic "llvm.ldexp.v4f32.v4i32"
; MLIR: rocdl.s.barrier
; CHECK-LABEL: @ops(
; CHECK-NEXT: call range(i32 0, 256) i32 @llvm.amdgcn.workitem.id.x()
; CHECK-NEXT: call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %{{.*}}, i32 273, i32 15, i32 10, i1 true)
define void @ops(float %x, <4 x i32> %e) {
  %id = call range(i32 0, 256) i32 @llvm.amdgcn.workitem.id.x()
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %id, i32 273, i32 15, i32 10, i1 true)
  %m = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %r = call float @llvm.amdgcn.rcp.f32(float %x)
  %l = call float @llvm.amdgcn.rcp.legacy(float %x)
  %f = call contract float @llvm.fma.f32(float %x, float %r, float %l)
  %s = call <4 x float> @llvm.ldexp.v4f32.v4i32(<4 x float> %m, <4 x i32> %e)
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-LABEL: @exec(
; CHECK-NEXT: call i64 @llvm.amdgcn.ballot.i64(i1 true)
; CHECK-NEXT: %[[MASK:.*]] = call i64 @llvm.amdgcn.ballot.i64(i1 true)
; CHECK-NEXT: %[[HIGH:.*]] = lshr i64 %[[MASK]], 32
; CHECK-NEXT: trunc i64 %[[HIGH]] to i32
define i32 @exec() {
  %all = call i64 @llvm.read_register.i64(metadata !0)
  %high = call i32 @llvm.read_register.i32(metadata !1)
  ret i32 %high
}

; CHECK-LABEL: @bundle(
; CHECK-NEXT: %[[TOKEN:.*]] = call token @llvm.experimental.convergence.entry()
; CHECK-NEXT: call i64 @llvm.amdgcn.ballot.i64(i1 %0) [ "convergencectrl"(token %[[TOKEN]]) ]
define i64 @bundle(i1 %c) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %c) [ "convergencectrl"(token %token) ]
  ret i64 %mask
}

; CHECK-LABEL: @rounding(
; CHECK-NEXT: constrained.fptrunc.f16.f32(float %0, metadata !"round.upward", metadata !"fpexcept.strict")
define half @rounding(float %x) strictfp {
  %h = call half @llvm.experimental.constrained.fptrunc.f16.f32(float %x, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  ret half %h
}

; CHECK-LABEL: @sized_lifetime(
; CHECK: call void @llvm.lifetime.start.p5(ptr addrspace(5) %
define void @sized_lifetime() {
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(i64 4, ptr addrspace(5) %slot)
  ret void
}

!0 = !{!"exec"}
!1 = !{!"exec_hi"}
