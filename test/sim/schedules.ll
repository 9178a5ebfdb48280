; Without a seed, waves and lanes ascend. A seed mixes both.
; DEFINE: %{tickets} = wavefold-run %s --kernel tickets --mcpu gfx1100 --group-size 36 --arg 'i32[1]' --arg 'i32[36]'
; RUN: %{tickets} | FileCheck %s --check-prefixes=ORDERED,TICKETS
; RUN: %{tickets} --seed 1 > %t.first
; RUN: %{tickets} --seed 1 | diff - %t.first
; RUN: %{tickets} --seed 2 | not diff - %t.first
; RUN: FileCheck %s --check-prefix=TICKETS --implicit-check-not=' 0 1 2 3 ' < %t.first
; RUN: wavefold-run %s --kernel retry --group-size 4 --arg 'i32[1]' --json | FileCheck %s --check-prefix=RETRY
; RUN: wavefold-run %s --kernel relay --groups 5 --group-size 1 --arg 'i32[]:0,0,0,0,0,1' | FileCheck %s --check-prefix=RELAY
; RUN: wavefold-run %s --kernel relay --groups 5 --group-size 1 --arg 'i32[]:0,0,0,0,0,1' --seed 3 | FileCheck %s --check-prefix=RELAY
; RUN: wavefold-run %s --kernel patient --groups 2 --group-size 1 --arg 'i32[]:0,0,1' --max-steps 50000 | FileCheck %s --check-prefix=PATIENT
; RUN: wavefold-run %s --kernel reverse --mcpu gfx1200 --group-size 66 --dynamic-lds 264 --seed 4 | FileCheck %s --check-prefix=REVERSE
; RUN: wavefold-run %s --kernel pixels --group-size 4 --helper-lanes 0x5 --arg 'i32[1]' | FileCheck %s --check-prefix=PIXELS
target triple = "amdgcn-amd-amdhsa"

@shared = external addrspace(3) global [0 x i32], align 4

; TICKETS: argument 0: i32[1]: 36
; ORDERED: argument 1: i32[36]: 0 1 2 3 {{.*}} 31 32 33 34 35
; TICKETS: instructions: 10
; TICKETS: atomic_lane_ops: 36
define amdgpu_kernel void @tickets(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %ticket, ptr addrspace(1) %slot
  ret void
}

; One lane wins each round: 4 + 3 + 2 + 1 tries.
; RETRY: {"args":{{\[\[}}4]],"counters":{"atomic_lane_ops":10,"barriers":0,"cas_failures":6,"global_atomic_lane_ops":10,"instructions":22,
define amdgpu_kernel void @retry(ptr addrspace(1) %counter) {
entry:
  br label %try
try:
  %seen = phi i32 [ 0, %entry ], [ %found, %try ]
  %new = add i32 %seen, 1
  %pair = cmpxchg ptr addrspace(1) %counter, i32 %seen, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %end, label %try
end:
  ret void
}

; Each workgroup waits for the next, which has yet to start. Counting its tries keeps the loop
; from repeating exactly.
; RELAY: argument 0: i32[6]: 6 5 4 3 2 1
define amdgpu_kernel void @relay(ptr addrspace(1) %flags) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %flags, i32 %group
  %next = getelementptr i32, ptr addrspace(1) %mine, i32 1
  br label %wait
wait:
  %tries = phi i32 [ 0, %entry ], [ %more, %wait ]
  %more = add i32 %tries, 1
  %flag = load atomic i32, ptr addrspace(1) %next acquire, align 4
  %unset = icmp eq i32 %flag, 0
  br i1 %unset, label %wait, label %pass
pass:
  %raised = add i32 %flag, 1
  store atomic i32 %raised, ptr addrspace(1) %mine release, align 4
  ret void
}

; Unoptimised code counts its tries on the stack.
; PATIENT: argument 0: i32[3]: 1 1 1
define amdgpu_kernel void @patient(ptr addrspace(1) %flags) {
entry:
  %counter = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %counter
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %flags, i32 %group
  %next = getelementptr i32, ptr addrspace(1) %mine, i32 1
  br label %wait
wait:
  %tries = load i32, ptr addrspace(5) %counter
  %more = add i32 %tries, 1
  store i32 %more, ptr addrspace(5) %counter
  %flag = load atomic i32, ptr addrspace(1) %next acquire, align 4
  %unset = icmp eq i32 %flag, 0
  br i1 %unset, label %wait, label %pass
pass:
  store atomic i32 1, ptr addrspace(1) %mine release, align 4
  ret void
}

; REVERSE: returned: i32[66]: 65 64 63 {{.*}} 2 1 0
define i32 @reverse() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  %other = sub i32 65, %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %value = load i32, ptr addrspace(3) %theirs
  ret i32 %value
}

; Helper lanes are active, but not live, and do not reach memory.
; PIXELS: argument 0: i32[1]: 2
; PIXELS: returned: i64[4]: 0 15 0 15
define amdgpu_ps i64 @pixels(ptr addrspace(1) inreg %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %active = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %live = call i1 @llvm.amdgcn.ps.live()
  %result = select i1 %live, i64 %active, i64 0
  ret i64 %result
}
