; Lines, scopes and inlining survive. Code without debug information is located in the input.
; RUN: wavefold-opt --emit mlir %s -o %t.mlir 2>&1 | FileCheck %s --check-prefix NOTE
; RUN: FileCheck %s --check-prefix MLIR < %t.mlir
; RUN: cat %t.mlir | %{to-llvm} | FileCheck %s
; NOTE: MLIR cannot hold the variables and types of debug information
target triple = "amdgcn-amd-amdhsa"

; CHECK: define i32 @outer(i32 %0) !dbg ![[OUTER:[0-9]+]]
; CHECK-NEXT: add i32 %0, 1, !dbg ![[INLINED:[0-9]+]]
; CHECK-NEXT: ret i32 %2{{$}}
define i32 @outer(i32 %x) !dbg !3 {
  %y = add i32 %x, 1, !dbg !7
    #dbg_value(i32 %y, !9, !DIExpression(), !8)
  ret i32 %y
}

define i32 @bare(i32 %x) {
; MLIR: llvm.mul {{.*}} loc("{{.*}}locations.ll":[[@LINE+1]]:3)
  %y = mul i32 %x, %x
  ret i32 %y
}

; CHECK-DAG: ![[OUTER]] = distinct !DISubprogram(name: "outer", {{.*}}line: 10
; CHECK-DAG: ![[INLINED]] = !DILocation(line: 3, column: 7, scope: ![[INNER:[0-9]+]], inlinedAt: ![[CALL:[0-9]+]])
; CHECK-DAG: ![[INNER]] = distinct !DISubprogram(name: "inner", {{.*}}file: ![[HEADER:[0-9]+]], line: 2
; CHECK-DAG: ![[HEADER]] = !DIFile(filename: "inner.h", directory: "/src")
; CHECK-DAG: ![[CALL]] = !DILocation(line: 12, column: 5, scope: ![[BLOCK:[0-9]+]])
; CHECK-DAG: ![[BLOCK]] = distinct !DILexicalBlock(scope: ![[OUTER]], {{.*}}line: 11
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!10}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "outer.cl", directory: "/src")
!2 = !DIFile(filename: "inner.h", directory: "/src")
!3 = distinct !DISubprogram(name: "outer", file: !1, line: 10, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "inner", file: !2, line: 2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DILexicalBlock(scope: !3, file: !1, line: 11, column: 3)
!7 = !DILocation(line: 3, column: 7, scope: !5, inlinedAt: !8)
!8 = !DILocation(line: 12, column: 5, scope: !6)
!9 = !DILocalVariable(name: "y", scope: !6, file: !1, line: 12)
!10 = !{i32 2, !"Debug Info Version", i32 3}
