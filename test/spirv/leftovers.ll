; What hides a value from llc goes, a built-in variable keeps OpenCL's type, and a loop with two
; entries is reported.
; RUN: wavefold-opt %s --emit spirv --verify-diagnostics -o %t && spirv-val %t && spirv-dis %t | FileCheck %s
target triple = "spirv64-unknown-unknown"

; CHECK: [[WIDE:%.*]] = OpLoad %ulong %gl_LocalInvocationIndex
; CHECK-NEXT: [[ID:%.*]] = OpUConvert %uint [[WIDE]]
; CHECK-NEXT: OpReturnValue [[ID]]
define i32 @index() {
  %id = call i32 @llvm.spv.flattened.thread.id.in.group()
  %hidden = call i32 asm "", "=v,0"(i32 %id)
  ret i32 %hidden
}

define void @tangle(i1 %c) {
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  ; expected-remark @+1 {{this loop has several entries}}
  br label %left
}
