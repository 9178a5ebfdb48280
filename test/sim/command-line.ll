; RUN: wavefold-run %s --kernel copy --group-size 3 --arg 'f16[]:0.1,-inf,nan' --arg 'f32[3]' --arg i1:1 | FileCheck %s --check-prefix=TEXT
; RUN: wavefold-run %s --kernel copy --group-size 3 --arg 'f16[]:0.5,-inf,nan' --arg 'f32[4]:7' --arg i1:1 --json | FileCheck %s --check-prefix=JSON
; RUN: wavefold-opt %s --passes raise --emit pliron | wavefold-run - --kernel copy --group-size 3 --arg 'f16[]:0.1,-inf,nan' --arg 'f32[3]' --arg i1:1 | FileCheck %s --check-prefix=TEXT

; A NumPy file of big-endian halves, and the same cut short.
; RUN: printf '\223NUMPY\1\0\71\0{"descr": ">f2", "fortran_order": False, "shape": (3,)} \n\56\146\374\0\176\0' > %t.npy
; RUN: wavefold-run %s --kernel copy --group-size 3 --arg @%t.npy --arg 'f32[3]' --arg i1:1 | FileCheck %s --check-prefix=TEXT
; RUN: head -c -2 %t.npy > %t.short.npy
; RUN: not wavefold-run %s --kernel copy --arg @%t.short.npy 2>&1 | FileCheck %s --check-prefix=SHORT

; RUN: not wavefold-run %s --kernel cpoy 2>&1 | FileCheck %s --check-prefix=NAME
; RUN: not wavefold-run %s --kernel copy --arg i32:1 2>&1 | FileCheck %s --check-prefix=COUNT
; RUN: not wavefold-run %s --kernel copy --arg 'f16[64]' --arg 'f32[64]' --arg f32:1 2>&1 | FileCheck %s --check-prefix=TYPE
; RUN: not wavefold-run %s --kernel copy --group-size 16,16 2>&1 | FileCheck %s --check-prefix=SIZE

; A wrong command line exits with 2.
; RUN: (wavefold-run %s --kernel copy --groups 0 || echo "exit $?") | grep "exit 2"
; RUN: (wavefold-run %s --kernel copy --arg 'i32[' || echo "exit $?") | grep "exit 2"
; RUN: (wavefold-run %s --kernel copy --mcpu gfx90a --wave-size 32 || echo "exit $?") | grep "exit 2"
; RUN: (wavefold-run %s || echo "exit $?") | grep "exit 2"

; TEXT:      argument 0: f16[3]: 0.099975586 -inf nan
; TEXT-NEXT: argument 1: f32[3]: -0.099975586 inf nan
; TEXT-NEXT: @calls: i32[1]: 3
; TEXT-NEXT: instructions: 10
; TEXT-NEXT: atomic_lane_ops: 3
; TEXT-NEXT: cas_failures: 0
; JSON{LITERAL}: {"args":[[0.5,"-inf","nan"],[-0.5,"inf","nan",7.0],null],"counters":{"atomic_lane_ops":3,"barriers":0,"cas_failures":0,"global_atomic_lane_ops":3,"instructions":10,"lds_accesses":0,"lds_bank_conflicts":0,"lds_permutes":0},"variables":{"calls":[3]}}
; SHORT: the file ends after 4 of 6 bytes of data
; NAME: cannot launch @cpoy: the module has no body of that name; its kernels are @copy
; COUNT: it has 3 parameters (ptr addrspace(1), ptr addrspace(1), i1), but 1 arguments are given
; TYPE: argument 2 does not fit the type i1: give a scalar such as i1:1
; SIZE: a workgroup has 256 work-items, but can have at most 128
target triple = "amdgcn-amd-amdhsa"

@calls = addrspace(1) global i32 0

define amdgpu_kernel void @copy(ptr addrspace(1) %from, ptr addrspace(1) %to, i1 %negate) "amdgpu-flat-work-group-size"="1,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr half, ptr addrspace(1) %from, i32 %id
  %target = getelementptr float, ptr addrspace(1) %to, i32 %id
  %half = load half, ptr addrspace(1) %source
  %wide = fpext half %half to float
  %negated = fneg float %wide
  %result = select i1 %negate, float %negated, float %wide
  store float %result, ptr addrspace(1) %target
  %old = atomicrmw add ptr addrspace(1) @calls, i32 1 monotonic
  ret void
}
