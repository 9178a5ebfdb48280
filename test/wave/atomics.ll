; A combined atomic on each chip family: its shape, its results, and llc's verdict.
; RUN: wavefold-opt %s --mcpu gfx90a --passes aggregate-atomics,lower-wave --check -o %t.gfx9.ll
; RUN: FileCheck %s --check-prefixes=CHECK,GFX9 < %t.gfx9.ll
; RUN: llc -verify-machineinstrs -amdgpu-atomic-optimizer-strategy=None %t.gfx9.ll -o - | FileCheck %s --check-prefix=ISA
; RUN: wavefold-opt %s --mcpu gfx1100 --passes aggregate-atomics,lower-wave --check \
; RUN:   | FileCheck %s --check-prefixes=CHECK,WAVE32
; RUN: wavefold-opt %s --mcpu gfx1100 --wave-size 64 --passes aggregate-atomics,lower-wave --check \
; RUN:   | FileCheck %s --check-prefixes=CHECK,WAVE64
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'aggregate-atomics,lower-wave{strategy=iterative}' --check \
; RUN:   | FileCheck %s --check-prefixes=CHECK,LOOP --implicit-check-not=wwm
; RUN: wavefold-opt %s --passes 'aggregate-atomics,lower-wave{strategy=dpp}' --check \
; RUN:   | FileCheck %s --check-prefixes=CHECK,LOOP --implicit-check-not=wwm

target triple = "amdgcn-amd-amdhsa"

; A sum's exclusive prefix is its inclusive one less the lane's own value.
; CHECK-LABEL: @sum(
; GFX9:          [[OWN:%.+]] = freeze i32 %id
; GFX9:          set.inactive.i32(i32 [[OWN]], i32 0)
; GFX9-COUNT-6:  update.dpp.i32(
; GFX9-NOT:      update.dpp
; GFX9:          readlane.i32({{.*}}, i32 63)
; GFX9-NEXT:     [[PREFIX:%.+]] = call i32 @llvm.amdgcn.strict.wwm.i32
; GFX9:          sub i32 [[PREFIX]], [[OWN]]
; WAVE32:        permlanex16
; WAVE32:        readlane.i32({{.*}}, i32 31)
; WAVE64:        permlanex16
; WAVE64:        readlane.i32({{.*}}, i32 31)
; WAVE64:        readlane.i32({{.*}}, i32 63)
; LOOP:        repeat:
; LOOP:          cttz.i64
; LOOP:          readlane.i32(i32 %id,
; LOOP-NEXT:     writelane.i32
; LOOP:          label %repeat
; ISA-LABEL:   sum:
; ISA-COUNT-6:   v_add_u32_dpp
define amdgpu_kernel void @sum(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %id syncscope("agent") monotonic
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; With no use for the prefix, each move merges with its addition, even for floats.
; CHECK-LABEL: @total(
; GFX9-COUNT-6:  update.dpp.f32(float poison, {{.*}}, i32 15, i32 15, i1 true)
; WAVE32:        permlanex16.f32(float poison, {{.*}}, i32 0, i32 0,
; WAVE32-NOT:    permlane64
; WAVE64:        permlane64.f32
; LOOP:          readlane.f32
; LOOP-NOT:      writelane
; CHECK:         atomicrmw fadd
; ISA-LABEL:   total:
; ISA-COUNT-6:   v_add_f32_dpp
define amdgpu_kernel void @total(ptr addrspace(1) %cell) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %value = uitofp i32 %id to float
  %old = atomicrmw fadd ptr addrspace(1) %cell, float %value syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}
  ret void
}

; A sum of flags only counts them.
; CHECK-LABEL: @count(
; CHECK:         [[ODD:%.+]] = call i{{32|64}} @llvm.amdgcn.ballot.i{{32|64}}(i1 %odd)
; CHECK:         @llvm.ctpop.i{{32|64}}(i{{32|64}} [[ODD]])
; CHECK-NOT:     dpp
; CHECK:         atomicrmw add
define amdgpu_kernel void @count(ptr addrspace(1) %cell) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %one = zext i1 %odd to i32
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %one syncscope("agent") monotonic
  ret void
}
