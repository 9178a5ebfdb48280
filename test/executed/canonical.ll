; The steps of `canonicalize`, `cse` and `dce` that rewrites/canonical/tests/rules cannot make up inputs for.
; RUN: wavefold-opt %s --mcpu gfx90a --passes canonicalize --check --trace --disable-output 2>&1 | FileCheck %s
; CHECK-DAG: check: @members agrees
; CHECK-DAG: check: @extremes agrees
; CHECK-DAG: check: @lanes agrees
; CHECK-DAG: check: @control agrees
; CHECK-DAG: check: @flags agrees
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: remark: extract-inserted-value fired
; CHECK-DAG: remark: extract-inserted-element fired
; CHECK-DAG: remark: zero-offset fired
define amdgpu_kernel void @members(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = insertvalue { i32, i32 } poison, i32 %id, 0
  %b = insertvalue { i32, i32 } %a, i32 %n, 1
  %first = extractvalue { i32, i32 } %b, 0
  %u = insertelement <2 x i32> poison, i32 %n, i32 0
  %v = insertelement <2 x i32> %u, i32 %id, i32 1
  %second = extractelement <2 x i32> %v, i64 0
  %difference = sub i32 %first, %second
  %start = getelementptr [64 x i32], ptr addrspace(1) %out, i32 0, i64 0
  %slot = getelementptr i32, ptr addrspace(1) %start, i32 %id
  store i32 %difference, ptr addrspace(1) %slot
  ret void
}

; CHECK-DAG: remark: extreme-of-constants fired
; CHECK-DAG: remark: extreme-of-one fired
define amdgpu_kernel void @extremes(ptr addrspace(1) %out, i8 %n) !reqd_work_group_size !0 {
  %a = call i8 @llvm.smax.i8(i8 -3, i8 5)
  %b = call i8 @llvm.smin.i8(i8 -3, i8 5)
  %c = call i8 @llvm.umax.i8(i8 7, i8 -9)
  %d = call i8 @llvm.umin.i8(i8 7, i8 -9)
  %e = call i8 @llvm.umin.i8(i8 %n, i8 %n)
  %v0 = insertelement <8 x i8> zeroinitializer, i8 %a, i32 0
  %v1 = insertelement <8 x i8> %v0, i8 %b, i32 1
  %v2 = insertelement <8 x i8> %v1, i8 %c, i32 2
  %v3 = insertelement <8 x i8> %v2, i8 %d, i32 3
  %v4 = insertelement <8 x i8> %v3, i8 %e, i32 4
  store <8 x i8> %v4, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: remark: ballot-of-false fired
; CHECK-DAG: remark: fixed-id fired
; CHECK-DAG: remark: read-uniform-value fired
; CHECK-DAG: remark: share-convergent-op fired
define amdgpu_kernel void @lanes(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %none = call i64 @llvm.amdgcn.ballot.i64(i1 false)
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %again = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %same = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %odd = trunc i32 %id to i1
  br i1 %odd, label %some, label %done
some:
  %fewer = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %lowest = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %m0 = add i64 %all, %again
  %m1 = add i64 %m0, %none
  %m2 = xor i64 %m1, %fewer
  %w0 = trunc i64 %m2 to i32
  %w1 = add i32 %w0, %y
  %w2 = add i32 %w1, %same
  %w3 = add i32 %w2, %lowest
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %w3, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}

; CHECK-DAG: remark: constant-branch fired
; CHECK-DAG: remark: branch-on-negation fired
; CHECK-DAG: remark: branch-to-one-block fired
; CHECK-DAG: remark: bypass-empty-block fired
; CHECK-DAG: remark: merge-blocks fired
; CHECK-DAG: remark: trivial-argument fired
; CHECK-DAG: remark: repeated-argument fired
; CHECK-DAG: remark: share-equal-op fired
; CHECK-DAG: remark: erase-dead-code fired
; CHECK-DAG: remark: fold fired
define amdgpu_kernel void @control(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 20
  br i1 %low, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %start = phi i32 [ 1, %left ], [ 2, %right ]
  %never = icmp eq i32 3, 4
  br i1 %never, label %dead, label %loop
dead:
  store i32 0, ptr addrspace(1) %out
  br label %loop
loop:
  %i = phi i32 [ %start, %join ], [ 7, %dead ], [ %next, %loop ]
  %kept = phi i32 [ %n, %join ], [ 8, %dead ], [ %kept, %loop ]
  %twin = phi i32 [ %start, %join ], [ 7, %dead ], [ %next, %loop ]
  %unused = phi i32 [ 0, %join ], [ 0, %dead ], [ %more, %loop ]
  %more = add i32 %unused, %i
  %next = add i32 %i, 3
  %go = icmp ult i32 %next, %id
  br i1 %go, label %loop, label %after
after:
  %odd = trunc i32 %id to i1
  %even = xor i1 %odd, true
  br i1 %even, label %write, label %done
write:
  %same = add i32 %i, 3
  %s0 = mul i32 %same, %twin
  %s1 = add i32 %s0, %kept
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %s1, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}

; The first test of the flag goes. The ballot stays in its round, also behind a constant branch.
; CHECK-DAG: remark: thread-constant-flag fired
define amdgpu_kernel void @flags(ptr addrspace(1) %out) !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %id
  %round = and i32 %id, 3
  br label %head
head:
  %again = phi i1 [ true, %entry ], [ true, %step ], [ false, %leave ]
  %i = phi i32 [ 0, %entry ], [ %next, %step ], [ %i, %leave ]
  %mask = phi i64 [ 0, %entry ], [ %mask, %step ], [ %together, %leave ]
  br i1 %again, label %body, label %between
between:
  %kept = mul i64 %mask, 3
  br label %done
body:
  %mine = icmp eq i32 %i, %round
  br i1 %mine, label %leave, label %step
step:
  %next = add i32 %i, 1
  br label %head
leave:
  %together = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br label %head
done:
  %j = phi i32 [ 0, %between ], [ %k, %onward ], [ %j, %last ]
  %turn = icmp eq i32 %j, %round
  br i1 %turn, label %last, label %onward
onward:
  %k = add i32 %j, 1
  br label %done
last:
  %late = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br i1 false, label %done, label %end
end:
  %sum = add i64 %kept, %late
  store i64 %sum, ptr addrspace(1) %slot
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
