; The optimizer likes to align a variable for its widest access. A placed one has no choice.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'pack-lds{super-align=false}' | opt -O3 -S -o %t.ll
; RUN: FileCheck %s < %t.ll && llc -mcpu=gfx90a %t.ll -o /dev/null
; CHECK: @low = {{.*}} !absolute_symbol
; CHECK: @high = {{.*}} align 4, !absolute_symbol [[AT:![0-9]+]]
; CHECK: [[AT]] = !{i32 20, i32 21}

target triple = "amdgcn-amd-amdhsa"

@low = internal addrspace(3) global [5 x i32] poison, align 4
@high = internal addrspace(3) global [4 x i32] poison, align 4

define internal void @helper() noinline {
  store volatile i32 1, ptr addrspace(3) @low
  store volatile <4 x i32> zeroinitializer, ptr addrspace(3) @high, align 4
  ret void
}

define amdgpu_kernel void @first() {
  call void @helper()
  ret void
}

define amdgpu_kernel void @second() {
  call void @helper()
  ret void
}
