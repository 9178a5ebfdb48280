target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global i32 poison, align 4, !dbg !8

define i32 @f(i32 %x) !dbg !3 {
entry:
    #dbg_value(i32 %y, !5, !DIExpression(), !7)
    #dbg_value(!DIArgList(i32 %x, i32 3), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
    #dbg_declare(ptr addrspace(3) @lds, !11, !DIExpression(), !7)
  %y = add i32 %x, 1, !dbg !7
  br label %exit, !dbg !DILocation(line: 3, scope: !3)

exit:
  %z = phi i32 [ %y, %entry ], !dbg !7
    #dbg_label(!10, !7)
    #dbg_value(!{}, !5, !DIExpression(), !7)
  ret i32 %z, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug, globals: !{!8})
!1 = !DIFile(filename: "a b.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "y", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, column: 5, scope: !3)
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression())
!9 = distinct !DIGlobalVariable(name: "lds", scope: !0, file: !1, type: !6, isLocal: true, isDefinition: true)
!10 = !DILabel(scope: !3, name: "exit", file: !1, line: 4)
!11 = !DILocalVariable(name: "cell", scope: !3, file: !1, line: 2, type: !6)
