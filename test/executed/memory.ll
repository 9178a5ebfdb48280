; RUN: wavefold-opt %s --mcpu gfx803 -mattr=-unaligned-access-mode --check --trace --verify-each --disable-output \
; RUN:   --passes raise,infer-address-spaces,expand-atomics,legalize-memory,lower-casts,lower-kernel-arguments \
; RUN:   --kernel run --group-size 3 --arg 'u32[48]' --arg 'u32[]:50462976,117835012,185207048,252579084' --arg i32:1 2>&1 \
; RUN:   | FileCheck %s
; CHECK-DAG: check: @run agrees
target triple = "amdgcn-amd-amdhsa"

@words = internal addrspace(3) global [8 x i32] poison, align 4

; CHECK-DAG: remark: load-kernel-arguments {{fired}}
define amdgpu_kernel void @run(ptr addrspace(1) %out, ptr addrspace(4) align 16 %in, i32 %choice) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %id
  call void @inferred(ptr addrspace(1) %own, i32 %id)
  %local = getelementptr i32, ptr addrspace(3) @words, i32 %id
  call void @unknown_space(ptr addrspace(1) %own, ptr addrspace(3) %local, i32 %choice)

; CHECK-DAG: one scalar load [widen-load]
  %sixth = getelementptr i8, ptr addrspace(4) %in, i32 6
  %byte = load i8, ptr addrspace(4) %sixth
  %at32 = getelementptr i8, ptr addrspace(1) %own, i32 32
  store i8 %byte, ptr addrspace(1) %at32

; CHECK-DAG: remark: split-access fired
  %odd = load i56, ptr addrspace(4) %in, align 2
  %at36 = getelementptr i8, ptr addrspace(1) %own, i32 36
  store i56 %odd, ptr addrspace(1) %at36, align 4

; CHECK-DAG: remark: split-aggregate fired
  %record = load <{ i8, [1 x i16] }>, ptr addrspace(4) %in, align 4
  %at44 = getelementptr i8, ptr addrspace(1) %own, i32 44
  store <{ i8, [1 x i16] }> %record, ptr addrspace(1) %at44, align 4

; CHECK-DAG: retry loop{{.*}} [expand-atomic]
  %at48 = getelementptr i8, ptr addrspace(1) %out, i32 48
  %old = atomicrmw nand ptr addrspace(1) %at48, i32 %id syncscope("agent") monotonic
  %at52 = getelementptr i8, ptr addrspace(1) %own, i32 52
  store i32 %old, ptr addrspace(1) %at52

; CHECK-DAG: no such buffer instruction [expand-buffer-atomic]
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 64, i32 0)
  %sum = call float @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.f32(float 1.5, ptr addrspace(8) %buffer, i32 60, i32 0, i32 0)
  ret void
}

define internal void @inferred(ptr addrspace(1) %own, i32 %id) {
; CHECK-DAG: remark: raise-cast fired
  %base = addrspacecast ptr addrspace(3) @words to ptr
  %mine = getelementptr inbounds i32, ptr %base, i32 %id
  %second = getelementptr inbounds i32, ptr %base, i32 1
; CHECK-DAG: remark: narrow-intrinsic fired
  call void @llvm.memset.p0.i32(ptr align 4 %mine, i8 7, i32 4, i1 false)
; CHECK-DAG: remark: narrow-access fired
  %filled = load i32, ptr %mine
  store i32 %filled, ptr addrspace(1) %own
; CHECK-DAG: remark: narrow-comparison fired
  %is_second = icmp eq ptr %mine, %second
  %at4 = getelementptr i8, ptr addrspace(1) %own, i32 4
  store i1 %is_second, ptr addrspace(1) %at4
; CHECK-DAG: remark: fold-space-test fired
  %is_local = call i1 @llvm.amdgcn.is.shared(ptr %mine)
  %at8 = getelementptr i8, ptr addrspace(1) %own, i32 8
  store i1 %is_local, ptr addrspace(1) %at8
; CHECK-DAG: remark: fold-cast-back fired
  %back = addrspacecast ptr %mine to ptr addrspace(3)
  store i32 %id, ptr addrspace(3) %back
  ret void
}

define internal void @unknown_space(ptr addrspace(1) %own, ptr addrspace(3) %local, i32 %choice) {
; CHECK-DAG: remark: lower-cast fired
  %flat_local = addrspacecast ptr addrspace(3) %local to ptr
; CHECK-DAG: remark: export-cast fired
  %flat_global = addrspacecast ptr addrspace(1) %own to ptr
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %chosen = icmp eq i32 %id, %choice
  %either = select i1 %chosen, ptr %flat_local, ptr %flat_global
; CHECK-DAG: remark: lower-space-query fired
  %is_local = call i1 @llvm.amdgcn.is.shared(ptr %either)
  %at12 = getelementptr i8, ptr addrspace(1) %own, i32 12
  store i1 %is_local, ptr addrspace(1) %at12
  %word = load i32, ptr %either
  %at16 = getelementptr i8, ptr addrspace(1) %own, i32 16
  store i32 %word, ptr addrspace(1) %at16
  ret void
}
