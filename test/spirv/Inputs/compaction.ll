; Work-items that pass a test append their id: once if it is even, else twice.
; LAUNCH: --kernel run --groups 3 --group-size 100 --arg u32[600] --arg u32[1]
; UNORDERED: 0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %length) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, 100
  %id = add i32 %start, %item
  %square = mul i32 %id, %id
  %hash = urem i32 %square, 7
  %passes = icmp ugt i32 %hash, 1
  br i1 %passes, label %append, label %done
append:
  %odd = and i32 %id, 1
  %count = add i32 %odd, 1
  %place = atomicrmw add ptr addrspace(1) %length, i32 %count syncscope("agent") monotonic
  %first = getelementptr i32, ptr addrspace(1) %out, i32 %place
  %last = getelementptr i32, ptr addrspace(1) %first, i32 %odd
  store i32 %id, ptr addrspace(1) %first
  store i32 %id, ptr addrspace(1) %last
  br label %done
done:
  ret void
}
