; Copies between global memory and LDS, and masked accesses.
; DEFINE: %{run} = wavefold-run %s --group-size 2 --arg 'u32[]:1,2,3,4,5,6,7,8' --arg 'u32[8]' --arg 'u32[8]:9' --kernel
; RUN: %{run} global --mcpu gfx950 | FileCheck %s --check-prefix=GLOBAL
; RUN: %{run} three_words --mcpu gfx950 | FileCheck %s --check-prefix=THREE
; RUN: %{run} buffer --mcpu gfx942 | FileCheck %s --check-prefix=BUFFER
; RUN: %{run} async --mcpu gfx1250 | FileCheck %s --check-prefix=ASYNC
; RUN: %{run} masked --mcpu gfx942 | FileCheck %s --check-prefix=MASKED
target triple = "amdgcn-amd-amdhsa"

; The offset moves both addresses, and a byte fills a word.
; GLOBAL: argument 2: u32[8]: 9 2 6 9 1 5 9 9
define amdgpu_kernel void @global(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [4 x i32], ptr addrspace(1) %in, i32 %id
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %row, ptr addrspace(3) %lds, i32 4, i32 4, i32 0)
  %upper = getelementptr i32, ptr addrspace(3) %lds, i32 4
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %row, ptr addrspace(3) %upper, i32 1, i32 0, i32 0)
  ret void
}

; THREE: argument 2: u32[8]: 1 2 3 9 2 3 4 9
define amdgpu_kernel void @three_words(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %lds, i32 12, i32 0, i32 0)
  ret void
}

; Lane 1 reads past the buffer's end.
; BUFFER: argument 2: u32[8]: 9 2 0 9 3 0 9 9
define amdgpu_kernel void @buffer(ptr addrspace(8) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %id, 32
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %in, ptr addrspace(3) %lds, i32 4, i32 %offset, i32 0, i32 4, i32 0)
  %upper = getelementptr i32, ptr addrspace(3) %lds, i32 4
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %in, ptr addrspace(3) %upper, i32 4, i32 0, i32 %offset, i32 8, i32 0, i32 0)
  ret void
}

; Here each lane has an LDS address of its own.
; ASYNC: argument 1: u32[8]: 1 2 0 0 5 6 0 0
define amdgpu_kernel void @async(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [4 x i32], ptr addrspace(1) %in, i32 %id
  %through = getelementptr [4 x i32], ptr addrspace(3) %lds, i32 %id
  %to = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id
  call void @llvm.amdgcn.global.load.async.to.lds.b128(ptr addrspace(1) %from, ptr addrspace(3) %through, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b64(ptr addrspace(1) %to, ptr addrspace(3) %through, i32 0, i32 0)
  ret void
}

; The last two elements would be out of bounds.
; MASKED: argument 1: u32[8]: 7 8 50 0 0
define amdgpu_kernel void @masked(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds) {
  %end = getelementptr i32, ptr addrspace(1) %in, i32 6
  %values = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %end, <4 x i1> <i1 true, i1 true, i1 false, i1 false>, <4 x i32> splat (i32 50))
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %values, ptr addrspace(1) align 4 %out, <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  ret void
}
