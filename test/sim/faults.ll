; Each fault is named, with its line, workgroup and lane.
; DEFINE: %{run} = not wavefold-run %s --mcpu gfx1100 --groups 2 --group-size 40 --arg 'i32[72]' --kernel
; RUN: %{run} past_buffer 2>&1 | FileCheck %s --check-prefix=BUFFER
; RUN: %{run} past_lds 2>&1 | FileCheck %s --check-prefix=LDS
; RUN: %{run} past_frame 2>&1 | FileCheck %s --check-prefix=FRAME
; RUN: %{run} past_stack 2>&1 | FileCheck %s --check-prefix=STACK
; RUN: %{run} misaligned 2>&1 | FileCheck %s --check-prefix=MISALIGNED
; RUN: %{run} misaligned_source 2>&1 | FileCheck %s --check-prefix=BYTES
; RUN: %{run} misaligned_target 2>&1 | FileCheck %s --check-prefix=BYTES
; RUN: %{run} misaligned_fill 2>&1 | FileCheck %s --check-prefix=BYTES
; RUN: %{run} read_only 2>&1 | FileCheck %s --check-prefix=READ-ONLY
; RUN: %{run} poison_branch 2>&1 | FileCheck %s --check-prefix=BRANCH
; RUN: %{run} poison_address 2>&1 | FileCheck %s --check-prefix=ADDRESS
; RUN: %{run} unwritten_lds 2>&1 | FileCheck %s --check-prefix=RESULT
; RUN: %{run} poison_variable 2>&1 | FileCheck %s --check-prefix=VARIABLE
; RUN: %{run} divergent_barrier 2>&1 | FileCheck %s --check-prefix=BARRIER
; RUN: %{run} deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
; RUN: %{run} endless --max-steps 1000 2>&1 | FileCheck %s --check-prefix=STEPS
; RUN: %{run} bottomless 2>&1 | FileCheck %s --check-prefix=RECURSION
; RUN: %{run} divide 2>&1 | FileCheck %s --check-prefix=DIVIDE
; RUN: %{run} unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: %{run} foreign_dpp 2>&1 | FileCheck %s --check-prefix=DPP
; RUN: %{run} reserved_dpp 2>&1 | FileCheck %s --check-prefix=RESERVED
; RUN: %{run} stale_attribute 2>&1 | FileCheck %s --check-prefix=STALE
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [36 x i32] poison
@placed = internal addrspace(3) global [36 x i32] poison, !absolute_symbol !0
@kept = addrspace(1) global [2 x i32] [i32 undef, i32 0]
@table = internal addrspace(4) constant i32 1

define amdgpu_kernel void @past_buffer(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr [40 x i32], ptr addrspace(1) %out, i32 %group, i32 %id
; BUFFER: faults.ll:[[@LINE+1]]:3: error: out of bounds: 4 bytes at offset 288 of argument 0, which has 288 bytes of global memory, in @past_buffer, workgroup 1,0,0, wave 1, lane 0
  store i32 1, ptr addrspace(1) %slot
  ret void
}

; LDS: out of bounds: 4 bytes at offset 144 of @tile, which has 144 bytes of LDS, {{.*}} wave 1, lane 4
define amdgpu_kernel void @past_lds(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 1, ptr addrspace(3) %slot
  ret void
}

; FRAME: out of bounds: 4 bytes at offset 16 of the kernel's frame, which has 16 bytes of LDS, {{.*}} lane 4
define amdgpu_kernel void @past_frame(ptr addrspace(1) %out) "amdgpu-lds-size"="16" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @placed, i32 %id
  store i32 1, ptr addrspace(3) %slot
  ret void
}

; STACK: out of bounds: 4 bytes at offset 8 of a stack slot, which has 8 bytes of private memory, {{.*}} lane 2
define amdgpu_kernel void @past_stack(ptr addrspace(1) %out) {
  %pair = alloca [2 x i32], addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %pair to ptr
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr %flat, i32 %id
  store i32 1, ptr %slot
  ret void
}

; MISALIGNED: misaligned atomic: address {{.*}} is not a multiple of 4, {{.*}} lane 1
define amdgpu_kernel void @misaligned(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i16, ptr addrspace(1) %out, i32 %id
  %old = atomicrmw add ptr addrspace(1) %slot, i32 1 monotonic
  ret void
}

; BYTES: misaligned access: address {{.*}}4 is not a multiple of 8
define amdgpu_kernel void @misaligned_source(ptr addrspace(1) %out) {
  %odd = getelementptr i32, ptr addrspace(1) %out, i32 1
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 16 %out, ptr addrspace(1) align 8 %odd, i64 4, i1 false)
  ret void
}

define amdgpu_kernel void @misaligned_target(ptr addrspace(1) %out) {
  %odd = getelementptr i32, ptr addrspace(1) %out, i32 1
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) align 8 %odd, ptr addrspace(1) %out, i64 4, i1 false)
  ret void
}

define amdgpu_kernel void @misaligned_fill(ptr addrspace(1) %out) {
  %odd = getelementptr i32, ptr addrspace(1) %out, i32 1
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 8 %odd, i8 0, i64 4, i1 false)
  ret void
}

; READ-ONLY: write to @table, which is read-only
define amdgpu_kernel void @read_only(ptr addrspace(1) %out) {
  store i32 2, ptr addrspacecast (ptr addrspace(4) @table to ptr)
  ret void
}

; BRANCH: poison or an undefined value reaches a branch, {{.*}} wave 1, lane 0
define amdgpu_kernel void @poison_branch(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %shifted = shl i32 1, %id
  %zero = icmp eq i32 %shifted, 0
  br i1 %zero, label %end, label %end
end:
  ret void
}

; ADDRESS: poison or an undefined value reaches an address, {{.*}} lane 1
define amdgpu_kernel void @poison_address(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wrapped = add nuw i32 %id, -1
  %index = and i32 %wrapped, 1
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 1, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @unwritten_lds(ptr addrspace(1) %out) {
  %garbage = load i32, ptr addrspace(3) @tile
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 5
; RESULT: faults.ll:[[@LINE+1]]:3: error: poison or an undefined value reaches the results: argument 0, index 5
  store i32 %garbage, ptr addrspace(1) %slot
  ret void
}

; VARIABLE: poison or an undefined value reaches the results: @kept, index 1
define amdgpu_kernel void @poison_variable(ptr addrspace(1) %out) {
  store i32 poison, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @kept, i32 1)
  ret void
}

; BARRIER: barrier in divergent code{{.*}} wave 0, lane 3
define amdgpu_kernel void @divergent_barrier(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ult i32 %id, 3
  br i1 %few, label %meet, label %end
meet:
  call void @llvm.amdgcn.s.barrier()
  br label %end
end:
  ret void
}

; The lane that takes the lock waits at the loop's exit for the lanes that want it.
; DEADLOCK: deadlock: {{.*}} in @deadlock
define amdgpu_kernel void @deadlock(ptr addrspace(1) %lock) {
  br label %try
try:
  %pair = cmpxchg ptr addrspace(1) %lock, i32 0, i32 1 acquire monotonic
  %taken = extractvalue { i32, i1 } %pair, 1
  br i1 %taken, label %inside, label %try
inside:
  store atomic i32 0, ptr addrspace(1) %lock release, align 4
  ret void
}

; STEPS: step limit: the workgroup has run more than 1000 instructions
define amdgpu_kernel void @endless(ptr addrspace(1) %out) {
entry:
  br label %top
top:
  %i = phi i32 [ 0, %entry ], [ %next, %top ]
  %next = add i32 %i, 1
  br label %top
}

; RECURSION: stack overflow in a call of @bottomless
define void @bottomless(ptr addrspace(1) %out) {
  %slots = load <64 x i32>, ptr addrspace(1) %out, align 4
  call void @bottomless(ptr addrspace(1) %out)
  ret void
}

; DIVIDE: division by zero{{.*}} lane 7
define amdgpu_kernel void @divide(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %divisor = sub i32 %id, 7
  %quotient = sdiv i32 100, %divisor
  ret void
}

; What no lane reaches does no harm.
; UNKNOWN: unsupported instruction: call of llvm.readcyclecounter
define amdgpu_kernel void @unknown(ptr addrspace(1) %out) {
  br i1 false, label %never, label %end
never:
  call void asm sideeffect "s_trap 2", ""()
  br label %end
end:
  %time = call i64 @llvm.readcyclecounter()
  ret void
}

; DPP: illegal instruction: the DPP control RowBcast15, which gfx1100 lacks
define amdgpu_kernel void @foreign_dpp(ptr addrspace(1) %out) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 1, i32 322, i32 10, i32 15, i1 false)
  ret void
}

; RESERVED: illegal instruction: the reserved DPP control 0x110
define amdgpu_kernel void @reserved_dpp(ptr addrspace(1) %out) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 1, i32 272, i32 15, i32 15, i1 false)
  ret void
}

; STALE: needs an input that its attribute "amdgpu-no-implicitarg-ptr" gives up
define amdgpu_kernel void @stale_attribute(ptr addrspace(1) %out) "amdgpu-no-implicitarg-ptr" {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  ret void
}

!0 = !{i32 0, i32 1}
