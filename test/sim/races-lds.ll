; DEFINE: %{barrier} = fence syncscope("workgroup") release call void @llvm.amdgcn.s.barrier() fence syncscope("workgroup") acquire
; DEFINE: %{run} = --mcpu gfx90a --group-size 256 --arg 'u32[256]' --kernel
; RUN: not wavefold-run %s %{run} run 2>&1 | FileCheck %s --check-prefix=TOTAL
; RUN: not wavefold-run %s %{run} run --seed 3 2>&1 | grep 'race on @total'
; RUN: wavefold-run %s %{run} run --allow-races 2>&1 | FileCheck %s --check-prefix=ALLOWED
; RUN: sed 's/^  fence.*seq_cst/%{barrier}/' %s | wavefold-run - %{run} run 2>&1 | FileCheck %s --check-prefix=SEVEN --implicit-check-not=warning
; TOTAL:      error: race on @total: a load at offset 0, in @run, workgroup 0,0,0, wave 1, lane 0
; TOTAL-NEXT: %v = load i32
; TOTAL:      note: nothing orders it with a store, in @run, workgroup 0,0,0, wave 0, lane 0
; TOTAL-NEXT: store i32 7
; ALLOWED: warning: race on @total
; ALLOWED-NOT: warning
; ALLOWED: u32[256]:{{( 7)+$}}
; SEVEN: u32[256]:{{( 7)+$}}

; RUN: not wavefold-run %s %{run} reuse 2>&1 | grep 'race on @tile'
; RUN: sed 's/^  %%sum1 = /%{barrier} &/' %s | wavefold-run - %{run} reuse 2>&1 | FileCheck %s --check-prefix=THREE --implicit-check-not=warning
; THREE: u32[256]:{{( 3)+$}}

; RUN: wavefold-run %s %{run} unfenced 2>&1 | FileCheck %s --check-prefix=BARE
; RUN: sed 's/^  call void @llvm.amdgcn.s.barrier()/%{barrier}/' %s | wavefold-run - %{run} unfenced 2>&1 | FileCheck %s --check-prefix=MIRRORED --implicit-check-not=warning
; BARE: warning: barrier without a fence
; BARE: note: this store needs a release fence
; MIRRORED: u32[256]: 255 254

; The README's example. The lanes of one wave never race with each other.
; RUN: not wavefold-run %root/examples/race.ll %{run} reverse 2>&1 | FileCheck %s --check-prefix=EXAMPLE
; RUN: sed 's/255/63/' %root/examples/race.ll | wavefold-run - --group-size 64 --arg 'u32[64]' --kernel reverse 2>&1 | FileCheck %s --check-prefix=ONE-WAVE --implicit-check-not=warning
; EXAMPLE: race.ll:11:3: error: race on @tile: a store at offset 512, in @reverse, workgroup 0,0,0, wave 2, lane 0
; EXAMPLE: race.ll:12:3: note: nothing orders it with a load, in @reverse, workgroup 0,0,0, wave 1, lane 63
; ONE-WAVE: u32[64]: 63 62

; A racing kernel is still compared.
; RUN: wavefold-opt %s --passes default --check --disable-output %{run} run 2>&1 | FileCheck %s --check-prefix=CHECKED
; CHECKED: @run agrees on given inputs; {{.*}} it has a race on LDS from the start
target triple = "amdgcn-amd-amdhsa"

@total = internal addrspace(3) global i32 poison, align 4
@tile = internal addrspace(3) global [256 x i32] poison, align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %publish, label %read
publish:
  store i32 7, ptr addrspace(3) @total
  br label %read
read:
  fence syncscope("workgroup") seq_cst
  %v = load i32, ptr addrspace(3) @total
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %slot
  ret void
}

; Two rounds of write, barrier, read, with no barrier after the read. Fixed, every out[i] = 1 + 2 = 3.
define amdgpu_kernel void @reuse(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %far = xor i32 %id, 255
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %far
  br label %round
round:
  %r = phi i32 [ 1, %entry ], [ %r1, %round ]
  %sum = phi i32 [ 0, %entry ], [ %sum1, %round ]
  store i32 %r, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) %theirs
  %sum1 = add i32 %sum, %v
  %r1 = add i32 %r, 1
  %more = icmp ult i32 %r, 2
  br i1 %more, label %round, label %done
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum1, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @unfenced(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %far = xor i32 %id, 255
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %far
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) %theirs
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %slot
  ret void
}
