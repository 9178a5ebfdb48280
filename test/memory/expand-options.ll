; RUN: wavefold-opt %s --passes 'expand-atomics{unknown=leave,saturating-sub=keep}' --remarks 2>%t | FileCheck %s --check-prefix=LEAVE
; RUN: FileCheck %s --check-prefix=WHY < %t
; RUN: wavefold-opt %s --passes expand-atomics --emit asm --mcpu gfx1030 | FileCheck %s --check-prefix=RETRY
; RUN: wavefold-opt %s --passes expand-atomics --mcpu gfx1250 | FileCheck %s --check-prefix=SHARED
target triple = "amdgcn-amd-amdhsa"

; LEAVE-LABEL: @unknown_chip(
; LEAVE-NEXT: atomicrmw fadd
; LEAVE: cmpxchg
; WHY-DAG: it is left to LLVM, since its form depends on the chip
define void @unknown_chip(ptr addrspace(3) %p) {
  %a = atomicrmw fadd ptr addrspace(3) %p, double 1.0 monotonic
  %b = atomicrmw nand ptr addrspace(3) %p, i32 1 monotonic
  ret void
}

; LEAVE-LABEL: @unknown_hints(
; LEAVE-NEXT: atomicrmw max
; WHY-DAG: it is left to LLVM, since its form depends on hints
define void @unknown_hints(ptr addrspace(1) %p) "target-cpu"="gfx1030" {
  %a = atomicrmw max ptr addrspace(1) %p, i32 1 monotonic
  ret void
}

; WHY-DAG: the chip lacks this instruction, and llc 22 will fail on it
; RETRY-LABEL: saturating:
; RETRY: ds_cmpst_rtn_b32
define void @saturating(ptr addrspace(3) %p) "target-cpu"="gfx1030" {
  %a = atomicrmw usub_sat ptr addrspace(3) %p, i32 1 monotonic
  ret void
}

; SHARED-LABEL: @private(
; SHARED: atomicrmw add ptr %
define void @private(ptr addrspace(5) %p) {
  %a = atomicrmw add ptr addrspace(5) %p, i32 1 monotonic
  ret void
}
