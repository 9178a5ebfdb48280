; Invalid instructions are refused at their line.
; RUN: wavefold-opt %s --split-input-file --verify-diagnostics

define void @f(float %x) {
  ; expected-error @+1 {{takes two integers of one type}}
  %y = add float %x, %x
  ret void
}

; -----

define void @f(i32 %x) {
  ; expected-error @+1 {{cannot convert between these types}}
  %y = zext i32 %x to i16
  ret void
}

; -----

define void @f(i32 %x) {
  ; expected-error @+1 {{must keep the width}}
  %y = bitcast i32 %x to double
  ret void
}

; -----

define void @f(ptr %p) {
  ; expected-error @+1 {{does not work on this type}}
  %y = atomicrmw fadd ptr %p, i32 1 monotonic
  ret void
}

; -----

define void @f(ptr %p) {
  ; expected-error @+1 {{cannot be `release`}}
  %y = load atomic i32, ptr %p release, align 4
  ret void
}

; -----

define void @f(ptr %p, i32 %i) {
  ; expected-error @+1 {{expected a constant of type `i32`}}
  %y = getelementptr { i8, i8 }, ptr %p, i32 0, i32 %i
  ret void
}

; -----

define void @f(i32 %x) {
  ; expected-error @+1 {{the case `1` is repeated}}
  switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]
a:
  ret void
}

; -----

define i32 @f() {
  ; expected-error @+1 {{expected the type `i32`}}
  ret i64 0
}

; -----

define i32 @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = add i32 1, 2
  br label %b
b:
  ; expected-error @+1 {{the definition of %x does not dominate this use}}
  ret i32 %x
}

; -----

; Code that nothing reaches may use any value.
define i32 @f() {
  ret i32 0
dead:
  %x = add i32 %x, 1
  ret i32 %x
}
