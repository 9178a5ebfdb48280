; OpenCL forbids an array as a kernel's parameter, an atomic of one work-item's scope, and a
; subgroup's barrier that only some lanes reach. spirv-val accepts all three.
; Intel's CPU runtime cannot run this: it crashes on any struct that a kernel takes as a value.
; RUN: wavefold-opt %s --passes default --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s --implicit-check-not OpControlBarrier
; CHECK: [[PAIR:%.*]] = OpTypeStruct %uint %uint
; CHECK: OpFunctionParameter [[PAIR]]
; CHECK: OpAtomicIAdd %uint %{{.*}} %uint_2 %
; CHECK: OpMemoryBarrier %uint_3 %uint_776
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %out, [2 x i32] %pair) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %second = extractvalue [2 x i32] %pair, 1
  %step = add i32 %second, 1
  %old = atomicrmw add ptr addrspace(1) %own, i32 %step syncscope("singlethread") monotonic
  %few = icmp ult i32 %id, 3
  br i1 %few, label %some, label %end

some:
  call void @llvm.amdgcn.wave.barrier()
  br label %end

end:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.wave.barrier()
