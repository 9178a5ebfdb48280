; A histogram update with holes in the mask and its old values used.
; DEFINE: %{launch} = --kernel histogram --groups 1 --group-size 64 --arg 'i32[64]' --arg 'i32[64]'
; RUN: wavefold-opt %s --passes default -o %t.plain.ll
; RUN: wavefold-opt %s --passes default --group-by-address --verify-each -o %t.ll
; RUN: llc -amdgpu-atomic-optimizer-strategy=None -verify-machineinstrs %t.ll -o /dev/null
; RUN: wavefold-opt %t.ll --passes default --group-by-address --remarks 2> %t.remarks | diff - %t.ll
; RUN: FileCheck %s --check-prefix AGAIN < %t.remarks
; AGAIN: its lanes are already grouped by address

; Four even bins, and four bins of which three have one lane.
; RUN: wavefold-opt %s --passes default --group-by-address --disable-output --check %{launch} --arg i32:4 --arg i32:64
; RUN: wavefold-opt %s --passes default --group-by-address --disable-output --check %{launch} --arg i32:20 --arg i32:64
; RUN: wavefold-run %t.ll %{launch} --arg i32:4 --arg i32:64 | FileCheck %s --check-prefix FOUR
; RUN: wavefold-run %t.ll %{launch} --arg i32:64 --arg i32:3 | FileCheck %s --check-prefix FOUR
; FOUR: atomic_lane_ops: 4{{$}}

; With a bin for each lane, the probe is all that is lost.
; RUN: wavefold-run %t.plain.ll %{launch} --arg i32:64 --arg i32:64 > %t.both
; RUN: wavefold-run %t.ll %{launch} --arg i32:64 --arg i32:64 >> %t.both
; RUN: awk '/^instructions/ { lost = $2 - lost } END { exit !(0 < lost && lost <= 30) }' %t.both
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @histogram(ptr addrspace(1) %bins, ptr addrspace(1) %out, i32 %count, i32 %last) "target-cpu"="gfx90a" {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %fifth = urem i32 %x, 5
  %is_active = icmp ne i32 %fifth, 4
  br i1 %is_active, label %update, label %done
update:
  %clamped = call i32 @llvm.umin.i32(i32 %x, i32 %last)
  %bin = urem i32 %clamped, %count
  %cell = getelementptr i32, ptr addrspace(1) %bins, i32 %bin
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %x syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}
