; The wave size that a scan was lowered for is stated, even where it is the chip's default.
; RUN: wavefold-opt %s --mcpu gfx1030 --passes default -o %t.ll && FileCheck %s < %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx1030 --wave-size 64 --kernel run --group-size 64 --arg 'u32[1]' --arg 'u32[64]' --json \
; RUN:   | FileCheck %s --check-prefix=SUM
; CHECK: @run({{.*}} "target-cpu"="gfx1030" "target-features"="+wavefrontsize32"
; SUM: [2016]
; RUN: wavefold-opt %s --passes default | FileCheck %s --check-prefix=NO-CHIP
; NO-CHIP: @run({{.*}}) "target-features"="+wavefrontsize64"

; Placing LDS serves any wave size.
; RUN: wavefold-opt %s --mcpu gfx1030 --passes amdgpu-lower-module-lds | FileCheck %s --check-prefix=ANY
; ANY: @run({{.*}} "target-cpu"="gfx1030" {

; The flags count with no passes too, and the later of two wins.
; RUN: wavefold-opt %s --mcpu gfx1100 --wave-size 64 --mattr -cumode,+cumode --emit asm | FileCheck %s --check-prefix=FLAGS
; FLAGS: .amdhsa_workgroup_processor_mode 0
; FLAGS: .wavefront_size: 64
; RUN: wavefold-opt %s --mcpu gfx1100 --mattr +wavefrontsize64 | FileCheck %s --check-prefix=MATTR
; MATTR: "target-cpu"="gfx1100" "target-features"="+wavefrontsize64"
; RUN: wavefold-opt %s | not grep target-

; RUN: sed 's/%%out) {/%%out) "target-cpu"="gfx940" {/' %s | wavefold-opt --emit asm | FileCheck %s --check-prefix=DROPPED
; DROPPED: .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
; RUN: not wavefold-opt %s --mcpu gfx1310 --emit obj -o %t.o 2>&1 | FileCheck %s --check-prefix=TOO-NEW
; TOO-NEW: this `llc` does not know gfx1310
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %o = atomicrmw add ptr addrspace(1) %mem, i32 %i syncscope("agent") monotonic
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %o, ptr addrspace(1) %to
  ret void
}
