; A helper adds 1 through a flat pointer that is the same in every lane and is marked as not private.
; Right outcome with 64 lanes and memory 0: memory ends as 64 and the lanes get 0 to 63, using one atomic per wave.
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-run %t.ll --kernel take --groups 1 --group-size 64 --arg 'i32[1]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT-DAG: i32[1]: 64{{$}}
; RESULT-DAG: returned: i32[64]: 0 1 2 {{.*}} 62 63{{$}}
; RESULT: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define i32 @take(ptr inreg %mem) "target-cpu"="gfx90a" {
  %old = atomicrmw add ptr %mem, i32 1 syncscope("agent") monotonic, !noalias.addrspace !0
  ret i32 %old
}

!0 = !{i32 5, i32 6}
