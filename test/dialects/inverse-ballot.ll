; The intrinsic is raised to its op, runs in both forms, and comes back as it was.
; RUN: wavefold-opt %s --mcpu gfx1100 --passes raise --emit pliron -o %t.pliron
; RUN: FileCheck %s --check-prefix=RAISED < %t.pliron
; RUN: wavefold-run %s --mcpu gfx1100 --kernel run --group-size 4 --arg u32[4] | FileCheck %s --check-prefix=BITS
; RUN: wavefold-run %t.pliron --mcpu gfx1100 --kernel run --group-size 4 --arg u32[4] | FileCheck %s --check-prefix=BITS
; RUN: wavefold-opt %t.pliron --mcpu gfx1100 | FileCheck %s --check-prefix=BACK
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default --emit mlir | FileCheck %s --check-prefix=MLIR
; RUN: not wavefold-opt %s --passes default --emit spirv -o %t.spv 2>&1 | FileCheck %s --check-prefix=SPIRV
target triple = "amdgcn-amd-amdhsa"

; RAISED: amdgpu.inverse_ballot
; BITS:   0 1 1 0
; BACK:   %mine = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 6)
; MLIR:   llvm.amdgcn.inverse.ballot
; SPIRV:  inverse-ballot.ll:[[@LINE+3]]:3: error: {{.*}}inverse_ballot
define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 6)
  %word = zext i1 %mine to i32
  %cell = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %word, ptr addrspace(1) %cell
  ret void
}
