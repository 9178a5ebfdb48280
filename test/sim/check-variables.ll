; Every global variable is compared, whichever form reaches it and whatever it holds.
; DEFINE: %{differs} = not wavefold-opt - --check --check-against %s 2>&1 | FileCheck %s
; RUN: sed '/store i32 7/d' %s | %{differs} --check-prefix=DELETED
; DELETED: @k differs in the input: @flag, index 0: expected 7, found 3
; RUN: sed 's/^  ret void/store i32 9, ptr addrspace(1) @spare ret void/' %s | %{differs} --check-prefix=STRAY
; STRAY: @k differs in the input: @spare, index 0: expected poison, found 9
; RUN: sed 's/store i32 1,/store i32 5,/' %s | %{differs} --check-prefix=LENGTH
; LENGTH: @k differs in the input: @queue, index 8: expected 1, found 5
; RUN: sed 's/store ptr addrspace(1) @items/store ptr addrspace(1) @flag/' %s | %{differs} --check-prefix=POINTER
; POINTER: @k differs in the input: @queue, index

; Reaching another variable first moves @items, but the pointer still names it.
; RUN: sed 's/^entry:/entry: %%unused = load i32, ptr addrspace(1) @spare/' %s \
; RUN:   | wavefold-opt - --check --check-against %s --disable-output 2>&1 | FileCheck %s --check-prefix=MOVED
; MOVED: @k agrees
target triple = "amdgcn-amd-amdhsa"

@flag = addrspace(1) global i32 3
@spare = external addrspace(1) global i32
@items = addrspace(1) global [4 x i32] zeroinitializer
@queue = addrspace(1) global { ptr addrspace(1), i32 } zeroinitializer

define amdgpu_kernel void @k() {
entry:
  br label %body
body:
  store i32 7, ptr addrspace(1) @flag
  store ptr addrspace(1) @items, ptr addrspace(1) @queue
  %length = getelementptr i8, ptr addrspace(1) @queue, i32 8
  store i32 1, ptr addrspace(1) %length
  ret void
}
