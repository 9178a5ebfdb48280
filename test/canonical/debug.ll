; Debug records change no code, and never name a value that is not the variable's.
; RUN: wavefold-opt %s --passes canonicalize --verify-each -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -passes=verify --disable-output %t.ll
; Up to LLVM 18 they are calls.
; RUN: sed -E 's/^ +#dbg_value.(.*), (![0-9]), (!DIExpression.*), (![0-9]).$/call void @llvm.dbg.value(metadata \1, metadata \2, metadata \3), !dbg \4/' %s \
; RUN:   | wavefold-opt --passes canonicalize --verify-each | FileCheck %s --check-prefix=CALLS

declare i1 @work(i32)

; `v` is %x or %y at the end, and no phi is left to say which.
; CHECK-LABEL: @skipped_test(
; CHECK-NOT: phi i1
; CHECK: then:
; CHECK-NEXT: %v = phi i32
; CHECK-NEXT: #dbg_value(i32 %v,
; CHECK: done:
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: #dbg_value(i1 poison,
define void @skipped_test(i1 %c, i32 %x, i32 %y) !dbg !3 {
entry:
  br i1 %c, label %known, label %unknown
known:
  call i1 @work(i32 0)
  br label %test
unknown:
  %asked = call i1 @work(i32 1)
  br label %test
test:
  %flag = phi i1 [ true, %known ], [ %asked, %unknown ]
  %v = phi i32 [ %x, %known ], [ %y, %unknown ]
  %clear = xor i1 %flag, true
  br i1 %clear, label %done, label %then
then:
    #dbg_value(i32 %v, !4, !DIExpression(), !5)
  call i1 @work(i32 %v)
  br label %done
done:
    #dbg_value(i32 %v, !4, !DIExpression(), !5)
    #dbg_value(i1 %clear, !4, !DIExpression(), !5)
  ret void
}

; CHECK-LABEL: @empty_block(
; CHECK-NOT: inner:
; CHECK: ret i32
; CALLS-COUNT-2: @llvm.dbg.value(metadata {{i32|i1}} poison,
; CALLS-NOT: inner:
define i32 @empty_block(i1 %c, i1 %d) !dbg !6 {
entry:
  br i1 %c, label %first, label %done
first:
  call i1 @work(i32 0)
  br i1 %d, label %second, label %inner
second:
  call i1 @work(i32 1)
  br label %inner
inner:
  %v = phi i32 [ 1, %first ], [ 2, %second ]
    #dbg_value(i32 %v, !7, !DIExpression(), !8)
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %v, %inner ]
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "skipped_test", file: !1, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = distinct !DISubprogram(name: "empty_block", file: !1, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "v", scope: !6)
!8 = !DILocation(line: 2, scope: !6)
!9 = !DISubroutineType(types: !{})
