; A flat pointer in constant memory is the host's, and so global, unless an initializer names LDS.
; RUN: wavefold-opt %s --mcpu gfx90a --passes infer-address-spaces --emit pliron | FileCheck %s --check-prefix=STAYS
; RUN: sed 's/addrspacecast (ptr addrspace(3) @cell to ptr)/null/' %s \
; RUN:   | wavefold-opt --mcpu gfx90a --passes infer-address-spaces --emit pliron | FileCheck %s --check-prefix=GLOBAL
; RUN: sed 's/constant ptr addrspacecast/constant ptr @alias  @alias = alias i32, ptr addrspacecast/' %s \
; RUN:   | wavefold-opt --mcpu gfx90a --passes infer-address-spaces --emit pliron | FileCheck %s --check-prefix=ALIAS
; ALIAS-LABEL: @run
; ALIAS-NOT:   llvm.addrspacecast
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison
@where = addrspace(4) constant ptr addrspacecast (ptr addrspace(3) @cell to ptr)

; STAYS-LABEL: @run
; STAYS-NOT:   llvm.addrspacecast
; GLOBAL-LABEL: @run
; GLOBAL:       llvm.addrspacecast
define amdgpu_kernel void @run() {
  %flat = load ptr, ptr addrspace(4) @where
  store i32 1, ptr %flat
  ret void
}
