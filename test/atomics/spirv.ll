; SPIR-V has its own address spaces, no known subgroup size, and no ordering across a subgroup.
; RUN: wavefold-opt %s --passes 'aggregate-atomics{group-by-address hide-from-llc}' --verify-each --verify-diagnostics --emit pliron \
; RUN:   | FileCheck %s --implicit-check-not amdgpu. --implicit-check-not gpu.ballot --implicit-check-not inline_asm
; CHECK-COUNT-3: gpu.elect
target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z12get_local_idj(i32)

define spir_kernel void @run(ptr addrspace(1) %p, ptr addrspace(3) %local, ptr addrspace(1) %out) {
  %stack = alloca i32
  %x = call spir_func i64 @_Z12get_local_idj(i32 0)
  %cell = getelementptr i64, ptr addrspace(1) %p, i64 %x
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %old = atomicrmw xchg ptr addrspace(1) %p, i64 %x monotonic ; expected-remark {{one atomic for the wave}}
  store i64 %old, ptr addrspace(1) %out
  atomicrmw add ptr addrspace(4) %generic, i32 1 monotonic ; expected-remark {{one atomic for the wave}}
  atomicrmw add ptr addrspace(1) %cell, i64 1 monotonic ; expected-remark {{one atomic for each address}}
  atomicrmw add ptr addrspace(1) %p, i32 1 release ; expected-remark {{one lane's ordering does not cover}}
  atomicrmw add ptr %stack, i32 1 monotonic ; expected-remark {{each lane has its own private memory}}
  %is_first = icmp eq i64 %x, 0
  br i1 %is_first, label %first, label %done
first:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{only one lane reaches it}}
  br label %done
done:
  ret void
}
