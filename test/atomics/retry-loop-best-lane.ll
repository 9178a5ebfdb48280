; A loop for a minimum or maximum that must stay a loop runs in one lane, and each reason for which it does not.
; DEFINE: %{run} = wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 6
; DEFINE: %{floats} = --arg 'f32[]:-3,nan,-0.5,-7,-0.5,-inf'
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --verify-diagnostics -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: opt -S -passes=debugify %s | wavefold-opt - --mcpu gfx90a --passes default --verify-each | opt -passes=verify -disable-output
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes default | diff - %t.ll
; RUN: %{run} --kernel tests_first --arg 'f32[1]:-9' %{floats} | FileCheck %s --check-prefix GREATEST
; RUN: %{run} --kernel tests_first --arg 'f32[1]:0' %{floats} | FileCheck %s --check-prefix UNTRIED
; RUN: %{run} --kernel selects --arg 'f32[1]:9' --arg 'f32[]:-3,1,-0.5,-7,-7,inf' | FileCheck %s --check-prefix LEAST
; RUN: %{run} --kernel rereads --arg 'u32[1]:9' --arg 'u32[]:8,4,4294967295,4,7,9' | FileCheck %s --check-prefix UNSIGNED
; GREATEST: f32[1]: -0.5{{$}}
; GREATEST: {{^}}atomic_lane_ops: 1{{$}}
; UNTRIED: f32[1]: 0.0{{$}}
; UNTRIED: {{^}}atomic_lane_ops: 0{{$}}
; LEAST: f32[1]: -7.0{{$}}
; LEAST: {{^}}atomic_lane_ops: 1{{$}}
; UNSIGNED: u32[1]: 4{{$}}
; UNSIGNED: {{^}}atomic_lane_ops: 1{{$}}

; This loop lets a NaN replace any number, and any number a NaN. No order of its lanes leaves the 9.
; RUN: %{run} --kernel stores_nans --arg 'f32[1]:9' %{floats} | FileCheck %s --check-prefix REPLACED
; REPLACED: f32[1]: {{nan|-0.5$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @tests_first(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{runs in one lane, on the wave's greatest operand}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @stores_nans(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp ult float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{runs in one lane, on the wave's greatest operand}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @selects(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %is_less = fcmp olt float %v, %seen
  %least = select i1 %is_less, float %v, float %seen
  br label %try
try:
  %new = bitcast float %least to i32
  ; expected-remark @below {{runs in one lane, on the wave's least operand}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @rereads(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %in, i32 %x
  %v = load i32, ptr addrspace(1) %own
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %is_less = icmp ult i32 %v, %seen
  br i1 %is_less, label %try, label %done
try:
  ; expected-remark @below {{runs in one lane, on the wave's least operand}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %v monotonic monotonic
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @own_cell(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %own monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{its cell may differ between lanes}}
  %pair = cmpxchg ptr addrspace(1) %own, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @keeps_the_old_value(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{it uses what the loop saw}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  store float %seen, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @releases(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{volatile or order others}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new release monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_ps void @has_helpers(ptr addrspace(1) inreg %p, ptr addrspace(1) inreg %in, i32 %x) {
entry:
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{the best may be a helper lane}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}

define amdgpu_kernel void @leaves_on_a_guess(ptr addrspace(1) %p, ptr addrspace(1) %in) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %in, i32 %x
  %v = load float, ptr addrspace(1) %own
  %first = add i32 0, 0
  br label %loop
loop:
  %bits = phi i32 [ %first, %entry ], [ %found, %try ]
  %seen = bitcast i32 %bits to float
  %try_it = fcmp olt float %seen, %v
  br i1 %try_it, label %try, label %done
try:
  %new = bitcast float %v to i32
  ; expected-remark @below {{does not end just when its update is done}}
  %pair = cmpxchg ptr addrspace(1) %p, i32 %bits, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %done, label %loop
done:
  ret void
}
