; RUN: wavefold-opt %s --split-input-file --verify-diagnostics --passes default | FileCheck %s
; RUN: not wavefold-opt %s --split-input-file --passes default 2>&1 >/dev/null | FileCheck %s --check-prefix=SHOWN --strict-whitespace
; RUN: sed 's/{does not dominate}/{is too long}/' %s | not wavefold-opt --split-input-file --verify-diagnostics --passes default 2>&1 \
; RUN:   | FileCheck %s --check-prefix=WRONG

; CHECK: define void @fine()
define void @fine() {
  ret void
}

; -----

define i32 @late() {
  ; SHOWN:      diagnostics.ll:[[@LINE+6]]:3: error: the definition of %b does not dominate this use
  ; SHOWN-NEXT: {{^}}  %a = add i32 %b, 1
  ; SHOWN-NEXT: {{^}}  ^
  ; WRONG: <stdin>:[[@LINE+3]]:3: error: unexpected error: the definition of %b
  ; WRONG: <stdin>:[[@LINE+1]]:1: error: expected error "is too long" was not produced
  ; expected-error @below {{does not dominate}}
  %a = add i32 %b, 1
  %b = add i32 1, 1
  ret i32 %a
}

// -----

; expected-error @+1 {{gfx9999}}
define void @unknown_chip() "target-cpu"="gfx9999" {
  ret void
}
