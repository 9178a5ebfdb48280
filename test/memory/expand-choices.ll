; What decides an atomic's form, besides its operation and type.
; RUN: wavefold-opt %s --mcpu gfx90a --passes expand-atomics --verify-each -o %t.ll && FileCheck %s < %t.ll
; RUN: llc %t.ll -filetype=null
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @flushes(
; CHECK-NEXT: fneg float %v
; CHECK-NEXT: atomicrmw fadd
define float @flushes(ptr addrspace(1) %p, float %v) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %old = atomicrmw fsub ptr addrspace(1) %p, float %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret float %old
}

; CHECK-LABEL: @old_attribute(
; CHECK-NEXT: atomicrmw fadd
define float @old_attribute(ptr addrspace(1) %p, float %v) "amdgpu-unsafe-fp-atomics"="true" {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %v monotonic
  ret float %old
}

; gfx908 has only the add that returns nothing, so no phi may use its result.
; CHECK-LABEL: @unused(
; CHECK-NOT: {{phi|cmpxchg|is.shared}}
; CHECK: atomicrmw fadd ptr addrspace(1)
; CHECK-NOT: {{phi|cmpxchg}}
; CHECK: ret void
define void @unused(ptr %p, float %v) "target-cpu"="gfx908" "amdgpu-unsafe-fp-atomics"="true" {
  %old = atomicrmw fadd ptr %p, float %v monotonic, !noalias.addrspace !{i32 3, i32 4}
  ret void
}

; CHECK-LABEL: @not_private(
; CHECK-NEXT: cmpxchg ptr %p
define void @not_private(ptr %p, i64 %v) {
  %pair = cmpxchg ptr %p, i64 0, i64 %v monotonic monotonic, !noalias.addrspace !{i32 4, i32 1}
  ret void
}

; CHECK-LABEL: @read_only(
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %p, i32 0 seq_cst
define i32 @read_only(ptr addrspace(1) %p) {
  %old = atomicrmw or ptr addrspace(1) %p, i32 0 seq_cst
  ret i32 %old
}

; CHECK-LABEL: @aligned_half(
; CHECK-NOT: ptrmask
; CHECK: cmpxchg ptr addrspace(3) {{%[0-9]+}}, i32 {{.*}} release monotonic, align 4{{$}}
define half @aligned_half(ptr addrspace(3) %p, half %v) {
  %old = atomicrmw fmax ptr addrspace(3) %p, half %v release, align 4, !tbaa !0
  ret half %old
}

; CHECK-LABEL: @weak(
; CHECK-NOT: {{ br }}
; CHECK: cmpxchg weak
; CHECK-NOT: {{ br }}
; CHECK: ret
define { i16, i1 } @weak(ptr addrspace(1) %p) {
  %pair = cmpxchg weak ptr addrspace(1) %p, i16 1, i16 2 monotonic monotonic
  ret { i16, i1 } %pair
}

; CHECK-LABEL: @strict(
; CHECK: @llvm.experimental.constrained.fadd.f64(double %{{.+}}, double %v, metadata !"round.dynamic", metadata !"fpexcept.strict")
define double @strict(ptr addrspace(1) %p, double %v) strictfp {
  %old = atomicrmw fadd ptr addrspace(1) %p, double %v monotonic
  ret double %old
}

; CHECK-LABEL: @private(
; CHECK-NEXT: %v = load i64, ptr addrspace(5) %p, align 8
; CHECK-NEXT: store i64 %v, ptr addrspace(5) %q, align 8
define void @private(ptr addrspace(5) %p, ptr addrspace(5) %q) {
  %v = load atomic i64, ptr addrspace(5) %p seq_cst, align 8
  store atomic i64 %v, ptr addrspace(5) %q seq_cst, align 8
  ret void
}

; CHECK-LABEL: @impossible_address(
; CHECK: ret i32 poison
define i32 @impossible_address(ptr addrspace(3) %p) {
  %q = addrspacecast ptr addrspace(3) %p to ptr addrspace(4)
  %old = atomicrmw add ptr addrspace(4) %q, i32 1 monotonic
  ret i32 %old
}

!0 = !{!1, !1, i64 0}
!1 = !{!"half", !2}
!2 = !{!"root"}
