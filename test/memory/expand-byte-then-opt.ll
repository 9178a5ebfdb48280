; A word around a variable of one byte is larger than its object, which LLVM takes to alias nothing.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -O3 -S %t.ll -o %t.opt.ll && llc %t.opt.ll -filetype=null
; RUN: wavefold-run %t.opt.ll --kernel run --group-size 1 --arg 'u8[4]' | FileCheck %s --check-prefix=RESULT
; RESULT: u8[4]: 3 3 3 3
target triple = "amdgcn-amd-amdhsa"
@flag = addrspace(1) global i8 0, align 1
@aligned = addrspace(1) global i8 0, align 4
@passed = addrspace(1) global i8 0, align 1

define amdgpu_kernel void @run(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,1" {
  store i8 1, ptr addrspace(1) @flag
  atomicrmw or ptr addrspace(1) @flag, i8 2 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  %first = load i8, ptr addrspace(1) @flag
  store i8 %first, ptr addrspace(1) %out

  store i8 1, ptr addrspace(1) @aligned
  atomicrmw add ptr addrspace(1) @aligned, i8 2 syncscope("agent") monotonic, align 4
  %second = load i8, ptr addrspace(1) @aligned
  %at1 = getelementptr i8, ptr addrspace(1) %out, i32 1
  store i8 %second, ptr addrspace(1) %at1

  store i8 1, ptr addrspace(1) @passed
  call void @inlined(ptr addrspace(1) @passed)
  %third = load i8, ptr addrspace(1) @passed
  %at2 = getelementptr i8, ptr addrspace(1) %out, i32 2
  store i8 %third, ptr addrspace(1) %at2

  %slot = alloca i8, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  store i8 3, ptr %flat
  %fourth = call i8 @exchange(ptr %flat)
  store i8 0, ptr %flat
  %at3 = getelementptr i8, ptr addrspace(1) %out, i32 3
  store i8 %fourth, ptr addrspace(1) %at3
  ret void
}

define internal void @inlined(ptr addrspace(1) %p) {
  cmpxchg ptr addrspace(1) %p, i8 1, i8 3 syncscope("agent") monotonic monotonic
  ret void
}

define internal i8 @exchange(ptr %p) {
  %old = atomicrmw xchg ptr %p, i8 9 syncscope("agent") monotonic
  ret i8 %old
}

; LLVM never sees the object of a kernel's `noalias` parameter. A poison operand must spare the neighbours.
; CHECK-LABEL: @of_the_host(
; CHECK-NOT: asm {{.*}}(ptr
; CHECK: freeze i8 %v
; CHECK-NOT: asm {{.*}}(ptr
; CHECK: ret void
define amdgpu_kernel void @of_the_host(ptr addrspace(1) noalias %p, i8 %v) {
  atomicrmw xchg ptr addrspace(1) %p, i8 %v syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @in_a_buffer(
; CHECK: call void asm sideeffect "", "~{memory}"()
; CHECK: cmpxchg ptr addrspace(7)
; CHECK: call void asm sideeffect "", "~{memory}"()
define void @in_a_buffer(ptr addrspace(7) %p) {
  atomicrmw xchg ptr addrspace(7) %p, i8 1 syncscope("agent") monotonic
  ret void
}
