; RUN: wavefold-opt %s --mcpu gfx90a --passes raise,expand-atomics --split-input-file --verify-diagnostics -o /dev/null
define void @wide(ptr addrspace(1) %p) {
  ; expected-error @below {{@wide: cannot carry out `atomicrmw xchg` on i128 in the global space: only values of 8, 16, 32 and 64 bits}}
  %old = atomicrmw xchg ptr addrspace(1) %p, i128 1 monotonic
  ret void
}

; -----
define void @misaligned(ptr %p) {
  ; expected-error @below {{@misaligned: cannot carry out `load atomic` on i64 in the flat space: its address is not aligned}}
  %old = load atomic i64, ptr %p monotonic, align 4
  ret void
}

; -----
define void @region(ptr addrspace(2) %p) {
  ; expected-error @below {{the chip has no region memory}}
  %old = atomicrmw add ptr addrspace(2) %p, i32 1 monotonic
  ret void
}

; -----
define void @strided(ptr addrspace(9) %p) {
  ; expected-error @below {{LLVM cannot compile a strided buffer pointer}}
  %old = atomicrmw add ptr addrspace(9) %p, i32 1 monotonic
  ret void
}

; -----
define void @narrow(ptr addrspace(8) %p) {
  ; expected-error @below {{@narrow: cannot carry out `add` on i16: only values of 32 and 64 bits}}
  %old = call i16 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i16(i16 1, ptr addrspace(8) %p, i32 0, i32 0, i32 0)
  ret void
}

; -----
define void @region_load(ptr addrspace(2) %p) "target-cpu"="gfx900" {
  ; expected-error @below {{LLVM cannot compile it in region memory}}
  %old = load atomic i32, ptr addrspace(2) %p monotonic, align 4
  ret void
}
