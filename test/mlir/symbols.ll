; Variables, aliases, kernels and their attributes come back from MLIR as they went in.
; RUN: wavefold-opt --emit mlir %s | %{to-llvm} | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
module asm "; a comment"

; CHECK: target datalayout = "e-m:e-p:64:64-p1:64:64-{{.*}}-A5-G1-ni:7:8:9"
; CHECK: target triple = "amdgcn-amd-amdhsa"
; CHECK: module asm "; a comment"
; CHECK: $"odd \22name" = comdat any
$"odd \22name" = comdat any

; CHECK: @"odd \22name" = linkonce_odr hidden unnamed_addr addrspace(4) constant [3 x i8] c"a\00\FF", section "a, b", comdat, align 8
@"odd \22name" = linkonce_odr hidden unnamed_addr addrspace(4) constant [3 x i8] c"a\00\FF", section "a, b", comdat, align 8
; CHECK: @vectors = addrspace(1) externally_initialized global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 -2>, <2 x i16> zeroinitializer]
@vectors = addrspace(1) externally_initialized global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 -2>, <2 x i16> zeroinitializer]
; CHECK: @unnamed.0_ = private addrspace(1) global [2 x i1] [i1 true, i1 false]
@0 = private addrspace(1) global [2 x i1] [i1 true, i1 false]
; CHECK: @unnamed.0 = addrspace(1) global { ptr, ptr addrspace(1) } { ptr addrspacecast (ptr addrspace(1) @vectors to ptr), ptr addrspace(1) @unnamed.0_ }
@unnamed.0 = addrspace(1) global { ptr, ptr addrspace(1) } { ptr addrspacecast (ptr addrspace(1) @vectors to ptr), ptr addrspace(1) @0 }
; CHECK: @defined = addrspace(1) global i32 undef
@defined = addrspace(1) global i32 undef
; CHECK: @declared = external addrspace(1) global i32
@declared = external addrspace(1) global i32
; CHECK: @other = internal alias void (ptr), ptr @helper
@other = internal alias void (ptr), ptr @helper

; CHECK: define internal void @helper(ptr nonnull byval(i64) align 8 captures(none) %0) #[[HELPER:[0-9]+]]
define internal void @helper(ptr nonnull byval(i64) align 8 captures(none) %p) noinline nosync memory(read, argmem: readwrite) {
  ret void
}

; A kernel that states no limit keeps LLVM's 1024 work-items, not ROCDL's 256.
; CHECK: define amdgpu_kernel void @plain() #[[PLAIN:[0-9]+]]
; CHECK-NEXT: call void @other(ptr null)
define amdgpu_kernel void @plain() {
  call void @other(ptr null)
  ret void
}

; CHECK: define protected amdgpu_kernel void @sized(i32 inreg range(i32 1, 9) %0) #[[SIZED:[0-9]+]] !reqd_work_group_size ![[SIZE:[0-9]+]]
define protected amdgpu_kernel void @sized(i32 inreg range(i32 1, 9) %n) #0 !reqd_work_group_size !0 {
  ret void
}

; CHECK: attributes #[[HELPER]] = { noinline nosync memory(read, argmem: readwrite) }
; CHECK: attributes #[[PLAIN]] = { "amdgpu-flat-work-group-size"="1,1024" "uniform-work-group-size"="false" }
; CHECK: attributes #[[SIZED]] = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-queue-ptr" "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-queue-ptr" "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size"="true" }

; CHECK-DAG: ![[SIZE]] = !{i32 64, i32 1, i32 1}
; CHECK-DAG: !{i32 1, !"amdhsa_code_object_version", i32 500}
!llvm.module.flags = !{!1}
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}
