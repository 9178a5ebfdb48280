; OpenCL's built-ins read no id behind a kernel's back. An exact sum is hidden all the same, since
; the shape of the workgroup is a guess. The report names the line that calls an inlined wrapper.
; RUN: wavefold-opt %s --passes aggregate-atomics --report text --disable-output 2>&1 | FileCheck %s
; CHECK: kernel.cl:7:3: missed: {{.*}} behind a test of each id that the kernel reads
; RUN: wavefold-opt %s --passes aggregate-atomics --float-atomics exact | FileCheck %s --check-prefix=EXACT
; EXACT: asm "", "=v,0"(i32 0) memory(none)
target triple = "amdgcn-amd-amdhsa"

declare void @_Z7barrierj(i32)

define amdgpu_kernel void @k(ptr addrspace(1) %p) !dbg !3 {
  call void @_Z7barrierj(i32 1), !dbg !5
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %id, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic, !dbg !6
  br label %done
done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !DIFile(filename: "kernel.cl", directory: "")
!2 = !DIFile(filename: "wrappers.h", directory: "")
!3 = distinct !DISubprogram(name: "k", file: !1)
!4 = distinct !DISubprogram(name: "add", file: !2)
!5 = !DILocation(line: 7, column: 3, scope: !3)
!6 = !DILocation(line: 2, column: 10, scope: !4, inlinedAt: !5)
