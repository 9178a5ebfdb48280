; One lane reaches the atomic, so we leave it; plain llc must not wrap it in a loop of its own.
; Right outcome: no v_readlane, and at most two instructions more than with `--emit asm`.
; RUN: wavefold-opt %s --mcpu gfx1151 --passes default | llc -mcpu=gfx1151 -o %t.piped.s
; RUN: wavefold-opt %s --mcpu gfx1151 --passes default --emit asm -o %t.s
; RUN: not grep v_readlane %t.piped.s
; RUN: awk '/^\t(s|v|global)_/ { more += FILENAME ~ /piped/ ? 1 : -1 } END { exit more > 2 }' %t.piped.s %t.s
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %sum) {
entry:
  %lo = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lo)
  %p = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %v = load float, ptr addrspace(1) %p
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %one, label %exit
one:
  %old = atomicrmw fadd ptr addrspace(1) %sum, float %v syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0, !amdgpu.ignore.denormal.mode !0
  br label %exit
exit:
  ret void
}
!0 = !{}
