; An initializer holds the same constant address as the code.
; RUN: wavefold-opt --passes default --emit mlir --mcpu gfx90a %s | %{to-llvm} -o %t.ll
; RUN: FileCheck %s --check-prefix IR < %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json | FileCheck %s
; IR: @where = {{.*}}constant [2 x ptr addrspace(3)] {{.*}}inttoptr
; CHECK: "args":{{[][ ]*}}17
target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global i32 poison
@second = internal addrspace(3) global i32 poison
@where = addrspace(4) constant [2 x ptr addrspace(3)] [ptr addrspace(3) @first, ptr addrspace(3) @second]

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store volatile i32 17, ptr addrspace(3) @second
  store volatile i32 5, ptr addrspace(3) @first
  %p = load volatile ptr addrspace(3), ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @where, i32 4)
  %v = load volatile i32, ptr addrspace(3) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
