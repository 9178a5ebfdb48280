; A constant-memory table holds the address of an LDS variable; the kernel reads through the table.
; Right outcome: out[0] = 17 with 4 bytes of LDS, or an error naming @where.
; The table and the kernel must never disagree on where @cell lives.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 4 bytes
; RESULT{LITERAL}: "args":[[17]
; CHECK: {{^}}where:
; CHECK-NEXT: .long 0

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4
@where = addrspace(4) constant ptr addrspace(3) @cell

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store volatile i32 17, ptr addrspace(3) @cell
  %p = load volatile ptr addrspace(3), ptr addrspace(4) @where
  %v = load volatile i32, ptr addrspace(3) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
