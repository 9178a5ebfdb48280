; LDS goes to MLIR as constant addresses, with its size, and computes what it did before.
; RUN: wavefold-opt --passes default --emit mlir --mcpu gfx90a %s -o %t.mlir
; RUN: FileCheck %s --implicit-check-not kernel.id --implicit-check-not addressof < %t.mlir
; RUN: cat %t.mlir | %{to-llvm} -o %t.ll
; RUN: llc -amdgpu-atomic-optimizer-strategy=None %t.ll -o - | FileCheck %s --check-prefix ASM
; RUN: wavefold-run %t.ll --kernel first --groups 1 --group-size 64 --arg 'i32[1]' --json | FileCheck %s --check-prefix FIRST
; RUN: wavefold-run %t.ll --kernel second --groups 1 --group-size 64 --arg 'i32[1]' --json | FileCheck %s --check-prefix SECOND
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: rocdl.update.dpp
; CHECK-DAG: llvm.inttoptr {{.*}} to !llvm.ptr<3>
; ASM: .amdhsa_kernel first
; ASM-NEXT: .amdhsa_group_segment_fixed_size 16{{$}}
; ASM: .amdhsa_kernel second
; ASM-NEXT: .amdhsa_group_segment_fixed_size 272{{$}}
; FIRST: "args":{{[][ ]*}}2016
; SECOND: "args":{{[][ ]*}}2079

@sum = internal addrspace(3) global [4 x i32] poison, align 4
@tile = internal addrspace(3) global [64 x i32] poison, align 4

define internal i32 @total(i32 %value) noinline {
  store i32 0, ptr addrspace(3) @sum
  call void @llvm.amdgcn.s.barrier()
  %old = atomicrmw add ptr addrspace(3) @sum, i32 %value syncscope("workgroup") monotonic
  call void @llvm.amdgcn.s.barrier()
  %total = load i32, ptr addrspace(3) @sum
  ret i32 %total
}

define amdgpu_kernel void @first(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %total = call i32 @total(i32 %id)
  store i32 %total, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @second(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  %total = call i32 @total(i32 %id)
  %last = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 63)
  %result = add i32 %total, %last
  store i32 %result, ptr addrspace(1) %out
  ret void
}
