; Neighbouring words of @scores are read in pairs, and ds_read2's offsets reach only 1,020 bytes. With @table first there are
; 12 bytes less of padding, but each pair needs an address of its own. Both orders take the same granules.
; Right outcome: no more instructions than llc's own layout, which has @scores at 0.
;
; RUN: llc %s -o - | grep -c '^\s[sv]_\|^\sds_' > %t.theirs
; RUN: wavefold-opt %s --passes default --emit asm | grep -c '^\s[sv]_\|^\sds_' > %t.ours
; RUN: test $(cat %t.ours) -le $(cat %t.theirs)

target triple = "amdgcn-amd-amdhsa"

@scores = internal addrspace(3) global [289 x i32] poison, align 16
@table = internal addrspace(3) global [256 x i32] poison, align 16

define amdgpu_kernel void @run() "target-cpu"="gfx90a" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds i32, ptr addrspace(3) @scores, i32 %id
  %cell = getelementptr inbounds i32, ptr addrspace(3) @table, i32 %id
  %a0.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 0
  %b0.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 1
  %a0 = load i32, ptr addrspace(3) %a0.at
  %b0 = load i32, ptr addrspace(3) %b0.at
  %m0 = mul i32 %a0, %b0
  store i32 %m0, ptr addrspace(3) %cell
  call void @llvm.amdgcn.s.barrier()
  %a1.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 40
  %b1.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 41
  %a1 = load i32, ptr addrspace(3) %a1.at
  %b1 = load i32, ptr addrspace(3) %b1.at
  %m1 = mul i32 %a1, %b1
  store i32 %m1, ptr addrspace(3) %cell
  call void @llvm.amdgcn.s.barrier()
  %a2.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 80
  %b2.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 81
  %a2 = load i32, ptr addrspace(3) %a2.at
  %b2 = load i32, ptr addrspace(3) %b2.at
  %m2 = mul i32 %a2, %b2
  store i32 %m2, ptr addrspace(3) %cell
  call void @llvm.amdgcn.s.barrier()
  %a3.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 120
  %b3.at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 121
  %a3 = load i32, ptr addrspace(3) %a3.at
  %b3 = load i32, ptr addrspace(3) %b3.at
  %m3 = mul i32 %a3, %b3
  store i32 %m3, ptr addrspace(3) %cell
  call void @llvm.amdgcn.s.barrier()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
