; A compute shader (amdgpu_cs) owns one LDS word and calls a helper that owns another.
; Right outcome: the words do not overlap, so the shader needs 8 bytes and out[0] = 7; or an error naming @theirs.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 8 bytes
; RESULT{LITERAL}: "args":[[7]

target triple = "amdgcn-amd-amdpal"

@mine = internal addrspace(3) global i32 poison, align 4
@theirs = internal addrspace(3) global i32 poison, align 4

define internal amdgpu_gfx void @scribble() noinline {
  store volatile i32 12, ptr addrspace(3) @theirs
  ret void
}

define amdgpu_cs void @run(ptr addrspace(1) inreg %out) {
  store volatile i32 7, ptr addrspace(3) @mine
  call amdgpu_gfx void @scribble()
  %v = load volatile i32, ptr addrspace(3) @mine
  store i32 %v, ptr addrspace(1) %out
  ret void
}
