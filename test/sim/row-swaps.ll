; The permlanes of gfx950 and gfx12.
; RUN: wavefold-run %s --mcpu gfx950 --kernel swap16 | FileCheck %s --check-prefix=SWAP16
; RUN: wavefold-run %s --mcpu gfx950 --kernel swap32 | FileCheck %s --check-prefix=SWAP32
; RUN: wavefold-run %s --mcpu gfx1200 --kernel reverse | FileCheck %s --check-prefix=REVERSE
; RUN: not wavefold-run %s --mcpu gfx942 --kernel swap16 2>&1 | FileCheck %s --check-prefix=LACKS
; LACKS: permlane16.swap, which gfx942 lacks
target triple = "amdgcn-amd-amdhsa"

; The odd rows of the first operand change places with the even rows of the second.
; SWAP16: returned: i32[128]: 0 16 1 17 {{.*}} 15 31 100 116 101 117 {{.*}} 115 131 32 48 {{.*}} 147 163{{$}}
define { i32, i32 } @swap16() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = add i32 %id, 100
  %pair = call { i32, i32 } @llvm.amdgcn.permlane16.swap(i32 %id, i32 %other, i1 false, i1 false)
  ret { i32, i32 } %pair
}

; SWAP32: returned: i32[128]: 0 32 1 33 {{.*}} 31 63 100 132 {{.*}} 131 163{{$}}
define { i32, i32 } @swap32() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = add i32 %id, 100
  %pair = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %id, i32 %other, i1 false, i1 false)
  ret { i32, i32 } %pair
}

; REVERSE: returned: i32[32]: 31 30 29 {{.*}} 17 16 15 14 {{.*}} 1 0{{$}}
define i32 @reverse() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %column = xor i32 %id, 15
  %moved = call i32 @llvm.amdgcn.permlanex16.var(i32 0, i32 %id, i32 %column, i1 false, i1 false)
  ret i32 %moved
}
