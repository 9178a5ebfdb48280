; The reader checks calls against the table of intrinsics, so no pass meets an ill-formed one.
; RUN: wavefold-opt %s --split-input-file --verify-diagnostics --mcpu gfx90a --passes default -o /dev/null

declare i32 @llvm.umax.i32(i32)

define void @too_few(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ 0, %entry ], [ %found, %loop ]
  ; expected-error @+1 {{`call` of `llvm.umax` must be (the result's type, the result's type) -> int; this one is (i32) -> (i32)}}
  %new = call i32 @llvm.umax.i32(i32 %seen)
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; -----

define i32 @not_constant(i32 %x, i32 %pattern) {
  ; expected-error @+1 {{must be (i32, constant i32) -> i32}}
  %y = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 %pattern)
  ret i32 %y
}

; -----

define <2 x i32> @other_length(<4 x float> %x) {
  ; expected-error @+1 {{`llvm.fptosi.sat`}}
  %y = call <2 x i32> @llvm.fptosi.sat.v2i32.v4f32(<4 x float> %x)
  ret <2 x i32> %y
}

; -----

; The forms of LLVM 21 are known too.
define <2 x i32> @older(ptr %p, <2 x i1> %mask) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(i64 4, ptr addrspace(5) %slot)
  %y = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 4, <2 x i1> %mask, <2 x i32> poison)
  ret <2 x i32> %y
}
