; One work-item adds 1 twice to 2^24, and each is lost in rounding. Gathered, they would add 2.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes privatize-atomics,lower-wave,convert-to-llvm --verify-each -o %t.ll
; DEFINE: %{run} = wavefold-run %t.ll --kernel run --groups 1 --group-size 128
; RUN: %{run} --arg 'f32[]:16777216' --arg i32:1 | FileCheck %s --check-prefix=ALONE
; RUN: %{run} --arg 'f32[]:0' --arg i32:128 | FileCheck %s --check-prefix=TOGETHER

; ALONE: argument 0: f32[1]: 16777216.0
; TOGETHER: argument 0: f32[1]: 256.0
; TOGETHER: global_atomic_lane_ops: 1{{$}}

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %sum, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %adds = icmp ult i32 %id, %n
  br i1 %adds, label %add, label %done
add:
  %first = atomicrmw fadd ptr addrspace(1) %sum, float 1.0 syncscope("agent") monotonic
  %second = atomicrmw fadd ptr addrspace(1) %sum, float 1.0 syncscope("agent") monotonic
  br label %done
done:
  ret void
}
