; What LLVM refuses, and a lowering could otherwise hide.
; RUN: wavefold-opt %s --split-input-file --verify-diagnostics --passes default --disable-output

@g = appending addrspace(3) global i32 poison ; expected-error {{only an array}}
; -----
@g = internal hidden addrspace(3) global i32 poison ; expected-error {{cannot be `hidden`}}
; -----
@g = addrspace(3) global i32 poison, !absolute_symbol !{i32 5} ; expected-error {{pairs of integers}}
; -----
@a = alias i32, ptr @b ; expected-error {{leads back to itself}}
@b = alias i32, ptr @a
; -----
@g = external global i32
@a = alias i32, ptr @g ; expected-error {{must lead to a definition}}
; -----
define i32 @llvm.amdgcn.workitem.id.x() { ret i32 0 } ; expected-error {{cannot have a body}}
; -----
define amdgpu_kernel i32 @k() { ret i32 0 } ; expected-error {{cannot return a value}}
; -----
define amdgpu_kernel void @k(...) { ret void } ; expected-error {{cannot be variadic}}
; -----
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  %slot = alloca i32, addrspace(3) ; expected-error {{must be in `addrspace(5)`}}
  ret void
}
