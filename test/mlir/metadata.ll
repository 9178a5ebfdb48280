; Memory hints, alias scopes, TBAA and loop properties survive, with no note.
; RUN: wavefold-opt --emit mlir %s 2> %t.notes | %{to-llvm} | FileCheck %s
; RUN: count 0 < %t.notes
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @accesses(
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata ![[A:[0-9]+]])
; CHECK-NEXT: load {{.*}}, !tbaa ![[TAG:[0-9]+]], !invariant.load !{{[0-9]+}}, !alias.scope ![[A]], !noalias ![[B:[0-9]+]]
; CHECK-NEXT: store {{.*}}, !alias.scope ![[B]], !nontemporal
; CHECK-NEXT: @llvm.memset.p1.i64(ptr addrspace(1) align 4 %1, i8 0, i64 8, i1 true), !noalias ![[A]]
; CHECK-NEXT: atomicrmw fadd {{.*}}, !amdgpu.ignore.denormal.mode !{{[0-9]+}}, !amdgpu.no.fine.grained.memory !{{[0-9]+}}, !amdgpu.no.remote.memory
; CHECK-NEXT: fence {{.*}}, !mmra ![[MMRA:[0-9]+]]
; CHECK: br i1 {{.*}}, !prof ![[WEIGHTS:[0-9]+]], !llvm.loop ![[LOOP:[0-9]+]]
define void @accesses(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %again) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load float, ptr addrspace(1) %p, !alias.scope !3, !noalias !4, !tbaa !9, !invariant.load !0
  store float %v, ptr addrspace(1) %q, !alias.scope !4, !nontemporal !{i32 1}
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %q, i8 0, i64 8, i1 true), !noalias !3
  %old = atomicrmw fadd ptr addrspace(1) %q, float %v monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0, !amdgpu.ignore.denormal.mode !0
  fence release, !mmra !{!"amdgpu-synchronize-as", !"local"}
  br label %loop
loop:
  store i32 0, ptr addrspace(1) %q, !llvm.access.group !11
  br i1 %again, label %loop, label %end, !prof !{!"branch_weights", i32 9, i32 1}, !llvm.loop !10
end:
  ret void
}

; CHECK-DAG: ![[A]] = !{![[FIRST:[0-9]+]]}
; CHECK-DAG: ![[FIRST]] = distinct !{![[FIRST]], ![[DOMAIN:[0-9]+]], !"first"}
; CHECK-DAG: ![[B]] = !{![[SECOND:[0-9]+]]}
; CHECK-DAG: ![[SECOND]] = distinct !{![[SECOND]], ![[DOMAIN]]}
; CHECK-DAG: ![[TAG]] = !{![[STRUCT:[0-9]+]], ![[FLOAT:[0-9]+]], i64 4}
; CHECK-DAG: ![[STRUCT]] = !{!"pair", ![[FLOAT]], i64 0, ![[FLOAT]], i64 4}
; CHECK-DAG: ![[MMRA]] = !{!"amdgpu-synchronize-as", !"local"}
; CHECK-DAG: ![[WEIGHTS]] = !{!"branch_weights", i32 9, i32 1}
; CHECK-DAG: !{!"llvm.loop.unroll.count", i32 4}
; CHECK-DAG: !{!"llvm.loop.vectorize.enable", i1 false}
; CHECK-DAG: !{!"llvm.loop.mustprogress"}
; CHECK-DAG: !{!"llvm.loop.parallel_accesses", !{{[0-9]+}}}
!0 = !{}
!1 = distinct !{!1, !"domain"}
!2 = distinct !{!2, !1, !"first"}
!3 = !{!2}
!4 = !{!5}
!5 = distinct !{!5, !1}
!6 = !{!"root"}
!7 = !{!"float", !6, i64 0}
!8 = !{!"pair", !7, i64 0, !7, i64 4}
!9 = !{!8, !7, i64 4}
!10 = distinct !{!10, !{!"llvm.loop.unroll.count", i32 4}, !{!"llvm.loop.vectorize.enable", i1 false}, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.parallel_accesses", !11}}
!11 = distinct !{}
