; DEFINE: %{check} = wavefold-opt --mcpu gfx90a --check --trace --verify-each --kernel run --group-size 1 --arg 'i32[4]'
; RUN: %{check} %s --passes 'pack-lds{strategy=table}' -o /dev/null 2> %t.said
; RUN: %{check} %s --passes 'pack-lds{strategy=module}' -o %t.ll 2>> %t.said
; RUN: %{check} %t.ll --passes 'lower-lds{addresses=constant}' -o /dev/null 2>> %t.said
; RUN: FileCheck %s < %t.said && test $(grep -c 'check: @run agrees' %t.said) = 3
; CHECK-DAG: remark: place-lds-variable fired
; CHECK-DAG: remark: replace-lds-in-constant fired
; CHECK-DAG: remark: assemble-lds-aggregate fired
; CHECK-DAG: remark: lower-lds-address fired
; CHECK-DAG: remark: lower-lds-lookup fired
; CHECK-DAG: remark: lower-kernel-id fired
; CHECK-DAG: remark: track-direct-load fired
; CHECK-DAG: remark: fold-absolute-address fired
target triple = "amdgcn-amd-amdhsa"

@words = internal addrspace(3) global [3 x i32] poison, align 4
@other = internal addrspace(3) global i32 poison, align 4
@own = internal addrspace(3) global i64 poison, align 8

define internal void @fill() noinline {
  store i32 1, ptr addrspace(3) @words
  %second = extractvalue { i32, ptr addrspace(3) } { i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @words, i32 4) }, 1
  store i32 2, ptr addrspace(3) %second
  %third = extractelement <2 x ptr addrspace(3)> <ptr addrspace(3) @words, ptr addrspace(3) @other>, i32 1
  store i32 3, ptr addrspace(3) %third
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store i64 -1, ptr addrspace(3) @own
  call void @fill()
  %pair = load <2 x i32>, ptr addrspace(3) @words, align 4
  store <2 x i32> %pair, ptr addrspace(1) %out, align 4
  %third = load i32, ptr addrspace(3) @other
  %at8 = getelementptr i8, ptr addrspace(1) %out, i32 8
  store i32 %third, ptr addrspace(1) %at8
  %kept = load i32, ptr addrspace(3) @own
  %at12 = getelementptr i8, ptr addrspace(1) %out, i32 12
  store i32 %kept, ptr addrspace(1) %at12
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %at8, ptr addrspace(3) @words, i32 4, i32 0, i32 0)
  %loaded = load i32, ptr addrspace(3) @words
  store i32 %loaded, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @second_caller() {
  call void @fill()
  ret void
}
