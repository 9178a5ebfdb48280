; DEFINE: %{barrier} = fence syncscope("workgroup") release call void @llvm.amdgcn.s.barrier() fence syncscope("workgroup") acquire
; An unwritten value is traced to its load, through calls, arithmetic and memory.
; DEFINE: %{run} = --mcpu gfx90a --group-size 64 --arg 'f32[64]' --kernel
; RUN: not wavefold-run %s %{run} run 2>&1 | FileCheck %s --check-prefix=ROW
; RUN: not wavefold-run %s %{run} clamped 2>&1 | FileCheck %s --check-prefix=ROW
; RUN: not wavefold-run %s %{run} bins 2>&1 | FileCheck %s --check-prefix=BINS
; ROW:       error: poison or an undefined value reaches the results: argument 0, index 0
; ROW:       note: the value comes from a load of unwritten bytes at offset 252 of @row, in @neighbour, {{.*}} lane 0
; ROW-NEXT:  %v = load float
; BINS:      note: the value comes from a load of unwritten bytes at offset 0 of @counts
; BINS-NEXT: %old = atomicrmw add

; RUN: sed 's/ult i32 %%id, 63/ult i32 %%id, 64/; s/^  %%old = /store i32 0, ptr addrspace(3) %%bin %{barrier} &/' %s > %t.ll
; RUN: for kernel in run clamped bins; do wavefold-run %t.ll %{run} $kernel > /dev/null 2>> %t.said || exit 1; done
; RUN: not test -s %t.said
target triple = "amdgcn-amd-amdhsa"

@row = internal addrspace(3) global [64 x float] poison, align 4
@counts = internal addrspace(3) global [4 x i32] poison, align 4

define internal float @neighbour(i32 %id) {
entry:
  %used = icmp ult i32 %id, 63
  br i1 %used, label %fill, label %meet
fill:
  %mine = getelementptr float, ptr addrspace(3) @row, i32 %id
  store float 2.0, ptr addrspace(3) %mine
  br label %meet
meet:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %far = xor i32 %id, 63
  %theirs = getelementptr float, ptr addrspace(3) @row, i32 %far
  %v = load float, ptr addrspace(3) %theirs
  ret float %v
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %v = call float @neighbour(i32 %id)
  %weight = uitofp i32 %id to float
  %p = fmul float %v, %weight
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %p, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @bins(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %b = and i32 %id, 3
  %bin = getelementptr i32, ptr addrspace(3) @counts, i32 %b
  %old = atomicrmw add ptr addrspace(3) %bin, i32 1 syncscope("workgroup") monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) %bin
  %sum = atomicrmw add ptr addrspace(1) %out, i32 %v syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @clamped(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %v = call float @neighbour(i32 %id)
  %m = call float @llvm.maxnum.f32(float %v, float 0.0)
  %big = fcmp ogt float %m, 1.0
  %r = select i1 %big, float 1.0, float 0.0
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %r, ptr addrspace(1) %slot
  ret void
}
