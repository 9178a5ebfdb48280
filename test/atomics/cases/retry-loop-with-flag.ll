; A retry loop as structured control flow leaves it: tested at the top, by a carried flag.
; Right outcome: `--passes default` makes it one atomic add for the wave.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel k --arg 'u32[1]' --arg i32:3 | FileCheck %s
; CHECK: u32[1]: 192{{$}}
; CHECK: {{^}}atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
entry:
  %first = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  br label %head
head:
  %again = phi i1 [ true, %entry ], [ %failed, %body ]
  %old = phi i32 [ %first, %entry ], [ %seen, %body ]
  br i1 %again, label %body, label %exit
body:
  %new = add i32 %old, %x
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new syncscope("agent") monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %failed = icmp ne i32 %seen, %old
  br label %head
exit:
  ret void
}
