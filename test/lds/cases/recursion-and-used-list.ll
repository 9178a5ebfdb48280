; Two functions call each other and one uses 16 bytes; a 4 KiB variable is only listed in llvm.used.
; Right outcome: @run needs 16 bytes and out[0] = 3.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; RUN: not grep -e @kept -e @llvm.used %t.ll
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 16 bytes
; RESULT{LITERAL}: "args":[[3]

target triple = "amdgcn-amd-amdhsa"

@trail = internal addrspace(3) global [4 x i32] poison, align 16
@kept = internal addrspace(3) global [1024 x i32] poison, align 16
@llvm.used = appending addrspace(1) global [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @kept to ptr), ptr addrspacecast (ptr addrspace(3) @trail to ptr)], section "llvm.metadata"

define internal i32 @ping(i32 %n) noinline {
  %done = icmp eq i32 %n, 3
  br i1 %done, label %stop, label %more
more:
  %v = call i32 @pong(i32 %n)
  ret i32 %v
stop:
  %r = load i32, ptr addrspace(3) @trail
  ret i32 %r
}

define internal i32 @pong(i32 %n) noinline {
  %m = add i32 %n, 1
  store i32 %m, ptr addrspace(3) @trail
  %v = call i32 @ping(i32 %m)
  ret i32 %v
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %v = call i32 @ping(i32 0)
  store i32 %v, ptr addrspace(1) %out
  ret void
}
