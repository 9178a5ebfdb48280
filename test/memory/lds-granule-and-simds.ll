; RDNA 2 to 4 hand out LDS in blocks of 1,024 bytes, and a compute unit of gfx1250 has four SIMDs.
; RUN: wavefold-opt %s --passes default --report text -o /dev/null 2>&1 | FileCheck %s
; CHECK: @rdna: {{.*}} 5120 allocated); room for 25 workgroups
; CHECK: @wide: {{.*}} room for 2 workgroups
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4100 x i8] poison
@cell = internal addrspace(3) global i8 poison

define amdgpu_kernel void @rdna() "target-cpu"="gfx1100" "amdgpu-flat-work-group-size"="64,64" {
  store volatile i8 0, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @wide() "target-cpu"="gfx1250" "amdgpu-flat-work-group-size"="1024,1024" {
  store volatile i8 0, ptr addrspace(3) @cell
  ret void
}
