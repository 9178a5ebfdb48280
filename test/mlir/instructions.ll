; Every kind of instruction comes back from MLIR as it went in, with its flags.
; RUN: wavefold-opt --emit mlir %s | %{to-llvm} | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

%pair = type { i32, [2 x float] }

; CHECK-LABEL: @integers(
; CHECK-NEXT: add nuw nsw i32 %0, -1
; CHECK-NEXT: ashr exact i32
; CHECK-NEXT: or disjoint i32
; CHECK-NEXT: zext nneg i32 {{.*}} to i128
; CHECK-NEXT: mul i128 {{.*}}, -170141183460469231731687303715884105728
; CHECK-NEXT: trunc nuw i128 {{.*}} to i32
; CHECK-NEXT: icmp sle i32
; CHECK-NEXT: xor i1 {{.*}}, true
; CHECK-NEXT: freeze i1
define i1 @integers(i32 %x) {
  %a = add nuw nsw i32 %x, -1
  %b = ashr exact i32 %a, 2
  %c = or disjoint i32 %b, %x
  %d = zext nneg i32 %c to i128
  %e = mul i128 %d, -170141183460469231731687303715884105728
  %f = trunc nuw i128 %e to i32
  %g = icmp sle i32 %f, %x
  %h = xor i1 %g, true
  %i = freeze i1 %h
  ret i1 %i
}

; CHECK-LABEL: @floats(
; CHECK-NEXT: fadd nnan contract float %0, 0x3FB99999A0000000
; CHECK-NEXT: fmul fast float {{.*}}, 0x36A0000000000000
; CHECK-NEXT: fsub float -0.000000e+00,
; CHECK-NEXT: fcmp nsz uno float {{.*}}, 0x7FF8000020000000
; CHECK-NEXT: fcmp true float
; CHECK-NEXT: select ninf i1 {{.*}}, float 0xFFF0000000000000
; CHECK-NEXT: fptrunc float {{.*}} to half
; CHECK-NEXT: fdiv half {{.*}}, 0xH3555
; CHECK-NEXT: fneg half
define half @floats(float %x) {
  %a = fadd nnan contract float %x, 0x3FB99999A0000000
  %b = fmul fast float %a, 0x36A0000000000000
  %c = fsub float -0.0, %b
  %d = fcmp nsz uno float %c, 0x7FF8000020000000
  %t = fcmp true float %c, %x
  %e = select ninf i1 %d, float %c, float 0xFFF0000000000000
  %f = fptrunc float %e to half
  %g = fdiv half %f, 0xH3555
  %h = fneg half %g
  ret half %h
}

; CHECK-LABEL: @aggregates(
; CHECK-NEXT: extractvalue %pair %0, 1, 1
; CHECK-NEXT: insertelement <2 x float> <float poison, float 2.000000e+00>, float {{.*}}, i64 %1
; CHECK-NEXT: shufflevector <2 x float> {{.*}}, <2 x float> splat (float 1.000000e+00), <3 x i32> <i32 3, i32 poison, i32 0>
; CHECK-NEXT: extractelement <3 x float> {{.*}}, i64 %1
; CHECK-NEXT: insertvalue %pair { i32 7, [2 x float] zeroinitializer }, float {{.*}}, 1, 0
define %pair @aggregates(%pair %p, i64 %i) {
  %a = extractvalue %pair %p, 1, 1
  %b = insertelement <2 x float> <float poison, float 2.0>, float %a, i64 %i
  %c = shufflevector <2 x float> %b, <2 x float> splat (float 1.0), <3 x i32> <i32 3, i32 poison, i32 0>
  %d = extractelement <3 x float> %c, i64 %i
  %e = insertvalue %pair { i32 7, [2 x float] zeroinitializer }, float %d, 1, 0
  ret %pair %e
}

; CHECK-LABEL: @memory(
; CHECK-NEXT: alloca %pair, align 16, addrspace(5)
; CHECK-NEXT: getelementptr inbounds nuw %pair, ptr addrspace(1) %0, i64 %1, i32 1, i32 -1
; CHECK-NEXT: getelementptr nusw i8, ptr addrspace(1) {{.*}}, i32 -2147483648
; CHECK-NEXT: load volatile i32, {{.*}}, align 2
; CHECK-NEXT: store atomic i32 {{.*}} syncscope("wavefront-one-as") release, align 4
; CHECK-NEXT: load atomic volatile i32, {{.*}} unordered, align 8
; CHECK-NEXT: atomicrmw volatile and {{.*}} syncscope("agent") acq_rel, align 4
; CHECK-NEXT: atomicrmw uinc_wrap {{.*}} seq_cst, align 16
; CHECK-NEXT: cmpxchg weak {{.*}} syncscope("workgroup") release acquire, align 4
; CHECK-NEXT: fence syncscope("agent") acquire
define void @memory(ptr addrspace(1) %p, i64 %i) {
  %slot = alloca %pair, align 16, addrspace(5)
  %q = getelementptr inbounds nuw %pair, ptr addrspace(1) %p, i64 %i, i32 1, i32 -1
  %far = getelementptr nusw i8, ptr addrspace(1) %q, i32 -2147483648
  %a = load volatile i32, ptr addrspace(1) %far, align 2
  store atomic i32 %a, ptr addrspace(1) %q syncscope("wavefront-one-as") release, align 4
  %b = load atomic volatile i32, ptr addrspace(1) %q unordered, align 8
  %c = atomicrmw volatile and ptr addrspace(1) %q, i32 %b syncscope("agent") acq_rel
  %d = atomicrmw uinc_wrap ptr addrspace(1) %q, i32 %c seq_cst, align 16
  %e = cmpxchg weak ptr addrspace(1) %q, i32 %c, i32 %d syncscope("workgroup") release acquire
  fence syncscope("agent") acquire
  ret void
}

; CHECK-LABEL: @control(
; CHECK-NEXT: switch i8 %0, label %[[END:.*]] [
; CHECK-NEXT: i8 -1, label %[[LOOP:.*]]
; CHECK: [[LOOP]]:
; CHECK-NEXT: phi i8
; CHECK: unreachable
define i8 @control(i8 %x) {
entry:
  switch i8 %x, label %end [ i8 -1, label %loop
                             i8 3, label %never ]
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ], [ %dead, %orphan ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %x
  br i1 %again, label %loop, label %end
orphan:
  %dead = add i8 %dead, 1
  br label %loop
never:
  unreachable
end:
  %r = phi i8 [ 1, %entry ], [ %next, %loop ]
  ret i8 %r
}

declare i32 @variadic(ptr, ...)

; CHECK-LABEL: @calls(
; CHECK-NEXT: tail call fastcc noundef i32 %0(i8 signext 1) #[[CONVERGENT:[0-9]+]]
; CHECK-NEXT: call i32 (ptr, ...) @variadic(ptr null, i32
; CHECK-NEXT: call void @integers(float 1.000000e+00)
; CHECK-NEXT: call i32 asm sideeffect "v_mov_b32 $0, $1 ; \22", "=v,v"(i32
; CHECK: attributes #[[CONVERGENT]] = { convergent }
define void @calls(ptr %f) {
  %a = tail call fastcc noundef i32 %f(i8 signext 1) convergent
  %b = call i32 (ptr, ...) @variadic(ptr null, i32 %a)
  call void @integers(float 1.0)
  %c = call i32 asm "v_mov_b32 $0, $1 ; \22", "=v,v"(i32 %b) convergent
  ret void
}
