; The loop of HIP 5's atomicMax(float *): while what was seen is less, swap, and see what the swap found.
; Right outcome: one lane of the wave runs the loop, with the wave's greatest operand. It cannot simply become
; `atomicrmw fmax`, since it leaves a NaN in memory alone.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-opt %t.ll --passes default | diff - %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel run --arg 'f32[1]:5' | FileCheck %s
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel run --arg 'f32[1]:nan' | FileCheck %s --check-prefix NAN
; CHECK: f32[1]: 63.0{{$}}
; CHECK: {{^}}atomic_lane_ops: 2{{$}}
; NAN: f32[1]: nan{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %greatest) "target-cpu"="gfx90a" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = uitofp i32 %id to float
  %mine.bits = bitcast float %mine to i32
  %first.bits = load atomic i32, ptr addrspace(1) %greatest syncscope("agent") monotonic, align 4
  %first = bitcast i32 %first.bits to float
  %needed = fcmp ogt float %mine, %first
  br i1 %needed, label %retry, label %done
retry:
  %seen = phi float [ %first, %entry ], [ %now, %retry ]
  %seen.bits = bitcast float %seen to i32
  %try = cmpxchg ptr addrspace(1) %greatest, i32 %seen.bits, i32 %mine.bits syncscope("agent") monotonic monotonic
  %swapped = extractvalue { i32, i1 } %try, 1
  %found.bits = extractvalue { i32, i1 } %try, 0
  %found = bitcast i32 %found.bits to float
  %now = select i1 %swapped, float %seen, float %found
  %less = fcmp olt float %now, %mine
  br i1 %less, label %retry, label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
