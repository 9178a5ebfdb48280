; LLVM 22's back end crashes where it would enter whole-wave mode at two debug values in a row.
; RUN: wavefold-opt %s --passes default --check --kernel run -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc -O3 -verify-machineinstrs %t.ll -o - | FileCheck %s --check-prefix=ISA
; RUN: opt -O3 %t.ll | llc -O3 | FileCheck %s --check-prefixes=ISA,INLINED
; RUN: wavefold-opt %s --passes default --emit asm | FileCheck %s --check-prefix=ISA
; RUN: sed s/FullDebug/LineTablesOnly/ %s | grep -v '#dbg_' | wavefold-opt --passes default \
; RUN:   | FileCheck %s --check-prefix=LINES --implicit-check-not=sched.barrier

; CHECK-LABEL:   @run(
; CHECK-COUNT-2:   #dbg_value(i32 %id
; CHECK:           sched.barrier
; CHECK:           strict.wwm
; CHECK-NEXT:      sched.barrier
; ISA-LABEL:     run:
; ISA:             DEBUG_VALUE: run:id
; ISA:             .loc 1 2
; ISA:             v_add_u32_dpp
; LINES:           strict.wwm
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %total) "target-cpu"="gfx90a" !dbg !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !7
    #dbg_value(i32 %id, !8, !DIExpression(), !7)
    #dbg_value(i32 %id, !5, !DIExpression(), !7)
  %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope("agent") monotonic, !dbg !7
  ret void, !dbg !7
}

; The identity would be hoisted to the records before the loop, and inlining brings in more.
; INLINED-LABEL: in_loop:
; INLINED:         _dpp
define amdgpu_kernel void @in_loop(ptr addrspace(1) %cell, ptr addrspace(1) %out, i32 %count) "target-cpu"="gfx90a" !dbg !10 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
    #dbg_value(i32 %id, !12, !DIExpression(), !11)
    #dbg_value(i32 %id, !13, !DIExpression(), !11)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %id, %entry ], [ %mixed, %loop ]
  %old = call i32 @raise(ptr addrspace(1) %cell, i32 %value), !dbg !11
  %mixed = xor i32 %old, %id
    #dbg_value(i32 %mixed, !12, !DIExpression(), !11)
    #dbg_value(i32 %mixed, !13, !DIExpression(), !11)
  %next = add i32 %i, 1
  %done = icmp uge i32 %next, %count
  br i1 %done, label %end, label %loop
end:
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %mixed, ptr addrspace(1) %own
  ret void
}

define internal i32 @raise(ptr addrspace(1) inreg %cell, i32 %value) "target-cpu"="gfx90a" {
  %old = atomicrmw max ptr addrspace(1) %cell, i32 %value syncscope("agent") monotonic
  ret i32 %old
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "add.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "run", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "value", scope: !3, file: !1, line: 1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocalVariable(name: "id", scope: !3, file: !1, line: 1, type: !6)
!10 = distinct !DISubprogram(name: "in_loop", file: !1, line: 4, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!11 = !DILocation(line: 5, scope: !10)
!12 = !DILocalVariable(name: "a", scope: !10, file: !1, line: 5, type: !6)
!13 = !DILocalVariable(name: "b", scope: !10, file: !1, line: 5, type: !6)
