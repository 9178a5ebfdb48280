; LLVM defines an atomic on a stack slot, and OpenCL does not.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s --implicit-check-not OpAtomic
; LAUNCH: --kernel run --groups 1 --group-size 1 --arg i32[1]
; LAUNCH: --kernel each --groups 1 --group-size 1 --arg i32[1]
; LAUNCH: --kernel either --groups 1 --group-size 1 --arg i32[1] --arg i32:0
; LAUNCH: --kernel either --groups 1 --group-size 1 --arg i32[1]:5 --arg i32:1
; EXPECT: 0 = 8
target triple = "spirv64-unknown-unknown"

define spir_kernel void @run(ptr addrspace(1) %out) {
  %slot = alloca i32
  store i32 5, ptr %slot
  %old = atomicrmw add ptr %slot, i32 3 syncscope("device") monotonic
  %new = load i32, ptr %slot
  store i32 %new, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @each(ptr addrspace(1) %out) {
  %slot = alloca i16
  %generic = addrspacecast ptr %slot to ptr addrspace(4)
  store atomic i16 1, ptr %slot seq_cst, align 2
  %hit = cmpxchg ptr addrspace(4) %generic, i16 1, i16 6 monotonic monotonic
  %miss = cmpxchg ptr %slot, i16 1, i16 99 monotonic monotonic
  %swapped = extractvalue { i16, i1 } %hit, 1
  %step = select i1 %swapped, i16 2, i16 50
  %old = atomicrmw add ptr %slot, i16 %step monotonic
  %new = load atomic i16, ptr %slot acquire, align 2
  %wide = zext i16 %new to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}

; A pointer that may be either is tested.
; CHECK: OpGenericCastToPtrExplicit {{.*}} CrossWorkgroup
; CHECK: OpGenericCastToPtrExplicit {{.*}} Workgroup
; CHECK: OpAtomicIAdd
define spir_kernel void @either(ptr addrspace(1) %out, i32 %flag) {
  %slot = alloca i32
  store i32 5, ptr %slot
  %private = addrspacecast ptr %slot to ptr addrspace(4)
  %global = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %is_global = icmp ne i32 %flag, 0
  %p = select i1 %is_global, ptr addrspace(4) %global, ptr addrspace(4) %private
  %old = atomicrmw add ptr addrspace(4) %p, i32 3 syncscope("device") monotonic
  %new = load i32, ptr addrspace(4) %p
  store i32 %new, ptr addrspace(1) %out
  ret void
}
