; One kernel owns four 4-aligned arrays of 20 bytes each.
; Right outcome: 80 bytes with super-alignment off; with it on, at most 116, and the report shows the padding.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'pack-lds{super-align=false}' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll --report text 2>&1 \
; RUN:   | FileCheck %s --check-prefix=RAISED
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 80 bytes
; RAISED: kernel @run: 116 of 65536 bytes on gfx90a (36 padding,
; RAISED-COUNT-3: {{[0-9]+}} 12 (padding)

target triple = "amdgcn-amd-amdhsa"

@row0 = internal addrspace(3) global [5 x i32] poison, align 4
@row1 = internal addrspace(3) global [5 x i32] poison, align 4
@row2 = internal addrspace(3) global [5 x i32] poison, align 4
@row3 = internal addrspace(3) global [5 x i32] poison, align 4

define amdgpu_kernel void @run() {
  store volatile i32 1, ptr addrspace(3) @row0
  store volatile i32 1, ptr addrspace(3) @row1
  store volatile i32 1, ptr addrspace(3) @row2
  store volatile i32 1, ptr addrspace(3) @row3
  ret void
}
