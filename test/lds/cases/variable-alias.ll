; @view is an alias of the LDS variable @cell. The kernel writes one name and reads the other.
; Right outcome: @run needs 4 bytes and out[0] = 33, or an error naming @view.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 4 bytes
; RESULT{LITERAL}: "args":[[33]

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4
@view = internal alias i32, ptr addrspace(3) @cell

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store volatile i32 33, ptr addrspace(3) @cell
  %v = load volatile i32, ptr addrspace(3) @view
  store i32 %v, ptr addrspace(1) %out
  ret void
}
