; Moves between lanes. Each lane sends its number plus 100.
; DEFINE: %{run} = wavefold-run %s --group-size 64 --wave-size 64 --kernel
; RUN: %{run} dpp_masks --mcpu gfx90a | FileCheck %s --check-prefix=MASKS
; RUN: %{run} dpp_bound --mcpu gfx90a | FileCheck %s --check-prefix=BOUND
; RUN: %{run} other_row --mcpu gfx1030 | FileCheck %s --check-prefix=ROW
; RUN: %{run} other_half --mcpu gfx1100 | FileCheck %s --check-prefix=HALF
; RUN: not %{run} other_half --mcpu gfx1030 2>&1 | FileCheck %s --check-prefix=LACKS
; RUN: %{run} gather --mcpu gfx90a | FileCheck %s --check-prefix=WHOLE
; RUN: %{run} gather --mcpu gfx1100 | FileCheck %s --check-prefix=HALVES
; RUN: %{run} scatter --mcpu gfx90a | FileCheck %s --check-prefix=SCATTER
; RUN: %{run} swizzle --mcpu gfx90a | FileCheck %s --check-prefix=SWIZZLE
; RUN: %{run} eight --mcpu gfx1100 | FileCheck %s --check-prefix=EIGHT
; RUN: not wavefold-run %s --group-size 8 --kernel absent 2>&1 | FileCheck %s --check-prefix=ABSENT
target triple = "amdgcn-amd-amdhsa"

define i32 @sent() {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 100)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}

; row_shr:1 into rows 0 and 2, banks 0 and 2.
; MASKS: : 7 100 101 102 7 7 7 7 107 108 109 110 {{((7 ){21})}}132 133 134 7 7 7 7 139 140 141 142 {{(7 ?){20}$}}
define i32 @dpp_masks() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %value, i32 273, i32 5, i32 5, i1 false)
  ret i32 %moved
}

; row_shl:14 with bound control.
; BOUND: : 114 115 {{((0 ){14})}}130 131 0
define i32 @dpp_bound() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %value, i32 270, i32 15, i32 15, i1 true)
  ret i32 %moved
}

; ROW: : 117 118 {{((116 ){6}(131 ){8})}}101 102 {{((100 ){6}(115 ){8})}}149 150
define i32 @other_row() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.permlanex16.i32(i32 poison, i32 %value, i32 33, i32 -1, i1 false, i1 false)
  ret i32 %moved
}

; HALF: : 132 133 {{.*}} 163 100 101 {{.*}} 131{{$}}
; LACKS: permlane64, which gfx1030 lacks
define i32 @other_half() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.permlane64.i32(i32 %value)
  ret i32 %moved
}

; WHOLE: : {{(135 ?){64}$}}
; HALVES: : {{(103 ){32}(135 ?){32}$}}
define i32 @gather() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 140, i32 %value)
  ret i32 %moved
}

; All lanes send to lane 2, and the highest wins.
; SCATTER: : 0 0 163 0
define i32 @scatter() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.ds.permute(i32 8, i32 %value)
  ret i32 %moved
}

; Each lane reads its number xor 16.
; SWIZZLE: : 116 117 {{.*}} 131 100 101 {{.*}} 115 148 149
define i32 @swizzle() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.ds.swizzle(i32 %value, i32 16415)
  ret i32 %moved
}

; The selectors are 7 and 1, then zeros.
; EIGHT: : 107 101 {{((100 ){6})}}115 109 108
define i32 @eight() {
  %value = call i32 @sent()
  %moved = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %value, i32 15)
  ret i32 %moved
}

; ABSENT: poison or an undefined value reaches the results
define i32 @absent() {
  %value = call i32 @sent()
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 8)
  ret i32 %read
}
