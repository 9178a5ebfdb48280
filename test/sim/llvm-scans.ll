; LLVM's own lowered scans give the serial order, with holes in the mask and a partial wave.
; DEFINE: %{cpu} =
; DEFINE: %{strategy} =
; DEFINE: %{launch} = --mcpu %{cpu} --kernel scan --group-size 109 --arg 'u32[]:1000,-1' --arg 'u32[218]'
; DEFINE: %{same} = opt -S -mcpu=%{cpu} -passes='amdgpu-atomic-optimizer<strategy=%{strategy}>' %s -o %t.ll \
; DEFINE:   && wavefold-run %t.ll %{launch} | FileCheck %s --check-prefixes=CHECK,COMBINED \
; DEFINE:   && wavefold-opt %t.ll --check --check-against %s %{launch} -o /dev/null
; DEFINE: %{differs} = not wavefold-opt - --check --check-against %s %{launch} 2>&1 | FileCheck %s --check-prefix=WRONG

; RUN: wavefold-run %s --kernel scan --group-size 109 --arg 'u32[]:1000,-1' --arg 'u32[218]' | FileCheck %s --check-prefixes=CHECK,PLAIN

; REDEFINE: %{strategy} = iterative
; REDEFINE: %{cpu} = gfx942
; RUN: %{same}
; REDEFINE: %{cpu} = gfx1100
; RUN: %{same}

; REDEFINE: %{strategy} = dpp
; RUN: %{same}
; REDEFINE: %{cpu} = gfx1030
; RUN: %{same}
; A shift by 3 in place of 4.
; RUN: sed 's/i32 276,/i32 275,/' %t.ll | %{differs}
; REDEFINE: %{cpu} = gfx942
; RUN: %{same}
; The wrong rows take the broadcast.
; RUN: sed 's/i32 322, i32 10/i32 322, i32 14/' %t.ll | %{differs}
; Zero is no identity of the minimum.
; RUN: sed '/set.inactive/s/i32 -1/i32 0/' %t.ll | %{differs}
; Without whole-wave mode, the holes break the chain.
; RUN: sed '/^declare/!s/strict.wwm/wqm/' %t.ll | %{differs}

; The lanes that take part are those whose number is not 1 modulo 3. They sum to 3960.
; CHECK: argument 0: u32[2]: 4960 392
; CHECK: argument 1: u32[218]: 1000 4294967295 0 0 1000 500 1002 498 0 0 1005 497 1010 495
; PLAIN: atomic_lane_ops: 146
; COMBINED: atomic_lane_ops: {{4|8}}{{$}}
; WRONG: @scan differs in the input: argument {{[01]}}, index
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scan(ptr addrspace(1) %cells, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %third = urem i32 %id, 3
  %hole = icmp eq i32 %third, 1
  br i1 %hole, label %end, label %update
update:
  %sum = atomicrmw add ptr addrspace(1) %cells, i32 %id syncscope("agent") monotonic
  %second = getelementptr i32, ptr addrspace(1) %cells, i32 1
  %falling = sub i32 500, %id
  %least = atomicrmw umin ptr addrspace(1) %second, i32 %falling syncscope("agent") monotonic
  %sum_slot = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %least_slot = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %sum, ptr addrspace(1) %sum_slot
  store i32 %least, ptr addrspace(1) %least_slot
  br label %end
end:
  ret void
}
