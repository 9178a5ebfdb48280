; LLVM 23's own words stay in LLVM IR, and go before llc-22 sees them. Triton names the chip in the triple.
; RUN: wavefold-opt %s --passes default | FileCheck %s
; RUN: wavefold-opt %s --passes default --emit asm 2> %t.err | FileCheck %s --check-prefix=ASM
; RUN: test ! -s %t.err
; RUN: wavefold-opt %s --emit asm | FileCheck %s --check-prefix=ASM
; RUN: wavefold-opt %s --passes default --emit spirv -o %t.spv 2> /dev/null
; CHECK: target triple = "amdgpu9.42-amd-amdhsa"
; CHECK: uitofp contract nneg
; CHECK: attributes #1 = { "uniform-work-group-size"="true" }
; ASM: .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
; ASM: .loc
; ASM: "counter"
; ASM: .uniform_work_group_size: 1
target triple = "amdgpu9.42-amd-amdhsa"

@counter = internal addrspace(1) global i32 0, !dbg !7

define internal float @flatten(i32 %x, ptr dead_on_return(4) %unused) #0 prefalign(16) {
  %signed = sitofp fast i32 %x to float
  %unsigned = uitofp contract nneg i32 %x to float
  %sum = fadd float %signed, %unsigned
  ret float %sum
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) nooutline #1 !dbg !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) @counter, i32 %id syncscope("agent") monotonic, !dbg !9
  %result = call float @flatten(i32 %old, ptr null), !dbg !9
  store float %result, ptr addrspace(1) %out
  ret void
}

attributes #0 = { flatten noipa }
attributes #1 = { "uniform-work-group-size" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !1, emissionKind: FullDebug, dialect: DW_LLVM_LANG_DIALECT_simt)
!1 = !DIFile(filename: "k.hip", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "run", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !5)
!4 = !DISubroutineType(types: !{null})
!5 = !{!7, !10}
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "counter", scope: !3, file: !1, line: 2, type: !6, isLocal: true, isDefinition: true)
!9 = !DILocation(line: 3, scope: !3)
!10 = !DIDerivedType(tag: DW_TAG_typedef, name: "local", scope: !3, baseType: !6)
