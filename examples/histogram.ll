; Counts the bytes of `samples` into 256 bins in LDS, and how many are zero in `zeros`.
; Launch it with 256 work-items in each workgroup.
target triple = "amdgcn-amd-amdhsa"

@bins = internal addrspace(3) global [256 x i32] poison, align 4

define amdgpu_kernel void @histogram(ptr addrspace(1) %samples, ptr addrspace(1) %counts, ptr addrspace(1) %zeros) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own_bin = getelementptr [256 x i32], ptr addrspace(3) @bins, i32 0, i32 %item
  store i32 0, ptr addrspace(3) %own_bin
  call void @barrier()

  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %base = mul i32 %group, 256
  %index = add i32 %base, %item
  %place = getelementptr i8, ptr addrspace(1) %samples, i32 %index
  %byte = load i8, ptr addrspace(1) %place
  %sample = zext i8 %byte to i32
  %is_zero = icmp eq i32 %sample, 0
  br i1 %is_zero, label %count_zero, label %count_other

count_zero:
  %zeros_before = atomicrmw add ptr addrspace(1) %zeros, i32 1 syncscope("agent") monotonic
  br label %flush

count_other:
  %bin = getelementptr [256 x i32], ptr addrspace(3) @bins, i32 0, i32 %sample
  %bin_before = atomicrmw add ptr addrspace(3) %bin, i32 1 syncscope("workgroup") monotonic
  br label %flush

flush:
  call void @barrier()
  %count = load i32, ptr addrspace(3) %own_bin
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %done, label %publish

publish:
  %total = getelementptr i32, ptr addrspace(1) %counts, i32 %item
  %total_before = atomicrmw add ptr addrspace(1) %total, i32 %count syncscope("agent") monotonic
  br label %done

done:
  ret void
}

define internal void @barrier() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()
