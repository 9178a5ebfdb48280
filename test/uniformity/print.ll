; The listing has opt's layout, and opt's spelling asks for it.
; RUN: wavefold-opt %s -passes='print<uniformity>' -o /dev/null 2>&1 | FileCheck %s --match-full-lines

target triple = "amdgcn-amd-amdhsa"

; CHECK:      UniformityInfo for function 'count':
; CHECK-NEXT: DIVERGENT ARGUMENTS:
; CHECK-NEXT:   DIVERGENT: i32 %limit
; CHECK-NEXT: CYCLES WITH DIVERGENT EXIT:
; CHECK-NEXT:   depth=1: entries(loop)
; CHECK:      BLOCK 1
; CHECK-NEXT: DEFINITIONS
; CHECK-NEXT: TERMINATORS
; CHECK-NEXT:                br label %loop
; CHECK-NEXT: END BLOCK
; CHECK:      BLOCK loop
; CHECK-NEXT: DEFINITIONS
; CHECK-NEXT:                %i = phi i32 [ 0, %1 ], [ %2, %loop ]
; CHECK-NEXT:                %2 = add i32 %i, %0
; CHECK-NEXT:   DIVERGENT:   %"go on" = icmp ult i32 %2, %limit
; CHECK-NEXT: TERMINATORS
; CHECK-NEXT:   DIVERGENT:   br i1 %"go on", label %loop, label %exit
; CHECK-NEXT: END BLOCK
; CHECK:      BLOCK exit
; CHECK-NEXT: DEFINITIONS
; CHECK-NEXT:   DIVERGENT:   %bits = call i32 @llvm.ctpop.i32(i32 %i)
; CHECK-NEXT: TERMINATORS
; CHECK-NEXT:   DIVERGENT:   ret i32 %bits
define i32 @count(i32 inreg %0, i32 %limit) {
  br label %loop
loop:
  %i = phi i32 [ 0, %1 ], [ %2, %loop ]
  %2 = add i32 %i, %0
  %"go on" = icmp ult i32 %2, %limit
  br i1 %"go on", label %loop, label %exit
exit:
  %bits = call i32 @llvm.ctpop.i32(i32 %i)
  ret i32 %bits
}

; CHECK:      UniformityInfo for function 'scalar':
; CHECK-NEXT: ALL VALUES UNIFORM
define amdgpu_kernel void @scalar(ptr addrspace(1) %out, i32 %n) {
  store i32 %n, ptr addrspace(1) %out
  ret void
}
