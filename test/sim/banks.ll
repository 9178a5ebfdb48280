; DEFINE: %{run} = wavefold-run %s --group-size 64 --arg 'u32[64]' --profile --mcpu
; RUN: %{run} gfx90a --kernel run --arg u32:32 | FileCheck %s --check-prefix=ROWS
; RUN: %{run} gfx90a --kernel run --arg u32:33 | FileCheck %s --check-prefix=NONE
; RUN: %{run} gfx90a --kernel run --arg u32:32 --json | FileCheck %s --check-prefix=JSON
; ROWS: u32[64]: 0 1 2
; ROWS: lds_accesses: 2
; ROWS: lds_bank_conflicts: 124
; ROWS: the costliest lines:
; ROWS-NEXT: banks.ll:{{[0-9]+}}: instructions 1, lds_accesses 1, lds_bank_conflicts 62
; ROWS-NEXT: a 32-way bank conflict at a stride of 128 bytes; padding of 4 bytes, to a stride of 132, removes it
; NONE: lds_bank_conflicts: 0
; JSON: "profile":[{"conflict":{"padding":4,"stride":128,"ways":32}

; One word for all lanes is a broadcast, and gfx950 has 64 banks.
; RUN: %{run} gfx90a --kernel run --arg u32:0 | FileCheck %s --check-prefix=NONE
; RUN: %{run} gfx950 --kernel run --arg u32:32 | grep 'a 32-way'
; RUN: %{run} gfx950 --kernel run --arg u32:16 | grep 'lds_bank_conflicts: 30'

; AMD's OpenCL guide: float2 in sequence has no conflict, and nor has float4 as one instruction, but
; as words it uses a quarter of the banks.
; RUN: %{run} gfx90a --kernel pairs --arg u32:8 | FileCheck %s --check-prefix=NONE
; RUN: %{run} gfx90a --kernel quads --arg u32:16 | FileCheck %s --check-prefix=NONE
; RUN: %{run} gfx90a --kernel run --arg u32:4 | grep 'a 4-way'

; Composable Kernel's manual: reading a tile of 128-byte rows for a 16x16 MFMA is a 4-way conflict.
; RUN: %{run} gfx942 --kernel fragment --arg u32:128 | grep 'a 4-way bank conflict at a stride of 128'

; RUN: %{run} gfx90a --kernel others --arg u32:0 | FileCheck %s --check-prefix=OTHERS
; OTHERS:      atomic_lane_ops: 128
; OTHERS:      global_atomic_lane_ops: 64
; OTHERS-NEXT: lds_accesses: 1
; OTHERS:      lds_permutes: 2
; OTHERS-NEXT: barriers: 1
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [2112 x i32] poison, align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %pitch) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = mul i32 %id, %pitch
  %cell = getelementptr i32, ptr addrspace(3) @tile, i32 %at
  store volatile i32 %id, ptr addrspace(3) %cell
  %v = load volatile i32, ptr addrspace(3) %cell
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @pairs(ptr addrspace(1) %out, i32 %pitch) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = mul i32 %id, %pitch
  %cell = getelementptr i8, ptr addrspace(3) @tile, i32 %at
  store <2 x i32> zeroinitializer, ptr addrspace(3) %cell
  %v = load <2 x i32>, ptr addrspace(3) %cell
  ret void
}

define amdgpu_kernel void @quads(ptr addrspace(1) %out, i32 %pitch) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = mul i32 %id, %pitch
  %cell = getelementptr i8, ptr addrspace(3) @tile, i32 %at
  store <4 x i32> zeroinitializer, ptr addrspace(3) %cell
  %v = load <4 x i32>, ptr addrspace(3) %cell
  ret void
}

define amdgpu_kernel void @fragment(ptr addrspace(1) %out, i32 %pitch) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %id, 15
  %start = mul i32 %row, %pitch
  %column = and i32 %id, 48
  %at = add i32 %start, %column
  %cell = getelementptr i8, ptr addrspace(3) @tile, i32 %at
  %v = load <8 x half>, ptr addrspace(3) %cell
  ret void
}

define amdgpu_kernel void @others(ptr addrspace(1) %out, i32 %lane) {
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %lane, i32 1)
  %swizzled = call i32 @llvm.amdgcn.ds.swizzle(i32 %moved, i32 31)
  atomicrmw add ptr addrspace(3) @tile, i32 1 monotonic
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.s.barrier()
  atomicrmw add ptr addrspace(1) %out, i32 %swizzled monotonic
  ret void
}
