; LLVM 23 has no "promote-alloca" feature, so "-promote-alloca" no longer keeps a private array out of LDS.
; Right outcome: the kernel's static LDS stays 16 bytes, where the code takes dynamic LDS to start.
;
; RUN: wavefold-opt %s --passes 'pack-lds{tables=false},lower-lds{addresses=constant}' -o %t.ll
; RUN: llc < %t.ll | FileCheck %s
; RUN: clang-23 -cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx90a -O2 -disable-llvm-passes -S -x ir %t.ll -o - | FileCheck %s
; RUN: wavefold-opt %t.ll --passes 'pack-lds{tables=false},lower-lds{addresses=constant}' | diff - %t.ll
; RUN: wavefold-opt %s --passes default --emit mlir | mlir-translate --mlir-to-llvmir | llc | FileCheck %s
; CHECK: LDSByteSize: 16 bytes

target triple = "amdgcn-amd-amdhsa"

@header = internal addrspace(3) global [4 x i32] poison, align 16
@rest = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %own = alloca [3 x { i32, i8 }], align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %put = getelementptr inbounds [3 x { i32, i8 }], ptr addrspace(5) %own, i32 0, i32 %i, i32 0
  store i32 7, ptr addrspace(5) %put
  store volatile i32 1, ptr addrspace(3) @header
  %cell = getelementptr i32, ptr addrspace(3) @rest, i32 %id
  store volatile i32 9, ptr addrspace(3) %cell
  %get = getelementptr inbounds [3 x { i32, i8 }], ptr addrspace(5) %own, i32 0, i32 %j, i32 0
  %seven = load i32, ptr addrspace(5) %get
  store i32 %seven, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
