; A DSL's dump has no calling conventions and no attributes. The flags supply them, and the output keeps them.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --kernels run --workgroup-size 16,4 --noalias-parameters \
; RUN:   --memory-hints no-fine-grained,no-remote -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc %t.ll -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -o - | FileCheck %s --check-prefix=ASM
; CHECK: define amdgpu_kernel void @run(ptr addrspace(1) noalias %sum, ptr addrspace(1) noalias readonly %in, i32 %n)
; CHECK-SAME: "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true"
; CHECK-SAME: !reqd_work_group_size !{i32 16, i32 4, i32 1}
; CHECK: llvm.amdgcn.inverse.ballot
; CHECK: atomicrmw add {{.*}} !amdgpu.no.fine.grained.memory {{.*}} !amdgpu.no.remote.memory
; CHECK: define i32 @helper(ptr %p)
; ASM: .amdhsa_group_segment_fixed_size 4

; RUN: wavefold-opt %s --kernels run --memory-hints no-remote | FileCheck %s --check-prefix=NO-PASSES
; NO-PASSES: define amdgpu_kernel void @run(ptr addrspace(1) %sum,
; NO-PASSES: atomicrmw add {{.*}} !amdgpu.no.remote.memory

; The launch of --check is a separate matter.
; RUN: wavefold-opt %s --passes default --kernels run --check --kernel run --group-size 32 2>&1 | FileCheck %s --check-prefix=LAUNCH
; LAUNCH: 1 of 1 kernels checked
; LAUNCH-NOT: reqd_work_group_size

; RUN: not wavefold-opt %s --kernels rnu 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: `rnu` is named as a kernel, but the module defines no such function
; RUN: not wavefold-opt %s --kernels helper 2>&1 | FileCheck %s --check-prefix=RETURNS
; RETURNS: facts.ll:{{.*}} a kernel cannot return a value
; RUN: not wavefold-opt %s --kernels run --workgroup-size 512 2>&1 | FileCheck %s --check-prefix=RANGE
; RANGE: @run takes 1 to 256 work-items, not 512
; RUN: not wavefold-opt %s --workgroup-size 64,64 2>&1 | FileCheck %s --check-prefix=LARGE
; LARGE: of 1 to 1,024 work-items
@cell = internal addrspace(3) global i32 poison

define void @run(ptr addrspace(1) %sum, ptr addrspace(1) readonly %in, i32 %n) "amdgpu-flat-work-group-size"="1,256" {
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %n syncscope("agent") monotonic
  store volatile i32 %n, ptr addrspace(3) @cell
  ret void
}

define i32 @helper(ptr %p) {
  ret i32 0
}
