; AMD's tests of a flat pointer's space are portable. Intel's CPU runtime cannot run this: it has
; one address space, so its `to_local` and `to_private` take any pointer.
; RUN: wavefold-opt %s --emit spirv -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison

; CHECK-DAG: OpGenericCastToPtrExplicit {{.*}} Workgroup
; CHECK-DAG: OpGenericCastToPtrExplicit {{.*}} Function
define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %global = addrspacecast ptr addrspace(1) %out to ptr
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %is_first = icmp eq i32 %item, 0
  %is_second = icmp eq i32 %item, 1
  %later = select i1 %is_second, ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr %private
  %p = select i1 %is_first, ptr %global, ptr %later
  %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %is_private = call i1 @llvm.amdgcn.is.private(ptr %p)
  %one = zext i1 %is_shared to i32
  %space = select i1 %is_private, i32 2, i32 %one
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %space, ptr addrspace(1) %mine
  ret void
}
