; The function uses a convergence token and has a uniform atomic add of 1.
; Right outcome: the module still verifies (new wave operations carry a token, or it is left unchanged).
; With 64 lanes memory grows by 64.
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-opt %s --passes default --remarks --disable-output 2>&1 | FileCheck %s
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'i32[1]:3' --arg 'i32[1]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; CHECK: the function uses convergence tokens
; RESULT: i32[1]: 67{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) convergent "target-cpu"="gfx90a" {
  %token = call token @llvm.experimental.convergence.entry()
  %old = atomicrmw add ptr addrspace(1) %mem, i32 1 syncscope("agent") monotonic
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %old) [ "convergencectrl"(token %token) ]
  store i32 %first, ptr addrspace(1) %out
  ret void
}

declare token @llvm.experimental.convergence.entry()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
