; Each expansion gives what the atomic did, with four waves contending.
; DEFINE: %{run} = wavefold-run %t.ll --groups 2 --group-size 128 --seed 7
; RUN: wavefold-opt %s --mcpu gfx90a --passes expand-atomics --verify-each -o %t.ll && llc %t.ll -filetype=null
; RUN: FileCheck %s < %t.ll
; RUN: %{run} --kernel words --arg 'i32[2]' --arg 'f32[1]' | FileCheck %s --check-prefix=WORDS
; RUN: %{run} --kernel bytes --arg 'u8[]:1,2,3,4' --arg 'u8[]:255,0,255,0' | FileCheck %s --check-prefix=BYTES
; RUN: %{run} --kernel claim --arg 'u8[4]' --arg 'i32[1]' | FileCheck %s --check-prefix=CLAIM
; RUN: %{run} --kernel anywhere --arg 'i64[3]' --arg 'f32[3]' | FileCheck %s --check-prefix=ANYWHERE
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @words(
; CHECK-COUNT-3: = cmpxchg
; WORDS: argument 0: i32[2]: 127 56
; WORDS: argument 1: f32[1]: -128
define amdgpu_kernel void @words(ptr addrspace(1) %ints, ptr addrspace(1) %sum) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %second = getelementptr i32, ptr addrspace(1) %ints, i32 1
  %a = atomicrmw max ptr addrspace(1) %ints, i32 %id monotonic
  %b = atomicrmw uinc_wrap ptr addrspace(1) %second, i32 99 acq_rel
  %c = atomicrmw fsub ptr addrspace(1) %sum, float 0.5 monotonic
  ret void
}

; Four bytes of one word, each with 64 lanes.
; CHECK-LABEL: @bytes(
; CHECK: = cmpxchg ptr addrspace(1) %{{.+}}, i32
; CHECK: = atomicrmw and ptr addrspace(1) %{{.+}}, i32
; BYTES: argument 0: u8[4]: 65 130 195 4
; BYTES: argument 1: u8[4]: 254 0 251 0
define amdgpu_kernel void @bytes(ptr addrspace(1) %sums, ptr addrspace(1) %bits) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %byte = and i32 %id, 3
  %index = trunc i32 %byte to i8
  %step = add i8 %index, 1
  %sum = getelementptr i8, ptr addrspace(1) %sums, i32 %byte
  %a = atomicrmw add ptr addrspace(1) %sum, i8 %step monotonic
  %bit = shl i8 1, %index
  %others = xor i8 %bit, -1
  %mine = getelementptr i8, ptr addrspace(1) %bits, i32 %byte
  %b = atomicrmw and ptr addrspace(1) %mine, i8 %others monotonic, !amdgpu.no.remote.memory !{}
  ret void
}

; One lane wins each byte, although the neighbours change under it.
; CLAIM: argument 0: u8[4]: 9 9 9 9
; CLAIM: argument 1: i32[1]: 4
define amdgpu_kernel void @claim(ptr addrspace(1) %owners, ptr addrspace(1) %winners) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %byte = and i32 %id, 3
  %owner = getelementptr i8, ptr addrspace(1) %owners, i32 %byte
  %pair = cmpxchg ptr addrspace(1) %owner, i8 0, i8 9 acq_rel acquire
  %won = extractvalue { i8, i1 } %pair, 1
  %one = zext i1 %won to i32
  %a = atomicrmw add ptr addrspace(1) %winners, i32 %one monotonic
  ret void
}

@count = internal addrspace(3) global i64 poison
@total = internal addrspace(3) global float poison

; Half of the lanes name global memory, a quarter LDS and a quarter private memory.
; CHECK-LABEL: @anywhere(
; CHECK: call i1 @llvm.amdgcn.is.private
; CHECK: atomicrmw add ptr %p, i64 1 {{.*}} !noalias.addrspace !{i32 5, i32 6}
; CHECK: call i1 @llvm.amdgcn.is.shared
; CHECK: atomicrmw fadd ptr addrspace(3)
; CHECK: call i1 @llvm.amdgcn.is.private
; CHECK: atomicrmw fadd ptr addrspace(1)
; ANYWHERE: argument 0: i64[3]: 128 8192 64
; ANYWHERE: argument 1: f32[3]: 128{{(\.0)?}} 8192{{(\.0)?}} 64
define amdgpu_kernel void @anywhere(ptr %ints, ptr %floats) {
  %own.count = alloca i64, addrspace(5)
  %own.total = alloca float, addrspace(5)
  store i64 0, ptr addrspace(5) %own.count
  store float 0.0, ptr addrspace(5) %own.total
  store atomic i64 0, ptr addrspace(3) @count monotonic, align 8
  store atomic float 0.0, ptr addrspace(3) @total monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %upper = icmp uge i32 %id, 64
  %p.own = addrspacecast ptr addrspace(5) %own.count to ptr
  %q.own = addrspacecast ptr addrspace(5) %own.total to ptr
  %p.near = select i1 %upper, ptr %p.own, ptr addrspacecast (ptr addrspace(3) @count to ptr)
  %q.near = select i1 %upper, ptr %q.own, ptr addrspacecast (ptr addrspace(3) @total to ptr)
  %p = select i1 %odd, ptr %p.near, ptr %ints
  %q = select i1 %odd, ptr %q.near, ptr %floats
  %a = atomicrmw add ptr %p, i64 1 monotonic
  %b = atomicrmw fadd ptr %q, float 1.0 monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @report(ptr %ints, ptr %floats, i32 1, ptr addrspacecast (ptr addrspace(3) @count to ptr), ptr addrspacecast (ptr addrspace(3) @total to ptr))
  call void @report(ptr %ints, ptr %floats, i32 2, ptr %p.own, ptr %q.own)
  ret void
}

define void @report(ptr %ints, ptr %floats, i32 %index, ptr %count, ptr %total) {
  %n = load i64, ptr %count
  %x = load float, ptr %total
  %p = getelementptr i64, ptr %ints, i32 %index
  %q = getelementptr float, ptr %floats, i32 %index
  %a = atomicrmw add ptr %p, i64 %n monotonic
  %b = atomicrmw fadd ptr %q, float %x monotonic
  ret void
}
