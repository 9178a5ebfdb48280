; Each kernel is right in waves of one size, and gets a warning in those of the other.
; DEFINE: %{run} = wavefold-run %s --group-size 64 --arg 'u32[64]' --kernel
; RUN: %{run} run --mcpu gfx90a 2>&1 | FileCheck %s --check-prefix=SUM --implicit-check-not=warning
; RUN: %{run} run --mcpu gfx1100 2>&1 | FileCheck %s --check-prefix=LANE
; RUN: %{run} last --mcpu gfx90a 2>&1 | FileCheck %s --check-prefix=LAST --implicit-check-not=warning
; RUN: %{run} last --mcpu gfx1100 2>&1 | FileCheck %s --check-prefix=LANE
; RUN: %{run} narrow --mcpu gfx1100 2>&1 | FileCheck %s --check-prefix=COUNT --implicit-check-not=warning
; RUN: %{run} narrow --mcpu gfx90a 2>&1 | FileCheck %s --check-prefix=MASK
; SUM: u32[64]:{{( 2016)+$}}
; LAST: u32[64]:{{( 63)+$}}
; COUNT: u32[64]:{{( 0)+( 24)+$}}
; LANE: warning: wrong wave size: this names one of lanes 32 to 63, which are not in a wave of 32
; MASK: warning: wrong wave size: this ballot is cut to 32 bits
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lo = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lo)
  br label %step
step:
  %d = phi i32 [ 32, %entry ], [ %half, %step ]
  %sum = phi i32 [ %id, %entry ], [ %sum1, %step ]
  %from = xor i32 %lane, %d
  %byte = shl i32 %from, 2
  %got = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %sum)
  %sum1 = add i32 %sum, %got
  %half = lshr i32 %d, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %step, label %done
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum1, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @last(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %v = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 63)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @narrow(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %high = icmp uge i32 %id, 40
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 %high)
  %mask = trunc i64 %all to i32
  %n = call i32 @llvm.ctpop.i32(i32 %mask)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %n, ptr addrspace(1) %slot
  ret void
}
