; Stores of 7 and 12 bytes to LDS and private memory, with nothing known about the bytes after them.
; Right outcome: exactly 7 and exactly 12 bytes are written; the neighbours keep their values.
; RUN: wavefold-opt %s --passes legalize-memory | FileCheck %s --implicit-check-not='  store'
; CHECK: {{  store}} i32 %{{.+}}, ptr addrspace(3) %a, align 8
; CHECK: getelementptr inbounds i8, ptr addrspace(3) %a, i32 4
; CHECK-NEXT: {{  store}} i16
; CHECK: getelementptr inbounds i8, ptr addrspace(3) %a, i32 6
; CHECK-NEXT: {{  store}} i8
; CHECK: {{  store}} i32 %{{.+}}, ptr addrspace(5) %b, align 16
; CHECK: getelementptr inbounds i8, ptr addrspace(5) %b, i32 4
; CHECK-NEXT: {{  store}} i32
; CHECK: getelementptr inbounds i8, ptr addrspace(5) %b, i32 8
; CHECK-NEXT: {{  store}} i32
target triple = "amdgcn-amd-amdhsa"

define void @run(ptr addrspace(3) %a, ptr addrspace(5) %b, i56 %x, <3 x i32> %y) "target-cpu"="gfx900" {
  store i56 %x, ptr addrspace(3) %a, align 8
  store <3 x i32> %y, ptr addrspace(5) %b, align 16
  ret void
}
