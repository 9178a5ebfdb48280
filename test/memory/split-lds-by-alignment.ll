; 16-byte LDS loads with alignment 16, 8 and 4, on a target with unaligned access switched off.
; Right outcome: no piece is wider than the alignment: one 16-byte, two 8-byte and four 4-byte pieces.
; RUN: wavefold-opt %s --passes legalize-memory | FileCheck %s --implicit-check-not='= load'
; CHECK-LABEL: @by16(
; CHECK: = load <4 x i32>
; CHECK-LABEL: @by8(
; CHECK-COUNT-2: = load <2 x i32>, {{.*}}, align 8
; CHECK-LABEL: @by4(
; CHECK-COUNT-4: = load i32, {{.*}}, align 4
target triple = "amdgcn-amd-amdhsa"

define <4 x i32> @by16(ptr addrspace(3) %p) "target-features"="-unaligned-access-mode" "target-cpu"="gfx900" {
  %v = load <4 x i32>, ptr addrspace(3) %p, align 16
  ret <4 x i32> %v
}

define <4 x i32> @by8(ptr addrspace(3) %p) "target-features"="-unaligned-access-mode" "target-cpu"="gfx900" {
  %v = load <4 x i32>, ptr addrspace(3) %p, align 8
  ret <4 x i32> %v
}

define <4 x i32> @by4(ptr addrspace(3) %p) "target-features"="-unaligned-access-mode" "target-cpu"="gfx900" {
  %v = load <4 x i32>, ptr addrspace(3) %p, align 4
  ret <4 x i32> %v
}
