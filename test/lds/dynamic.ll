; All dynamic LDS of a kernel has one address, with the largest alignment that the kernel reaches.
;
; DEFINE: %{passes} =
; DEFINE: %{prefix} =
; DEFINE: %{run} = wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 1 --dynamic-lds 64 --arg 'i32[2]' --json
; DEFINE: %{test} = \
; DEFINE:   wavefold-opt %s --mcpu gfx90a --passes '%{passes}' -o %t.ll && \
; DEFINE:   llc -mcpu=gfx90a %t.ll -o /dev/null && \
; DEFINE:   %{run} --kernel small > %t.json && %{run} --kernel large >> %t.json && \
; DEFINE:   tr -d ' \n' < %t.json | FileCheck %s --check-prefix=%{prefix}
;
; Within one granule, both kernels start it at one address, and need no table.
; REDEFINE: %{passes} = pack-lds
; REDEFINE: %{prefix} = FIXED
; RUN: %{test}
; RUN: not grep kernel.id %t.ll
; RUN: grep '"amdgpu-lds-size"="128,128"' %t.ll
; REDEFINE: %{passes} = pack-lds,lower-lds{addresses=constant}
; RUN: %{test}
; FIXED-COUNT-2: "args":{{\[\[}}7,128]]
;
; REDEFINE: %{passes} = pack-lds{strategy=hybrid}
; REDEFINE: %{prefix} = HYBRID
; RUN: %{test}
; HYBRID: "args":{{\[\[}}7,32]]
; HYBRID: "args":{{\[\[}}7,128]]

target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i8 poison
@row = internal addrspace(3) global [100 x i8] poison
@as_words = external addrspace(3) global [0 x i32], align 4
@as_vectors = external addrspace(3) global [0 x <8 x i32>], align 32

define internal void @read_back(ptr addrspace(1) %out) noinline {
  %value = load i32, ptr addrspace(3) @as_vectors
  store i32 %value, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 ptrtoint (ptr addrspace(3) @as_vectors to i32), ptr addrspace(1) %next
  ret void
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(3) @as_words
  store i8 1, ptr addrspace(3) @flag
  call void @read_back(ptr addrspace(1) %out)
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(3) @as_words
  store i8 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @row, i32 99)
  call void @read_back(ptr addrspace(1) %out)
  ret void
}
