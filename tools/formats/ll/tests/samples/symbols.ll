source_filename = "dir\5Cname\22\E9.cl"
target triple = "amdgcn-amd-amdhsa"

module asm ".set width, 4"

%pair = type { i32, %"inner type" }
%"inner type" = type <{ i8, [2 x half] }>
%0 = type { ptr addrspace(3), {} }
%handle = type opaque

$shared = comdat any
$"with space" = comdat nodeduplicate

@tile = internal unnamed_addr addrspace(3) global [4 x %pair] poison, align 16, !absolute_symbol !0
@dynamic = external hidden addrspace(3) global [0 x i32], align 4
@0 = private addrspace(4) constant [5 x i8] c"a\22\5C\FF\00"
@"odd name" = weak_odr protected addrspace(1) externally_initialized global %0 zeroinitializer, section ".data.x", comdat($"with space"), align 8 #1
@shared = linkonce_odr dso_local thread_local(initialexec) addrspace(1) global %pair { i32 -1, %"inner type" <{ i8 7, [2 x half] [half 0xH3C00, half 0xHFC01] }> }, no_sanitize_address, comdat
@opaque = extern_weak addrspace(1) global %handle
@wide = addrspace(1) global { i128, i200, x86_fp80, fp128, bfloat } { i128 -170141183460469231731687303715884105728, i200 -803469022129495137770981046170581301261101496891396417650688, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, bfloat 0xR3F80 }
@floats = addrspace(1) global [4 x float] [float 1.500000e+00, float 0x3FB99999A0000000, float 0x7FF4000000000000, float 0x36A0000000000000]
@table = addrspace(1) constant [2 x ptr] [ptr addrspacecast (ptr addrspace(1) @shared to ptr), ptr @kernel]
@slot = addrspace(1) global ptr addrspace(1) getelementptr inbounds inrange(-8, 8) ([2 x ptr], ptr addrspace(1) @table, i32 0, i32 1)
@distance = addrspace(1) global i32 trunc (i64 sub (i64 ptrtoint (ptr addrspace(1) @table to i64), i64 ptrtoint (ptr addrspace(1) @slot to i64)) to i32)
@huge = addrspace(1) global [8589934592 x i32] zeroinitializer
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @tile to ptr)], section "llvm.metadata"
@view = internal alias i32, ptr addrspace(1) @shared
@field = hidden unnamed_addr alias i8, getelementptr (i8, ptr addrspace(1) @shared, i64 4)
@flat = alias i8, addrspacecast (ptr addrspace(1) @shared to ptr)
@other = alias void (), ptr @helper

declare !note !1 extern_weak noundef range(i32 0, 64) i32 @print(ptr addrspace(4) noundef captures(none), ...) local_unnamed_addr

declare i32 @personality(...)

define internal fastcc void @helper() unnamed_addr #0 section ".text.cold" comdat($shared) align 64 personality ptr @personality {
  ret void
}

define protected amdgpu_kernel void @kernel(ptr addrspace(4) noundef align 8 byref(%pair) %by.ref, i32 inreg "tag"="1" %0, target("spirv.Image", void, 1, 0) %"an image") #0 "extra"="yes" !reqd_work_group_size !2 {
  call fastcc void @other()
  store ptr addrspace(1) @view, ptr addrspace(1) @slot, align 8
  ret void
}

attributes #0 = { nounwind memory(read, argmem: readwrite) alignstack=16 "target-cpu"="gfx90a" "bare" }
attributes #1 = { "key"="value" }

!named = !{!1, !3}
!with\20space = !{}

!0 = !{i32 0, i32 1}
!1 = distinct !{!1, !"caf\C3\A9", null, !{float 1.000000e+00}}
!2 = !{i32 64, i32 1, i32 1}
!3 = !{ptr @kernel, %pair poison, <2 x i8> <i8 1, i8 2>}
