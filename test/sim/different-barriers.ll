; With debug information, a fault gives the user's lines.
; DEFINE: %{run} = wavefold-run %s --mcpu gfx90a --group-size 128 --kernel
; RUN: not %{run} apart --arg u32:64 2>&1 | FileCheck %s --check-prefix=APART
; RUN: not %{run} called --arg u32:64 2>&1 | FileCheck %s --check-prefix=CALLED
; RUN: %{run} apart --arg u32:64 --allow-races 2>&1 | grep 'warning: waves meet'
; RUN: %{run} apart --arg u32:128 --profile 2>&1 | FileCheck %s --check-prefix=TOGETHER --implicit-check-not=warning
; RUN: %{run} called --arg u32:0 2>&1 | not grep warning
; APART: error: waves meet at different barriers: {{.*}} wave 1, lane 0, at apart.hip:9
; APART: note: another wave waits here, {{.*}} wave 0, lane 0, at apart.hip:5
; CALLED: note: another wave came by another call
; TOGETHER: barriers: 2
; TOGETHER: apart.hip:5: instructions 2, barriers 2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @apart(i32 %bound) !dbg !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, %bound
  br i1 %low, label %one, label %other
one:
  call void @llvm.amdgcn.s.barrier(), !dbg !4
  ret void
other:
  call void @llvm.amdgcn.s.barrier(), !dbg !5
  ret void
}

define internal void @meet() convergent {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

define amdgpu_kernel void @called(i32 %bound) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, %bound
  br i1 %low, label %one, label %other
one:
  call void @meet()
  ret void
other:
  call void @meet()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "apart.hip", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "apart", scope: !1, file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 5, column: 3, scope: !3)
!5 = !DILocation(line: 9, column: 3, scope: !3)
