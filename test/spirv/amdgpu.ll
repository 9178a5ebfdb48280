; AMDGPU input: spaces and portable intrinsics are mapped, and hints are dropped with a remark.
; RUN: wavefold-opt %s --emit spirv --remarks -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: spirv-val %t && spirv-dis %t | FileCheck %s
; RUN: not wavefold-opt %s --emit spirv --spirv-version 1.2 -o %t 2>&1 | FileCheck %s --check-prefix=OLD
; LAUNCH: --kernel run --groups 1 --group-size 4 --arg u32[4] --arg u32[1]:100 --arg u32:1000
; EXPECT: 0 = 1114, 1114, 1115, 1116
target triple = "amdgcn-amd-amdhsa"

; REMARK-DAG: AMD's tuning attributes are dropped: amdgpu-waves-per-eu
; REMARK-DAG: AMD's memory hints are dropped
; OLD: needs SPIR-V 1.3, and 1.2 was asked for

; CHECK: Version: 1.3
; CHECK: FuncParamAttr ByVal
; CHECK: BuiltIn LocalInvocationId
; CHECK: OpGroupNonUniformBallot
; CHECK: OpControlBarrier %uint_2 %uint_2 %uint_776
; CHECK: OpAtomicIAdd
define amdgpu_kernel void @run(ptr %out, ptr addrspace(4) %constant, ptr addrspace(4) byref({ i32 }) %struct) "amdgpu-waves-per-eu"="2" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %is_later = icmp ne i32 %item, 0
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %is_later)
  %low = trunc i64 %mask to i32
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 %low)
  call void @llvm.amdgcn.s.barrier()
  %hundred = load i32, ptr addrspace(4) %constant
  %thousand = load i32, ptr addrspace(4) %struct
  %base = add i32 %hundred, %thousand
  %sum = add i32 %base, %rank
  %mine = getelementptr i32, ptr %out, i32 %item
  %old = atomicrmw add ptr %mine, i32 %sum monotonic, !amdgpu.no.remote.memory !{}
  ret void
}
