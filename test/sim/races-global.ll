; Order between workgroups, and what is no race.
; DEFINE: %{run} = --mcpu gfx90a --groups 2 --group-size 128 --arg 'u32[1]' --arg 'u32[256]' --kernel
; DEFINE: %{quiet} = 2>&1 | FileCheck %s --check-prefix=SOUND --implicit-check-not=warning
; DEFINE: %{races} = 2>&1 | FileCheck %s --check-prefix=RACE
; SOUND: barriers:
; RACE: error: race on argument 1

; RUN: wavefold-run %s %{run} last_group %{quiet}
; RUN: wavefold-run %s %{run} last_group --seed 2 %{quiet}
; RUN: sed 's/acq_rel$/release/' %s | not wavefold-run - %{run} last_group %{races}
; RUN: sed 's/acq_rel$/acquire/' %s | not wavefold-run - %{run} last_group %{races}
; RUN: sed 's/"agent") acq_rel$/"workgroup") acq_rel/' %s | not wavefold-run - %{run} last_group %{races}

; RUN: wavefold-run %s %{run} fenced %{quiet}
; RUN: sed '/^  fence.*release/d' %s | not wavefold-run - %{run} fenced %{races}
; RUN: sed '/^  fence.*acquire/d' %s | not wavefold-run - %{run} fenced %{races}

; RUN: wavefold-run %s %{run} harmless %{quiet}
; RUN: sed 's/store i32 5,/store i32 %%group,/' %s | not wavefold-run - %{run} harmless %{races}
; RUN: sed 's/store volatile/store/' %s | not wavefold-run - %{run} harmless %{races}
; RUN: sed 's/load atomic \(.*%%third\) monotonic/load \1/' %s | not wavefold-run - %{run} harmless %{races}

; Lowering adds no race. It would if only the leader of a combined atomic acquired.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: wavefold-run %t.ll %{run} last_group %{quiet}
; RUN: wavefold-run %t.ll %{run} harmless %{quiet}
; RUN: sed '/^ *fence.*wavefront/d; /call.*wave.barrier/d' %t.ll \
; RUN:   | not wavefold-opt - --check --check-against %s %{run} last_group 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: check: @last_group has a new race in the input: race on argument 1: a load {{.*}}; nothing orders it with a store
target triple = "amdgcn-amd-amdhsa"

; The lanes of the last wave to count read what the first wave stored.
define amdgpu_kernel void @last_group(ptr addrspace(1) %count, ptr addrspace(1) %data) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [128 x i32], ptr addrspace(1) %data, i32 %group, i32 %id
  store i32 %id, ptr addrspace(1) %own
  %ticket = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") acq_rel
  %is_last = icmp uge i32 %ticket, 192
  br i1 %is_last, label %read, label %end
read:
  %first = load i32, ptr addrspace(1) %data
  br label %end
end:
  ret void
}

define amdgpu_kernel void @fenced(ptr addrspace(1) %flag, ptr addrspace(1) %data) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %either = or i32 %group, %id
  switch i32 %either, label %wait [ i32 0, label %send
                                    i32 1, label %end ]
send:
  store i32 7, ptr addrspace(1) %data
  fence syncscope("agent") release
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  br label %end
wait:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  %is_sent = icmp eq i32 %seen, 1
  br i1 %is_sent, label %receive, label %wait
receive:
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %data
  br label %end
end:
  ret void
}

define amdgpu_kernel void @harmless(ptr addrspace(1) %sum, ptr addrspace(1) %data) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 5, ptr addrspace(1) %data
  %five = load i32, ptr addrspace(1) %data
  %second = getelementptr i32, ptr addrspace(1) %data, i32 1
  store volatile i32 %group, ptr addrspace(1) %second
  %third = getelementptr i32, ptr addrspace(1) %data, i32 2
  atomicrmw add ptr addrspace(1) %third, i32 1 monotonic
  %so_far = load atomic i32, ptr addrspace(1) %third monotonic, align 4
; Each workgroup has a byte of one word, beside a byte atomic that lowering widens.
  %bytes = getelementptr i32, ptr addrspace(1) %data, i32 3
  %byte = getelementptr [2 x i8], ptr addrspace(1) %bytes, i32 %group, i32 1
  store i8 1, ptr addrspace(1) %byte
  atomicrmw add ptr addrspace(1) %bytes, i8 1 monotonic
  %guess = load i32, ptr addrspace(1) %sum
  br label %try
try:
  %old = phi i32 [ %guess, %entry ], [ %found, %try ]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr addrspace(1) %sum, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %end, label %try
end:
  ret void
}
