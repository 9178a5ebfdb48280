; An atomic that at most one lane of a wave reaches stays, and its near misses are combined.
; RUN: wavefold-opt %s --mcpu gfx90a --passes aggregate-atomics --verify-diagnostics --disable-output
target triple = "amdgcn-amd-amdhsa"

!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 8, i32 8, i32 4}
!2 = !{i32 64, i32 4, i32 1}
!3 = !{i32 1, i32 1, i32 1}

define void @lane_is_argument(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %test = icmp ne i32 %lane, %n
  br i1 %test, label %done, label %update
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @first_active_lane(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %mask.low = trunc i64 %mask to i32
  %shifted = lshr i64 %mask, 32
  %mask.high = trunc i64 %shifted to i32
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask.low, i32 0)
  %rank = call i32 @llvm.amdgcn.mbcnt.hi(i32 %mask.high, i32 %low)
  %test = icmp eq i32 %rank, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @one_dimension(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %x, %n
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @only_reads_x(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{a test of each id that the kernel reads}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @global_id(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, %n
  %id = add i32 %start, %x
  %wide = zext i32 %id to i64
  %test = icmp eq i64 %wide, 5
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{a test of each id that the kernel reads}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @first_of_each_wave(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %x, 63
  %test = icmp eq i32 %lane, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @rows_fill_waves(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !2 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @planes_fill_waves(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !1 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %column = icmp eq i32 %x, 3
  %row = icmp eq i32 %y, %n
  %test = select i1 %column, i1 %row, i1 false
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define void @origin(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %xy = or i32 %x, %y
  %xyz = or i32 %xy, %z
  %test = icmp eq i32 %xyz, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @flat_id(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, %n
  %flat = add i32 %row, %x
  %test = icmp eq i32 %flat, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{a test of each id that the kernel reads}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @one_work_item(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !3 {
  %test = icmp ne i32 %n, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{the workgroup has one work-item}}
  br label %done
done:
  ret void
}

; A wave holds eight rows.
define amdgpu_kernel void @short_rows(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !1 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @reads_y_too(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  store i32 %y, ptr addrspace(1) %p
  %test = icmp eq i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define void @any_caller(ptr addrspace(1) inreg %p, i32 inreg %n) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp eq i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @every_eighth(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %x, 7
  %test = icmp eq i32 %low, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @all_but_one(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp ne i32 %x, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @either(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %x, 0
  %late = icmp ugt i32 %x, %n
  %test = or i1 %first, %late
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @per_lane_comparand(ptr addrspace(1) inreg %p, i32 inreg %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %half = lshr i32 %x, 1
  %even = shl i32 %half, 1
  %test = icmp eq i32 %x, %even
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @cases(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  switch i32 %x, label %rest [ i32 0, label %one
                               i32 1, label %two
                               i32 2, label %two ]
one:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  ret void
two:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  ret void
rest:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  ret void
}

; One lane passes the test in each round, and all of them meet after the loop.
define amdgpu_kernel void @in_turns(ptr addrspace(1) %p, i1 %again) !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %mine ]
  %next = add i32 %turn, 1
  %test = icmp eq i32 %x, %turn
  br i1 %test, label %mine, label %loop
mine:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br i1 %again, label %loop, label %done
done:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  ret void
}

define amdgpu_kernel void @no_active_lane_below(ptr addrspace(1) %p, i32 %n) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = zext i32 %lane to i64
  %from_here = shl i64 -1, %wide
  %below = xor i64 %from_here, -1
  %others = and i64 %mask, %below
  %test = icmp eq i64 %others, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @first_that_wants(ptr addrspace(1) %p, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wants = icmp ugt i32 %id, %n
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %wants)
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask, i32 0)
  %is_first = icmp eq i32 %rank, 0
  %test = and i1 %wants, %is_first
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}

define amdgpu_kernel void @up_to_the_first_that_wants(ptr addrspace(1) %p, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wants = icmp ugt i32 %id, %n
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %wants)
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask, i32 0)
  %test = icmp eq i32 %rank, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{combined into one atomic}}
  br label %done
done:
  ret void
}

declare i32 @_Z22get_sub_group_local_idv()
declare void @_Z7barrierj(i32)

define amdgpu_kernel void @subgroup_id(ptr addrspace(1) %p, i32 %n) {
  %lane = call i32 @_Z22get_sub_group_local_idv()
  %test = icmp eq i32 %lane, 0
  br i1 %test, label %update, label %done
update:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{behind an elect or a test of the id}}
  br label %done
done:
  ret void
}
