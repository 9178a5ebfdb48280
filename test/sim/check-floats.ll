; Only floats that an atomic sum can reach have a tolerance, and they keep it in every stage.
; DEFINE: %{lower} = wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output
; DEFINE: %{differs} = not wavefold-opt - --check --check-against %s 2>&1 | FileCheck %s
; RUN: %{lower} 2>&1 | FileCheck %s --check-prefix=ALL
; ALL: check: 4 of 4 kernels checked
; RUN: %{lower} --kernel retry --arg 'i32[1]' --arg 'f32[64]:3' --arg 'i32[64]'

; RUN: sed 's/%%count, i32 1 /%%count, i32 2 /' %s | %{differs} --check-prefix=COUNT
; COUNT: @fields differs in the input: argument 0, index 1: expected {{[0-9]+}}, found {{[0-9]+$}}
; RUN: sed 's/%%term, 1.0/%%term, 0x3FF0000020000000/' %s | %{differs} --check-prefix=UNRELATED
; UNRELATED: @fields differs in the input: argument 2
; RUN: sed 's/store i32 7/store i32 8/' %s | %{differs} --check-prefix=TAG
; TAG: @prefixes differs in the input: argument 2, index 1
; RUN: sed 's/store float %%old/store float %%term/' %s | %{differs} --check-prefix=OLD
; OLD: @prefixes differs in the input: argument 2, index 0
target triple = "amdgcn-amd-amdhsa"

@totals = addrspace(1) global { i32, float } zeroinitializer
@partial = internal addrspace(3) global float poison

define internal float @term(ptr addrspace(1) %values) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(1) %values, i32 %id
  %value = load float, ptr addrspace(1) %slot
  %tenth = fdiv float %value, 10.0
  ret float %tenth
}

define amdgpu_kernel void @retry(ptr addrspace(1) %sum, ptr addrspace(1) %values, ptr addrspace(1) %out) {
entry:
  %term = call float @term(ptr addrspace(1) %values)
  %first = load atomic i32, ptr addrspace(1) %sum monotonic, align 4
  br label %try
try:
  %seen = phi i32 [ %first, %entry ], [ %found, %try ]
  %before = bitcast i32 %seen to float
  %after = fadd float %before, %term
  %new = bitcast float %after to i32
  %pair = cmpxchg ptr addrspace(1) %sum, i32 %seen, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  br i1 %swapped, label %end, label %try
end:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %found, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @fields(ptr addrspace(1) %sum, ptr addrspace(1) %values, ptr addrspace(1) %copy) {
  %term = call float @term(ptr addrspace(1) %values)
  %a = atomicrmw fadd ptr addrspace(1) %sum, float %term syncscope("agent") monotonic
  %count = getelementptr i8, ptr addrspace(1) %sum, i32 4
  %b = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  %c = atomicrmw fadd ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @totals, i32 4), float %term syncscope("agent") monotonic
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(1) %copy, i32 %id
  %scaled = fmul float %term, 1.0
  store float %scaled, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @prefixes(ptr addrspace(1) %sum, ptr addrspace(1) %values, ptr addrspace(1) %out) {
  %term = call float @term(ptr addrspace(1) %values)
  %old = atomicrmw fadd ptr addrspace(1) %sum, float %term syncscope("agent") monotonic
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr { float, i32 }, ptr addrspace(1) %out, i32 %id
  store float %old, ptr addrspace(1) %slot
  %tag = getelementptr i8, ptr addrspace(1) %slot, i32 4
  store i32 7, ptr addrspace(1) %tag
  ret void
}

define amdgpu_kernel void @through_lds(ptr addrspace(1) %out, ptr addrspace(1) %values) {
  store float 0.0, ptr addrspace(3) @partial
  call void @llvm.amdgcn.s.barrier()
  %term = call float @term(ptr addrspace(1) %values)
  %old = atomicrmw fadd ptr addrspace(3) @partial, float %term syncscope("workgroup") monotonic
  call void @llvm.amdgcn.s.barrier()
  %total = load float, ptr addrspace(3) @partial
  store float %total, ptr addrspace(1) %out
  ret void
}
