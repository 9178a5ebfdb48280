; HIP's shuffles as clang leaves them: a clamped lane number, times four, into ds_bpermute.
; RUN: wavefold-opt %s --mcpu gfx90a --passes simplify-shuffles --check --remarks -o %t.ll 2> %t.remarks
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
; RUN: opt -O3 %t.ll | llc -O3 -verify-machineinstrs | FileCheck %s --implicit-check-not=ds_bpermute
; RUN: wavefold-opt %s --mcpu gfx1100 --passes simplify-shuffles --check --emit obj -o %t.o
; RUN: wavefold-opt %s --passes simplify-shuffles --remarks --disable-output 2>&1 | FileCheck %s --check-prefix=NO-CHIP
; NO-CHIP: how lanes can be reached differs by chip
target triple = "amdgcn-amd-amdhsa"

; REMARK-COUNT-2: the shuffle takes a DPP move
; CHECK-LABEL: run:
; CHECK: quad_perm:[1,0,3,2]
; CHECK: wave_shl:1
define amdgpu_kernel void @run(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %lane
  %value = load i32, ptr addrspace(1) %slot

  %partner = xor i32 %lane, 1
  %base = and i32 %lane, -64
  %end = add i32 %base, 64
  %inside = icmp slt i32 %partner, %end
  %source = select i1 %inside, i32 %partner, i32 %lane
  %bytes = shl i32 %source, 2
  %other = call i32 @llvm.amdgcn.ds.bpermute(i32 %bytes, i32 %value)
  %pair = add i32 %value, %other

  %place = and i32 %lane, 63
  %not.last = icmp ne i32 %place, 63
  %step = zext i1 %not.last to i32
  %next = add i32 %lane, %step
  %next.bytes = shl i32 %next, 2
  %below = call i32 @llvm.amdgcn.ds.bpermute(i32 %next.bytes, i32 %pair)
  store i32 %below, ptr addrspace(1) %slot
  ret void
}

; Lane 0 needs only its own row.
; REMARK-COUNT-2: the shuffle takes a DPP move
; CHECK-LABEL: first_lane:
; CHECK: v_add_u32_dpp
; CHECK: _dpp
define amdgpu_kernel void @first_lane(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %inside2 = icmp ult i32 %lane, 60
  %step2 = select i1 %inside2, i32 4, i32 0
  %source2 = add i32 %lane, %step2
  %bytes2 = shl i32 %source2, 2
  %other2 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes2, i32 %v1)
  %v2 = add nsw i32 %v1, %other2
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %write, label %end
write:
  store i32 %v2, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; Work-item 0 of a row may be any lane, so the wave tests where it is. The loop stays one.
; REMARK: these shuffles take a shortcut if work-items count up in each 16 lanes
; CHECK-LABEL: first_work_item:
; CHECK-DAG: row_shl:8
; CHECK-DAG: ds_bpermute
define amdgpu_kernel void @first_work_item(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %inside2 = icmp ult i32 %lane, 60
  %step2 = select i1 %inside2, i32 4, i32 0
  %source2 = add i32 %lane, %step2
  %bytes2 = shl i32 %source2, 2
  %other2 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes2, i32 %v1)
  %v2 = add nsw i32 %v1, %other2
  %inside3 = icmp ult i32 %lane, 62
  %step3 = select i1 %inside3, i32 2, i32 0
  %source3 = add i32 %lane, %step3
  %bytes3 = shl i32 %source3, 2
  %other3 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes3, i32 %v2)
  %v3 = add nsw i32 %v2, %other3
  %leads = icmp eq i32 %x, 0
  br i1 %leads, label %write, label %end
write:
  store i32 %v3, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; REMARK: gfx90a has nothing cheaper that reaches the sources of the 64 lanes that may use it
; REMARK: its source follows neither from the lane's number nor from a uniform value
; CHECK-LABEL: stays:
; CHECK-COUNT-2: ds_bpermute
define amdgpu_kernel void @stays(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %anywhere = call i32 @llvm.amdgcn.ds.bpermute(i32 %v0, i32 %v1)
  store i32 %anywhere, ptr addrspace(1) %slot
  ret void
}

; A division may trap in a lane whose quotient nobody reads, so all lanes count.
; REMARK: the sources of the 64 lanes that may use it
; CHECK-LABEL: divides:
; CHECK: ds_bpermute
define amdgpu_kernel void @divides(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %odd = or i32 %v1, 1
  %quotient = udiv i32 1000, %odd
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %write, label %end
write:
  store i32 %quotient, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; One lane runs the read, but it reads another.
; REMARK: the sources of the 64 lanes that may use it
; CHECK-LABEL: read_by_others:
; CHECK: ds_bpermute
define amdgpu_kernel void @read_by_others(ptr addrspace(1) %mem) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %v1, i32 12)
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %write, label %end
write:
  store i32 %read, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; The test of a sum cannot stand before that sum.
; REMARK-COUNT-2: the sources of the 64 lanes that may use it
; CHECK-LABEL: numbered_late:
; CHECK-COUNT-2: ds_bpermute
define amdgpu_kernel void @numbered_late(ptr addrspace(1) %mem, i32 %start) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  %v0 = load i32, ptr addrspace(1) %slot
  %inside1 = icmp ult i32 %lane, 56
  %step1 = select i1 %inside1, i32 8, i32 0
  %source1 = add i32 %lane, %step1
  %bytes1 = shl i32 %source1, 2
  %other1 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes1, i32 %v0)
  %v1 = add nsw i32 %v0, %other1
  %inside2 = icmp ult i32 %lane, 60
  %step2 = select i1 %inside2, i32 4, i32 0
  %source2 = add i32 %lane, %step2
  %bytes2 = shl i32 %source2, 2
  %other2 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes2, i32 %v1)
  %v2 = add nsw i32 %v1, %other2
  %inside3 = icmp ult i32 %lane, 62
  %step3 = select i1 %inside3, i32 2, i32 0
  %source3 = add i32 %lane, %step3
  %bytes3 = shl i32 %source3, 2
  %other3 = call noundef i32 @llvm.amdgcn.ds.bpermute(i32 %bytes3, i32 %v2)
  %v3 = add nsw i32 %v2, %other3
  %number = add i32 %x, %start
  %place = and i32 %number, 15
  %leads = icmp eq i32 %place, 0
  br i1 %leads, label %write, label %end
write:
  store i32 %v3, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}

; REMARK: the function switches lanes on by itself
; CHECK-LABEL: whole_wave:
; CHECK: ds_bpermute
define amdgpu_kernel void @whole_wave(ptr addrspace(1) %mem) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 7)
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %bytes = shl i32 %lane, 2
  %next = xor i32 %bytes, 128
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %next, i32 %all)
  %own = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %moved)
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  store i32 %own, ptr addrspace(1) %slot
  ret void
}

; REMARK: its distance is the counter of a loop that must not be unrolled
; CHECK-LABEL: rolled:
; CHECK: ds_bpermute
define amdgpu_kernel void @rolled(ptr addrspace(1) %mem) {
entry:
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %distance = phi i32 [ 8, %entry ], [ %half, %loop ]
  %own = phi i32 [ %x, %entry ], [ %sum, %loop ]
  %partner = xor i32 %lane, %distance
  %bytes = shl i32 %partner, 2
  %other = call i32 @llvm.amdgcn.ds.bpermute(i32 %bytes, i32 %own)
  %sum = add i32 %own, %other
  %half = lshr i32 %distance, 1
  %done = icmp eq i32 %half, 0
  br i1 %done, label %end, label %loop, !llvm.loop !0
end:
  %slot = getelementptr i32, ptr addrspace(1) %mem, i32 %x
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
