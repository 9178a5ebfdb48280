; RUN: wavefold-opt %s --passes canonicalize -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -passes=verify --disable-output %t.ll
; RUN: wavefold-opt %t.ll --passes canonicalize,cse,dce | diff %t.ll -
; RUN: wavefold-opt %s --passes canonicalize --max-rewrites 7 | opt -passes=verify --disable-output

declare i1 @work(i32)

; CHECK-LABEL: @constant_switch(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %x
define i32 @constant_switch(i32 %x) {
entry:
  %two = add i32 1, 1
  switch i32 %two, label %spin [ i32 1, label %join  i32 2, label %pass ]
spin:
  %i = phi i32 [ 0, %entry ], [ %next, %spin ]
  %next = add i32 %i, 1
  %more = call i1 @work(i32 %next)
  br i1 %more, label %spin, label %join
pass:
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ %x, %pass ], [ %next, %spin ]
  ret i32 %r
}

; A structured loop with a `break`, as a flag that the next round tests.
; CHECK-LABEL: @carried_flag(
; CHECK-NOT: phi i1
; CHECK-NOT: phi i8
; CHECK: ret i32
define i32 @carried_flag(ptr %p) {
entry:
  br label %head
head:
  %again = phi i8 [ 1, %entry ], [ 1, %step ], [ 0, %stop ]
  %i = phi i32 [ 0, %entry ], [ %next, %step ], [ %i, %stop ]
  %set = trunc i8 %again to i1
  br i1 %set, label %body, label %done
body:
  %found = load volatile i1, ptr %p
  br i1 %found, label %stop, label %step
step:
  %next = add i32 %i, 1
  br label %head
stop:
  store i32 %i, ptr %p
  br label %head
done:
  ret i32 %i
}

; CHECK-LABEL: @flag_after_branch(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %c, label %then, label %done
define void @flag_after_branch(i1 %c) {
entry:
  br i1 %c, label %yes, label %test
yes:
  br label %test
test:
  %flag = phi i32 [ 5, %yes ], [ 0, %entry ]
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %then, label %done
then:
  call i1 @work(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @loop_metadata(
; CHECK: br {{.*}}, !llvm.loop !0
define void @loop_metadata() {
entry:
  br label %head
head:
  %more = call i1 @work(i32 0)
  br i1 %more, label %latch, label %done
latch:
  br i1 true, label %head, label %done, !llvm.loop !0
done:
  ret void
}

; The loop never goes round, but its token must still come first in a block.
; CHECK-LABEL: @loop_token(
; CHECK: br label %head
; CHECK: head:
; CHECK-NEXT: %round = call token
; CHECK-NEXT: ret void
define void @loop_token() convergent {
entry:
  %start = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %round = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %start) ]
  br i1 false, label %head, label %done
done:
  ret void
}

; Only `again` keeps the inner loop in the outer one, whose rounds reach the ballot apart.
; CHECK-LABEL: @last_way_round(
; CHECK: br i1 false, label %{{again|outer}}, label %inner
define void @last_way_round(ptr %p) convergent {
entry:
  br label %outer
outer:
  %waits = call i1 @work(i32 0)
  br i1 %waits, label %outer, label %inner
inner:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %lanes, ptr %p
  %more = call i1 @work(i32 1)
  br i1 %more, label %latch, label %done
latch:
  br i1 false, label %again, label %inner
again:
  call i1 @work(i32 2)
  br label %outer
done:
  ret void
}

; The same, where every edge to the test brings a flag.
; CHECK-LABEL: @threaded_way_round(
; CHECK: br i1 false, label %outer
define void @threaded_way_round(ptr %p) convergent {
entry:
  br label %outer
outer:
  %waits = call i1 @work(i32 0)
  br i1 %waits, label %outer, label %before
before:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %lanes, ptr %p
  br label %inner
inner:
  %way = load volatile i32, ptr %p
  switch i32 %way, label %done [ i32 0, label %first i32 1, label %second ]
first:
  store volatile i32 1, ptr %p
  br label %test
second:
  store volatile i32 2, ptr %p
  br label %test
test:
  %flag = phi i32 [ 1, %first ], [ 2, %second ]
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %outer, label %inner
done:
  ret void
}

; Poison may be taken for a value only where that value is there.
; CHECK-LABEL: @poison_input(
; CHECK: %late = phi i1
; CHECK-NEXT: and i1 %c, %late
define i1 @poison_input(i1 %c, i1 %d) {
entry:
  br i1 %d, label %then, label %join
then:
  %v = call i1 @work(i32 0)
  br label %join
join:
  %early = phi i1 [ %c, %then ], [ poison, %entry ]
  %late = phi i1 [ %v, %then ], [ poison, %entry ]
  %r = and i1 %early, %late
  ret i1 %r
}

; A loop of tests alone is not run to its end.
; CHECK-LABEL: @endless(
; CHECK: switch i32 %x
define void @endless(i1 %c) {
entry:
  br label %a
a:
  %x = phi i32 [ 0, %entry ], [ %next, %b ]
  switch i32 %x, label %b [ i32 -1, label %done ]
b:
  %next = add i32 %x, 2
  switch i32 %x, label %a [ i32 -3, label %done ]
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
