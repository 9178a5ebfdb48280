; Three kernels each reach two of three variables, so fixed addresses would leave one a hole.
; Every strategy gives the same results, in the framed form and in the lowered one.
;
; DEFINE: %{options} =
; DEFINE: %{prefix} =
; DEFINE: %{run} = --mcpu gfx90a --groups 1 --group-size 1 --arg 'i32[1]' --json
; DEFINE: %{test} = \
; DEFINE:   wavefold-opt %s --mcpu gfx90a --passes 'pack-lds{%{options}}' --emit pliron -o %t.pliron && \
; DEFINE:   wavefold-opt %t.pliron --mcpu gfx90a --passes lower-lds -o %t.ll && \
; DEFINE:   opt -S %t.ll | FileCheck %s --check-prefix=%{prefix} && \
; DEFINE:   llc -mcpu=gfx90a %t.ll -o /dev/null && \
; DEFINE:   wavefold-run %t.pliron --kernel ab %{run} > %t.json && \
; DEFINE:   wavefold-run %t.pliron --kernel bc %{run} >> %t.json && \
; DEFINE:   wavefold-run %t.pliron --kernel ac %{run} >> %t.json && \
; DEFINE:   wavefold-run %t.ll --kernel ab %{run} >> %t.json && \
; DEFINE:   wavefold-run %t.ll --kernel bc %{run} >> %t.json && \
; DEFINE:   wavefold-run %t.ll --kernel ac %{run} >> %t.json && \
; DEFINE:   tr -d ' \n' < %t.json | FileCheck %s --check-prefix=RESULT
; RESULT-COUNT-2: "args":{{\[\[}}12]{{[^[]*\[\[}}23]{{[^[]*\[\[}}13]

; REDEFINE: %{options} = strategy=fixed
; REDEFINE: %{prefix} = FIXED
; RUN: %{test}
; FIXED: @llvm.amdgcn.lds.offset.table = {{.*}} [2 x [1 x i32]]
; FIXED-NOT: "amdgpu-lds-size"="3072"

; REDEFINE: %{options} = budget=occupancy
; REDEFINE: %{prefix} = NO-TABLE
; RUN: %{test}
; REDEFINE: %{options} = tables=false
; RUN: %{test}
; NO-TABLE-NOT: kernel.id
; NO-TABLE: "amdgpu-lds-size"="3072"
; NO-TABLE-NOT: kernel.id

; REDEFINE: %{options} = strategy=module
; REDEFINE: %{prefix} = MODULE
; RUN: %{test}
; MODULE: %llvm.amdgcn.module.lds.t = type <{ [256 x i32], [256 x i32], [256 x i32] }>
; MODULE-NOT: {{kernel.id|"2048"}}

; REDEFINE: %{options} = strategy=table
; REDEFINE: %{prefix} = TABLE
; RUN: %{test}
; TABLE: @llvm.amdgcn.lds.offset.table = {{.*}} [3 x [3 x i32]]
; TABLE-NOT: "3072"

; REDEFINE: %{options} = strategy=hybrid
; REDEFINE: %{prefix} = HYBRID
; RUN: %{test}
; HYBRID: %llvm.amdgcn.module.lds.t = type <{ [256 x i32] }>
; HYBRID: @llvm.amdgcn.lds.offset.table = {{.*}} [3 x [2 x i32]]
; HYBRID-NOT: "3072"

; RUN: not wavefold-opt %s --passes 'pack-lds{strategy=kernel}' 2>&1 | FileCheck %s --check-prefix=KERNEL
; KERNEL: cannot place LDS variable @a: the helpers of both @ab and @ac use it

; RUN: wavefold-opt %s --mcpu gfx90a --passes pack-lds -o %t.ll --report text 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REPORT
; REPORT: kernel id 0
; REPORT: 1024 4 table @[[NAME:a|b|c]]:
; REPORT: helpers look @[[NAME]] up in a table: every fixed address tried costs a kernel another granule
; REPORT-NEXT: help: try `budget=occupancy`

; RUN: not wavefold-opt %s --passes 'pack-lds,lower-lds{addresses=constant}' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=CONSTANT
; CONSTANT: needs a table for @{{[abc]}}, which constant addresses cannot have

target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [256 x i32] poison, align 4
@b = internal addrspace(3) global [256 x i32] poison, align 4
@c = internal addrspace(3) global [256 x i32] poison, align 4

define internal ptr addrspace(3) @find_a() noinline {
  ret ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 255)
}
define internal ptr addrspace(3) @find_b() noinline {
  ret ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @b, i32 255)
}
define internal ptr addrspace(3) @find_c() noinline {
  ret ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @c, i32 255)
}

define internal void @join(ptr addrspace(1) %out, ptr addrspace(3) %tens, ptr addrspace(3) %ones) {
  %high = load i32, ptr addrspace(3) %tens
  %low = load i32, ptr addrspace(3) %ones
  %scaled = mul i32 %high, 10
  %both = add i32 %scaled, %low
  store i32 %both, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @ab(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 255)
  store i32 2, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @b, i32 255)
  %tens = call ptr addrspace(3) @find_a()
  %ones = call ptr addrspace(3) @find_b()
  call void @join(ptr addrspace(1) %out, ptr addrspace(3) %tens, ptr addrspace(3) %ones)
  ret void
}

define amdgpu_kernel void @bc(ptr addrspace(1) %out) {
  store i32 2, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @b, i32 255)
  store i32 3, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @c, i32 255)
  %tens = call ptr addrspace(3) @find_b()
  %ones = call ptr addrspace(3) @find_c()
  call void @join(ptr addrspace(1) %out, ptr addrspace(3) %tens, ptr addrspace(3) %ones)
  ret void
}

define amdgpu_kernel void @ac(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 255)
  store i32 3, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @c, i32 255)
  %tens = call ptr addrspace(3) @find_a()
  %ones = call ptr addrspace(3) @find_c()
  call void @join(ptr addrspace(1) %out, ptr addrspace(3) %tens, ptr addrspace(3) %ones)
  ret void
}
