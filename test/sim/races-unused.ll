; Every wave loads a total that the first wave then overwrites, as in rocPRIM's block scan. That is
; a race only if another wave goes on to use its value.
; DEFINE: %{run} = wavefold-run %s --mcpu gfx90a --kernel run --group-size 128 --arg 'u32[128]'
; RUN: %{run} --arg u32:64 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=warning
; RUN: %{run} --arg u32:64 --seed 1 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=warning
; RUN: not %{run} --arg u32:128 2>&1 | FileCheck %s --check-prefix=USED
; The same holds where a select takes the value, into which the optimizer turns such a branch.
; REDEFINE: %{run} = wavefold-run %s --mcpu gfx90a --kernel selects --group-size 128 --arg 'u32[128]'
; RUN: %{run} --arg u32:64 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=warning
; RUN: %{run} --arg u32:64 --seed 1 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=warning
; RUN: not %{run} --arg u32:65 2>&1 | FileCheck %s --check-prefix=USED
; UNUSED: u32[128]: 6 6
; USED: error: race on @total
target triple = "amdgcn-amd-amdhsa"

@total = internal addrspace(3) global i32 poison

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %users) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 5, ptr addrspace(3) @total
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %total = load i32, ptr addrspace(3) @total
  %next = add i32 %total, 1
  %is_user = icmp ult i32 %id, %users
  br i1 %is_user, label %use, label %end
use:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %next, ptr addrspace(1) %slot
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %overwrite, label %end
overwrite:
  store i32 %next, ptr addrspace(3) @total
  br label %end
end:
  ret void
}

define amdgpu_kernel void @selects(ptr addrspace(1) %out, i32 %users) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 5, ptr addrspace(3) @total
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %total = load i32, ptr addrspace(3) @total
  %next = add i32 %total, 1
  %is_idle = icmp uge i32 %id, %users
  %taken = select i1 %is_idle, i32 0, i32 %next
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %taken, ptr addrspace(1) %slot
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %overwrite, label %end
overwrite:
  store i32 7, ptr addrspace(3) @total
  br label %end
end:
  ret void
}
