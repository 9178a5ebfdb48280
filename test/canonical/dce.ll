; RUN: wavefold-opt %s --passes dce -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -passes=verify --disable-output %t.ll
; RUN: wavefold-opt %s --passes canonicalize | FileCheck %s --check-prefix=DEBUG

declare i32 @unknown()

; CHECK-LABEL: @effects(
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: call i32 @unknown
; CHECK-NEXT: ret void
define void @effects(ptr %p, i32 %x) {
  %slot = alloca i32
  %a = load i32, ptr %p
  %q = udiv i32 %a, %x
  %m = call i32 @llvm.smax.i32(i32 %q, i32 %x)
  %b = load volatile i32, ptr %p
  %c = load atomic i32, ptr %p acquire, align 4
  %d = atomicrmw add ptr %p, i32 1 monotonic
  %e = call i32 @unknown()
  ret void
}

; CHECK-LABEL: @cycles(
; CHECK: loop:
; CHECK-NEXT: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT: %next = add
; CHECK-NEXT: %more = icmp
; CHECK-NOT: island
define void @cycles(i32 %n) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %grown, %loop ], [ %self, %island ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ 1, %island ]
  %grown = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
island:
  %self = add i32 %self, 0
  br i1 true, label %island, label %loop
done:
  ret void
}

; CHECK-LABEL: @debugged(
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: #dbg_value(i32 7,
; DEBUG-LABEL: @debugged(
; DEBUG-NEXT: #dbg_value(i32 poison,
; DEBUG-NEXT: #dbg_value(i32 7,
; DEBUG: %b = add i32 %x, 3
define i32 @debugged(i32 %x) !dbg !3 {
  %dead = mul i32 %x, %x
    #dbg_value(i32 %dead, !4, !DIExpression(), !5)
    #dbg_value(i32 7, !4, !DIExpression(), !5)
  %a = add i32 %x, 1
    #dbg_value(i32 %a, !4, !DIExpression(), !5)
  %b = add i32 %a, 2
  ret i32 %b
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "debugged", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
