; Each kind of value that we call uniform and LLVM does not, and why that is sound.
; RUN: wavefold-opt %s --passes print-uniformity -o /dev/null 2>&1 | FileCheck %s --check-prefixes=CHECK,OURS
; RUN: opt %s -passes='print<uniformity>' -disable-output 2>&1 | FileCheck %s --check-prefixes=CHECK,LLVM

target triple = "amdgcn-amd-amdhsa"

; Lanes that part inside a loop meet again at its header, all of them by back edges. If those edges
; pass one value, it does not matter that the entry passes another.
; CHECK-LABEL: for function 'back_edges_agree'
; OURS: {{^ +}}%i = phi
; LLVM: DIVERGENT: %i = phi
define amdgpu_kernel void @back_edges_agree(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ], [ %next, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %exit
body:
  br i1 %odd, label %header, label %latch
latch:
  br label %header
exit:
  ret void
}

; The same at a loop's exit: the lanes that parted in the loop all come out of it, and its edges agree.
; CHECK-LABEL: for function 'exit_edges_agree'
; OURS: {{^ +}}%ran = phi
; LLVM: DIVERGENT: %ran = phi
define amdgpu_kernel void @exit_edges_agree(i1 %enter, i1 %again) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %enter, label %header, label %exit
header:
  br i1 %odd, label %exit, label %latch
latch:
  br i1 %again, label %header, label %exit
exit:
  %ran = phi i1 [ false, %entry ], [ true, %header ], [ true, %latch ]
  ret void
}

; Arithmetic on constants gives the same result in every iteration, so it does not matter in which
; one a lane left.
; CHECK-LABEL: for function 'constant_in_a_loop'
; OURS: {{^ +}}%after = add
; LLVM: DIVERGENT: %after = add
define amdgpu_kernel void @constant_in_a_loop(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br label %loop
loop:
  %six = mul i32 2, 3
  br i1 %odd, label %loop, label %exit
exit:
  %after = add i32 %six, %n
  ret void
}

; All lanes leave the irreducible cycle for %wait by one edge, and so start that loop together.
; CHECK-LABEL: for function 'loop_after_an_irreducible_cycle'
; OURS: {{^ +}}%first = phi
; LLVM: DIVERGENT: %first = phi
define amdgpu_kernel void @loop_after_an_irreducible_cycle(i1 %flag) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %split, label %a
split:
  br i1 %flag, label %b, label %c
a:
  br label %b
b:
  br i1 %flag, label %c, label %wait
c:
  br i1 %flag, label %a, label %exit
wait:
  %first = phi i1 [ true, %b ], [ false, %wait ]
  br label %wait
exit:
  ret void
}

; A wave holds 64 consecutive work-items from a multiple of 64, with x running fastest. Here that is
; half of a plane, so z is fixed.
; CHECK-LABEL: for function 'planes_fill_waves'
; OURS: {{^ +}}%z = call
; LLVM: DIVERGENT: %z = call
define amdgpu_kernel void @planes_fill_waves() "uniform-work-group-size"="true" !reqd_work_group_size !{i32 16, i32 8, i32 2} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  ret void
}

; For the same reason, dividing x by a multiple of 64 gives one quotient in the whole wave.
; CHECK-LABEL: for function 'quotient_of_x'
; OURS: {{^ +}}%team = udiv
; LLVM: DIVERGENT: %team = udiv
define amdgpu_kernel void @quotient_of_x() !reqd_work_group_size !{i32 384, i32 1, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %team = udiv i32 %x, 192
  ret void
}

; A reduction over the wave gives each lane the same total.
; CHECK-LABEL: for function 'wave_reduction'
; OURS: {{^ +}}%total = call
; LLVM: DIVERGENT: %total = call
define amdgpu_kernel void @wave_reduction() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %total = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %id, i32 0)
  ret void
}
