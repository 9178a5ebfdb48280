; The address of @item is the VALUE of a store whose target is @slot_a or @slot_b.
; That store writes a slot, not @item, so it must not get the alias scope of @item.
; Right outcome with pick = 1: out[0] = 1 (the slot holds the address of @item).
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --arg i32:1 --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; RUN: FileCheck %s --check-prefix=IR < %t.ll
; RUN: opt -S -passes=gvn %t.ll | FileCheck %s --check-prefix=GVN
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 12 bytes
; RESULT{LITERAL}: "args":[[1]
; IR: store {{.*}}, ptr addrspace(3) %slot{{(, align 4)?$}}
; GVN: %got = load

target triple = "amdgcn-amd-amdhsa"

@item = internal addrspace(3) global i32 poison, align 4
@slot_a = internal addrspace(3) global ptr addrspace(3) poison, align 4
@slot_b = internal addrspace(3) global ptr addrspace(3) poison, align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %pick) {
  store ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)), ptr addrspace(3) @slot_a
  %c = icmp eq i32 %pick, 1
  %slot = select i1 %c, ptr addrspace(3) @slot_a, ptr addrspace(3) @slot_b
  store ptr addrspace(3) @item, ptr addrspace(3) %slot
  %got = load ptr addrspace(3), ptr addrspace(3) @slot_a
  %same = icmp eq ptr addrspace(3) %got, @item
  %r = zext i1 %same to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}
