; Addresses inside constant expressions, phis, aggregates and aliases, whether they become
; symbols, numbers or look-ups.
;
; DEFINE: %{passes} =
; DEFINE: %{test} = \
; DEFINE:   wavefold-opt %s --mcpu gfx90a --passes '%{passes}' -o %t.ll && \
; DEFINE:   llc -mcpu=gfx90a %t.ll -o /dev/null && \
; DEFINE:   wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[4]' --json \
; DEFINE:     | tr -d ' \n' | FileCheck %s
; REDEFINE: %{passes} = pack-lds
; RUN: %{test}
; REDEFINE: %{passes} = pack-lds{strategy=table}
; RUN: %{test}
; REDEFINE: %{passes} = pack-lds{strategy=module}
; RUN: %{test}
; REDEFINE: %{passes} = pack-lds{tables=false},lower-lds{addresses=constant}
; RUN: %{test}
; RUN: not grep 'addrspace(3) global' %t.ll
; CHECK: "args":{{\[\[}}1,2,3,4]]

target triple = "amdgcn-amd-amdhsa"

@words = internal addrspace(3) global [4 x i32] poison, align 4
@other = internal addrspace(3) global i64 poison, align 8
@upper_half = internal alias i32, getelementptr (i8, ptr addrspace(3) @words, i32 8)
@last = internal alias i32, getelementptr (i8, ptr addrspace(3) @upper_half, i32 4)

define internal void @fill(i1 %first) noinline {
entry:
  br i1 %first, label %join, label %detour
detour:
  br label %join
join:
  %flat = phi ptr [ addrspacecast (ptr addrspace(3) @words to ptr), %entry ], [ addrspacecast (ptr addrspace(3) @other to ptr), %detour ]
  store i32 1, ptr %flat
  %second = extractvalue { i32, ptr addrspace(3) } { i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @words, i32 4) }, 1
  store i32 2, ptr addrspace(3) %second
  %third = extractelement <2 x ptr addrspace(3)> <ptr addrspace(3) @other, ptr addrspace(3) @upper_half>, i32 1
  store i32 3, ptr addrspace(3) %third
  store i32 4, ptr addrspace(3) @last
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  call void @fill(i1 true)
  %all = load <4 x i32>, ptr addrspace(3) @words, align 4
  store <4 x i32> %all, ptr addrspace(1) %out, align 4
  ret void
}

define amdgpu_kernel void @second_caller() {
  call void @fill(i1 false)
  ret void
}
