; Two 64-aligned variables and a 32-byte vector declared with only 16-byte alignment.
; The vector fits the gap between them, but must not push the second one off its boundary.
; Right outcome: both addresses are multiples of 64, so out[0] = 0 and out[1] = 0.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[2]:9' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 80 bytes
; RESULT{LITERAL}: "args":[[0,0]

target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [4 x i32] poison, align 64
@second = internal addrspace(3) global [4 x i32] poison, align 64
@wide = internal addrspace(3) global <8 x i32> poison, align 16

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store volatile i32 1, ptr addrspace(3) @wide
  store volatile i32 2, ptr addrspace(3) @first
  store volatile i32 3, ptr addrspace(3) @second
  %a = ptrtoint ptr addrspace(3) @first to i32
  %b = ptrtoint ptr addrspace(3) @second to i32
  %ra = and i32 %a, 63
  %rb = and i32 %b, 63
  store volatile i32 %ra, ptr addrspace(1) %out
  %o1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store volatile i32 %rb, ptr addrspace(1) %o1
  ret void
}
