; Undefined results agree with anything, so made-up launches avoid them and they are no check.
; RUN: wavefold-opt %s --check --disable-output 2>&1 | FileCheck %s
; CHECK:      check: @last agrees
; CHECK-NEXT: check: @garbage is not checked: all its results are poison or undefined
; RUN: sed 's/store i32 %%last/store i32 0/' %s | not wavefold-opt - --check --check-against %s 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: @last differs in the input: argument 0, index 0: expected 255, found 0
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] poison

; Only a workgroup of 256 writes the element that it reads.
define amdgpu_kernel void @last(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.s.barrier()
  %last = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 255)
  store i32 %last, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @garbage(ptr addrspace(1) %out) {
  %unwritten = load i32, ptr addrspace(3) @tile
  store i32 %unwritten, ptr addrspace(1) %out
  ret void
}
