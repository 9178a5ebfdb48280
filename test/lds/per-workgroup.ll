; Global atomics gather in LDS, and each workgroup flushes them once.
;
; DEFINE: %{lower} = wavefold-opt %s --mcpu gfx90a --passes default --per-workgroup
; RUN: %{lower} -o %t.ll --report text 2>&1 | FileCheck %s --check-prefix=REPORT
; RUN: opt -O3 -S %t.ll -o %t.opt.ll && llc -mcpu=gfx90a %t.opt.ll -o /dev/null
;
; A last wave of 8 lanes, and 3 workgroups.
; DEFINE: %{launch} = --groups 3 --group-size 200 --arg 'u32[1000]:9' --arg 'i64[260]:5' --arg i32:900
; RUN: %{lower} -o /dev/null --check --kernel histogram %{launch}
; RUN: %{lower} -o /dev/null --check --kernel counters %{launch}
; RUN: %{lower} -o /dev/null --check --kernel rows %{launch}
; RUN: %{lower} -o /dev/null --check --kernel rows --groups 2 --group-size 24,3,2 --arg 'u32[24]:99' --arg 'i64[260]' --arg i32:0
; RUN: wavefold-run %s --mcpu gfx90a --kernel counters %{launch} | grep 'argument 1' > %t.before
; RUN: wavefold-run %t.opt.ll --kernel counters %{launch} | grep 'argument 1' | diff - %t.before

target triple = "amdgcn-amd-amdhsa"

; REPORT: kernel @histogram: 1024 of 65536 bytes on gfx90a (1024 added to gather atomics,
define amdgpu_kernel void @histogram(ptr addrspace(1) %in, ptr addrspace(1) noalias %bins, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %is_idle = icmp uge i32 %item, 150
  br i1 %is_idle, label %idle, label %loop
idle:
  ret void
loop:
  %i = phi i32 [ %item, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr addrspace(1) %in, i32 %i
  %byte = load i8, ptr addrspace(1) %at
  %low = trunc i32 %i to i8
  %mixed = mul i8 %byte, %low
  %index = zext i8 %mixed to i64
  %bin = getelementptr inbounds i32, ptr addrspace(1) %bins, i64 %index
  %old = atomicrmw add ptr addrspace(1) %bin, i32 3 syncscope("agent") monotonic
  %first = atomicrmw sub ptr addrspace(1) %bins, i32 1 syncscope("agent") monotonic
  %next = add i32 %i, 150
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

; No pointer is `noalias`, but the load comes first and the three cells differ.
; REPORT: kernel @counters: {{.*}} (16 added to gather atomics,
define amdgpu_kernel void @counters(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %bias = load i32, ptr addrspace(1) %at
  %x = xor i32 %bias, %item
  %is_large = icmp ugt i32 %n, 10
  br i1 %is_large, label %update, label %done
update:
  %wide = zext i32 %x to i64
  %a = atomicrmw umax ptr addrspace(1) %out, i64 %wide syncscope("agent") monotonic
  call void @sync()
  %second = getelementptr i8, ptr addrspace(1) %out, i32 8
  %b = atomicrmw xor ptr addrspace(1) %second, i32 %n syncscope("agent") monotonic
  %b2 = atomicrmw xor ptr addrspace(1) %second, i32 %x syncscope("agent") monotonic
  %is_first = icmp eq i32 %x, 77
  %bit = zext i1 %is_first to i32
  %b3 = atomicrmw xor ptr addrspace(1) %second, i32 %bit syncscope("agent") monotonic
  %third = getelementptr i8, ptr addrspace(1) %out, i32 12
  %c = atomicrmw fsub ptr addrspace(1) %third, float 1.0 syncscope("agent") monotonic
  br label %done
done:
  ret void
}

; Each workgroup has a row of its own, whose entries are the second fields of structs.
; REPORT: kernel @rows: {{.*}} (40 added to gather atomics,
define amdgpu_kernel void @rows(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %bias = load i32, ptr addrspace(1) %at
  %x = xor i32 %bias, %item
  %column = lshr i32 %x, 4
  %is_inside = icmp ult i32 %column, 10
  br i1 %is_inside, label %update, label %done
update:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %row = add i32 %group, 1
  %cell = getelementptr [10 x { i32, i32 }], ptr addrspace(1) %out, i32 %row, i32 %column, i32 1
  %old = atomicrmw or ptr addrspace(1) %cell, i32 %x syncscope("agent") monotonic
  br label %done
done:
  ret void
}

; REPORT: applied: {{.*}} in @histogram: gathered in 1024 bytes of LDS, which the workgroup flushes once
