; A wrong command line gives exit code 2 and says what would be right.
; RUN: sh -c 'wavefold-opt %s --passes nope; test $? = 2' 2>&1 | FileCheck %s --check-prefix=PASS
; PASS: wavefold-opt: error: there is no pass `nope`
; RUN: sh -c 'wavefold-opt %s --passes "pack-lds{strategy=best}"; test $? = 2' 2>&1 | FileCheck %s --check-prefix=VALUE
; VALUE: `pack-lds`: `strategy` cannot be `best`; it takes fixed,
; RUN: sh -c 'wavefold-opt %s --passes "raise{fast}"; test $? = 2' 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: `raise`: there is no option `fast`
; RUN: sh -c 'wavefold-opt %s --mcpu gfx9999; test $? = 2' 2>&1 | FileCheck %s --check-prefix=CHIP
; CHIP: error: {{.*}}gfx9999
; RUN: sh -c 'wavefold-opt %s --mcpu gfx90a --wave-size 32; test $? = 2' 2>&1 | FileCheck %s --check-prefix=WAVE
; WAVE: error: {{.*}}gfx90a
; RUN: sh -c 'wavefold-opt %s %s; test $? = 2' 2>&1 | FileCheck %s --check-prefix=MANY
; MANY: several inputs need --output-dir

; opt's spellings give LLVM's strategies, under either flag.
; RUN: wavefold-opt -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -mattr=+wavefrontsize64 \
; RUN:   -passes='amdgpu-lower-module-lds,function(amdgpu-atomic-optimizer<strategy=dpp>,verify)' \
; RUN:   --amdgpu-lower-module-lds-strategy=table --amdgpu-super-align-lds-globals=false < %s | FileCheck %s --check-prefix=OPT
; OPT: target triple = "amdgcn-amd-amdhsa"
; OPT: define amdgpu_kernel void @k({{.*}}"amdgpu-lds-size"="4{{.*}}"target-cpu"="gfx1030" "target-features"="+wavefrontsize64"
; OPT: llvm.amdgcn.update.dpp
; RUN: wavefold-opt %s --mcpu gfx90a --passes amdgpu-atomic-optimizer | FileCheck %s --check-prefix=LOOP
; LOOP-NOT: dpp
; LOOP: llvm.cttz
; RUN: wavefold-opt %s -passes='amdgpu-atomic-optimizer<strategy=none>' | FileCheck %s --check-prefix=NONE
; NONE-NOT: ballot
; NONE: %old = atomicrmw add ptr addrspace(3) @cell, i32 %id

; The output records a wave size that only the command line gave, and lowering it again adds nothing.
; RUN: wavefold-opt %s --mcpu gfx1100 --wave-size 64 --passes default -o %t.ll
; RUN: FileCheck %s --check-prefix=STAMP < %t.ll
; RUN: wavefold-opt %t.ll --mcpu gfx1100 --wave-size 64 --passes default | diff - %t.ll
; STAMP: "target-cpu"="gfx1100" "target-features"="+wavefrontsize64"

; mlir-opt's flags, and ours for explanations, write to standard error.
; RUN: wavefold-opt %s --mcpu gfx90a --passes aggregate-atomics --print-ir-after-all --verify-each --timing \
; RUN:   --trace 2>&1 >/dev/null | FileCheck %s --check-prefix=WATCH
; WATCH: IR Dump After raise
; WATCH: gpu.atomic_rmw
; WATCH: IR Dump After aggregate-atomics
; WATCH: gpu.reduce
; WATCH: IR Dump After convert-to-llvm
; WATCH: Execution time report
; WATCH: ms{{ +}}aggregate-atomics
; WATCH: command-line.ll:[[@LINE+6]]:3: remark: raise-atomic fired on `llvm.atomicrmw`

@cell = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @k() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(3) @cell, i32 %id monotonic
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
