; A value that one branch passes many times is replaced on every edge.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --check 2>&1 | FileCheck %s
; CHECK-DAG: 1 of 1 kernels checked
; CHECK-DAG: store i32 %id, ptr addrspace(1)
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  %next = getelementptr i32, ptr %flat, i32 100
  switch i32 %id, label %other [
    i32 0, label %join i32 1, label %join i32 2, label %join i32 3, label %join i32 4, label %join
    i32 5, label %join i32 6, label %join i32 7, label %join i32 8, label %join i32 9, label %join
    i32 10, label %join i32 11, label %join i32 12, label %join i32 13, label %join i32 14, label %join
    i32 15, label %join i32 16, label %join i32 17, label %join i32 18, label %join i32 19, label %join
    i32 20, label %join i32 21, label %join i32 22, label %join i32 23, label %join i32 24, label %join
    i32 25, label %join i32 26, label %join i32 27, label %join i32 28, label %join i32 29, label %join
    i32 30, label %join i32 31, label %join i32 32, label %join i32 33, label %join i32 34, label %join
    i32 35, label %join i32 36, label %join i32 37, label %join i32 38, label %join i32 39, label %join
    i32 40, label %join i32 41, label %join i32 42, label %join i32 43, label %join i32 44, label %join
    i32 45, label %join i32 46, label %join i32 47, label %join i32 48, label %join i32 49, label %join
    i32 50, label %join i32 51, label %join i32 52, label %join i32 53, label %join i32 54, label %join
    i32 55, label %join i32 56, label %join i32 57, label %join i32 58, label %join i32 59, label %join
    i32 60, label %join i32 61, label %join i32 62, label %join i32 63, label %join i32 64, label %join
    i32 65, label %join i32 66, label %join i32 67, label %join i32 68, label %join i32 69, label %join
  ]
other:
  br label %join
join:
  %base = phi ptr [ %next, %other ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ],
    [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ], [ %flat, %entry ]
  %cell = getelementptr i32, ptr %base, i32 %id
  store i32 %id, ptr %cell
  ret void
}
