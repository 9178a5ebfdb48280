; Accesses get the alignment that their offset shows, and the alias scope of their variable.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes pack-lds -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -S -passes=gvn %t.ll | FileCheck %s --check-prefix=GVN

target triple = "amdgcn-amd-amdhsa"

; CHECK: %llvm.amdgcn.kernel.run.lds.t = type <{ [65 x i32], [12 x i8], [9 x i32] }>
@wide = internal addrspace(3) global [65 x i32] poison, align 4
@narrow = internal addrspace(3) global [9 x i32] poison, align 4
@as_words = external addrspace(3) global [0 x i32], align 4
@as_floats = external addrspace(3) global [0 x float], align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %i, i32 %j) {
  ; CHECK: store i32 1, {{.*}} align 16, !alias.scope [[WIDE:![0-9]+]]
  %quad = getelementptr <4 x i32>, ptr addrspace(3) @wide, i32 %i
  store i32 1, ptr addrspace(3) %quad, align 4
  ; CHECK: store i32 2, {{.*}} align 8, !alias.scope [[NARROW:![0-9]+]]
  %pair = getelementptr i64, ptr addrspace(3) @narrow, i32 %j
  %flat = addrspacecast ptr addrspace(3) %pair to ptr
  store i32 2, ptr %flat, align 4
  ; CHECK: store i8 3, {{.*}} align 1, !alias.scope [[NARROW]]
  %odd = getelementptr i8, ptr addrspace(3) %pair, i32 1
  store i8 3, ptr addrspace(3) %odd, align 1
  ; CHECK: atomicrmw add {{.*}} !alias.scope [[NARROW]]
  %old = atomicrmw add ptr addrspace(3) %pair, i32 1 monotonic
  ; The scopes let LLVM see that nothing since the first store touched @wide.
  ; GVN: store i32 1, ptr addrspace(1) %out
  %first = load i32, ptr addrspace(3) %quad, align 4
  store i32 %first, ptr addrspace(1) %out

  ; Two dynamic variables are one object.
  ; CHECK: store i32 4, {{.*}} !alias.scope [[DYNAMIC:![0-9]+]]
  ; CHECK: store i32 5, {{.*}} !alias.scope [[DYNAMIC]]
  ; GVN: store volatile i32 5, ptr addrspace(1) %out
  store i32 4, ptr addrspace(3) @as_words, align 4
  store i32 5, ptr addrspace(3) @as_floats, align 4
  %last = load i32, ptr addrspace(3) @as_words, align 4
  store volatile i32 %last, ptr addrspace(1) %out
  ret void
}
