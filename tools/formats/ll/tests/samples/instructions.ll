target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8 x i32] poison, align 4

define i32 @arithmetic(i32 %a, i32 %0, float %x, <2 x half> %v) {
  %2 = add nuw nsw i32 %a, -7
  %3 = sdiv exact i32 %2, %0
  %or = or disjoint i32 %3, 256
  %less = icmp samesign ult i32 %or, %a
  %sum = fadd fast float %x, -0.000000e+00
  %negated = fneg nnan nsz <2 x half> %v
  %ordered = fcmp contract ord <2 x half> %negated, splat (half 0xH3C00)
  %chosen = select ninf i1 %less, float %sum, float 0x7FF8000000000000
  %row = select nnan i1 true, [1 x float] undef, [1 x float] zeroinitializer
  %narrow = trunc nuw i32 %or to i8
  %wide = zext nneg i8 %narrow to i64
  %double = fpext afn float %chosen to double
  %converted = uitofp nneg i64 %wide to double
  %bits = bitcast <2 x half> %v to i32
  %frozen = freeze i32 %bits
  ret i32 %frozen
}

define <3 x i32> @aggregates(<2 x i32> %v, { i32, [2 x i8] } %s, <2 x ptr> %pointers) {
  %first = extractelement <2 x i32> %v, i64 0
  %changed = insertelement <2 x i32> <i32 1, i32 poison>, i32 %first, i32 1
  %mixed = shufflevector <2 x i32> %v, <2 x i32> %changed, <3 x i32> <i32 3, i32 poison, i32 0>
  %repeated = shufflevector <2 x i32> %v, <2 x i32> poison, <4 x i32> zeroinitializer
  %byte = extractvalue { i32, [2 x i8] } %s, 1, 0, !note !0
  %whole = insertvalue { i32, [2 x i8] } %s, i8 %byte, 1, 1
  %each = getelementptr nusw nuw { i32, i8 }, <2 x ptr> %pointers, <2 x i32> %v, i32 1
  %numbers = ptrtoint <2 x ptr> %each to <2 x i64>
  %back = inttoptr <2 x i64> %numbers to <2 x ptr>
  %global = addrspacecast <2 x ptr> %back to <2 x ptr addrspace(1)>
  ret <3 x i32> %mixed
}

define void @memory(ptr %p, i32 %n) {
  %slot = alloca [4 x i32], align 16, addrspace(5)
  %many = alloca i8, i32 %n, align 1, addrspace(5)
  %address = ptrtoaddr ptr %p to i64
  %a = load volatile i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @lds, i32 4), align 4, !range !1
  store <2 x i32> <i32 ptrtoint (ptr addrspace(3) @lds to i32), i32 1>, ptr %p, align 8
  %b = load atomic volatile i32, ptr %p syncscope("agent") unordered, align 4
  store atomic float 1.000000e+00, ptr %p release, align 8
  fence syncscope("workgroup-one-as") acq_rel, !mmra !0
  %c = atomicrmw add ptr %p, i32 %a seq_cst, align 4
  %d = atomicrmw volatile uinc_wrap ptr addrspace(3) @lds, i32 %b syncscope("singlethread") monotonic, align 16
  %e = atomicrmw fadd ptr %p, <2 x half> zeroinitializer monotonic, align 4, !amdgpu.no.fine.grained.memory !0
  %f = cmpxchg weak volatile ptr %p, ptr null, ptr %p acq_rel acquire, align 8
  ret void
}

define float @control(i32 %n, float %x) {
entry:
  br label %loop

done:
  %result = phi nsz float [ %next, %loop ], [ %next, %loop ], [ %x, %0 ]
  ret float %result

loop:
  %i = phi i32 [ 0, %entry ], [ %"i + 1", %0 ], !note !0
  %total = phi float [ 0.000000e+00, %entry ], [ %next, %0 ]
  %next = fmul float %total, %x
  %"i + 1" = add i32 %i, 1
  switch i32 %i, label %0 [
    i32 -1, label %done
    i32 9, label %done
  ], !prof !2

0:
  %again = icmp slt i32 %"i + 1", %n
  br i1 %again, label %loop, label %done, !llvm.loop !3

dead:
  %early = add i32 %late, %i
  %late = add i32 %early, 1
  unreachable
}

define i32 @calls(ptr %target, ptr addrspace(5) %copy, ...) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %lane = tail call noundef i32 @llvm.amdgcn.readfirstlane.i32(i32 1) #0 [ "convergencectrl"(token %token) ]
  %indirect = notail call nnan amdgpu_gfx float %target(ptr addrspace(5) align 4 byval(i64) %copy, i8 signext 1) nounwind
  %pair = call { i32, i32 } asm sideeffect alignstack "v_mov $0, 1 ; \22call @x(\0A", "=v,=s,v"(i32 %lane)
  %exec = call i64 @llvm.read_register.i64(metadata !4) #0 [ "convergencectrl"(token %token) ]
  call void @memory(i32 0)
  %argument = va_arg ptr %target, i32
  %last = musttail call i32 (ptr, ptr addrspace(5), ...) %target(ptr null, ptr addrspace(5) poison, ...)
  ret i32 %last
}

declare token @llvm.experimental.convergence.entry()

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)

declare i64 @llvm.read_register.i64(metadata)

attributes #0 = { convergent }

!0 = !{}
!1 = !{i32 0, i32 9}
!2 = !{!"branch_weights", i32 1, i32 2, i32 3}
!3 = distinct !{!3}
!4 = !{!"exec"}
