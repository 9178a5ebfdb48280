; A histogram in workgroup memory, added to the global one at the end. Large values share a bin.
; LAUNCH: --kernel run --groups 3 --group-size 100 --arg u32[16] --arg u32[1]
target triple = "amdgcn-amd-amdhsa"

@bins = internal addrspace(3) global [16 x i32] poison, align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %sum) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %has_bin = icmp ult i32 %item, 16
  %mine = getelementptr i32, ptr addrspace(3) @bins, i32 %item
  br i1 %has_bin, label %clear, label %count
clear:
  store i32 0, ptr addrspace(3) %mine
  br label %count
count:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %square = mul i32 %item, %item
  %seed = add i32 %square, %group
  %value = urem i32 %seed, 37
  %is_large = icmp uge i32 %value, 15
  br i1 %is_large, label %large, label %small
large:
  %last = getelementptr i32, ptr addrspace(3) @bins, i32 15
  %a = atomicrmw add ptr addrspace(3) %last, i32 1 syncscope("workgroup") monotonic
  %b = atomicrmw add ptr addrspace(1) %sum, i32 %value syncscope("agent") monotonic
  br label %counted
small:
  %bin = getelementptr i32, ptr addrspace(3) @bins, i32 %value
  %c = atomicrmw add ptr addrspace(3) %bin, i32 1 syncscope("workgroup") monotonic
  br label %counted
counted:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %has_bin, label %merge, label %done
merge:
  %total = load i32, ptr addrspace(3) %mine
  %theirs = getelementptr i32, ptr addrspace(1) %out, i32 %item
  %d = atomicrmw add ptr addrspace(1) %theirs, i32 %total syncscope("agent") monotonic
  br label %done
done:
  ret void
}
