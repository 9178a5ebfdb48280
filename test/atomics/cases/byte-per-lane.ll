; Each lane adds its own byte to one LDS byte that starts at 0; uncombined, 64 lanes fight in a retry loop.
; Right outcome with 64 lanes: the byte ends as 224 (2016 mod 256), ideally from one atomic per wave.
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'i32[1]' --arg 'u8[1]' --arg 'lds[4]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT: u8[1]: 224{{$}}
; RESULT: atomic_lane_ops: 1{{$}}
; RESULT: cas_failures: 0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out, ptr addrspace(3) %cell) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %v = trunc i32 %lane to i8
  store i8 0, ptr addrspace(3) %cell
  %old = atomicrmw add ptr addrspace(3) %cell, i8 %v syncscope("workgroup") monotonic
  %end = load i8, ptr addrspace(3) %cell
  store i8 %end, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
