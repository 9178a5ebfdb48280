; DEFINE: %{run} = wavefold-run %s --mcpu gfx90a --kernel
; RUN: %{run} tables --group-size 3 | FileCheck %s --check-prefix=TABLES
; RUN: %{run} flat --group-size 3 --arg 'i32[1]' --arg 'lds[4]' | FileCheck %s --check-prefix=FLAT
; RUN: %{run} nulls --group-size 1 --arg i64:0 --arg i32:-1 | FileCheck %s --check-prefix=NULLS
; RUN: %{run} buffers --group-size 4 --arg 'i32[]:10,20,30' --arg 'i32[]:1,2' | FileCheck %s --check-prefix=BUFFERS
; RUN: %{run} one_byte --group-size 1 | FileCheck %s --check-prefix=BYTE
; RUN: %{run} by_value --group-size 2 | FileCheck %s --check-prefix=BY-VALUE
; RUN: %{run} launch --groups 3,2 --group-size 4,1,2 --arg i8:9 --arg bytes:0100000002000000 --arg 'i32[6]' | FileCheck %s --check-prefix=LAUNCH
target triple = "amdgcn-amd-amdhsa"

@primes = addrspace(4) constant [3 x i16] [i16 2, i16 3, i16 5]
@last = addrspace(4) constant { i8, ptr addrspace(4) } { i8 0, ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @primes, i32 2) }
@byte = internal addrspace(3) global i8 poison, align 4

; TABLES: returned: i16[3]: 5 3 2
define i16 @tables() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %back = sub i32 0, %id
  %end = load ptr addrspace(4), ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @last, i32 8)
  %slot = getelementptr i16, ptr addrspace(4) %end, i32 %back
  %prime = load i16, ptr addrspace(4) %slot
  ret i16 %prime
}

; One store reaches global memory, LDS and the stack. Each lane returns what it reads back,
; is.shared and is.private.
; FLAT: argument 0: i32[1]: 50
; FLAT: returned: i32[9]: 50 0 0 51 1 0 52 0 1
define [3 x i32] @flat(ptr addrspace(1) %global, ptr addrspace(3) %lds) {
  %stack = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = addrspacecast ptr addrspace(1) %global to ptr
  %b = addrspacecast ptr addrspace(3) %lds to ptr
  %c = addrspacecast ptr addrspace(5) %stack to ptr
  %one = insertelement <3 x ptr> poison, ptr %a, i32 0
  %two = insertelement <3 x ptr> %one, ptr %b, i32 1
  %three = insertelement <3 x ptr> %two, ptr %c, i32 2
  %pointer = extractelement <3 x ptr> %three, i32 %id
  %value = add i32 %id, 50
  store i32 %value, ptr %pointer
  %back = load i32, ptr %pointer
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %pointer)
  %private = call i1 @llvm.amdgcn.is.private(ptr %pointer)
  %shared_word = zext i1 %shared to i32
  %private_word = zext i1 %private to i32
  %r0 = insertvalue [3 x i32] poison, i32 %back, 0
  %r1 = insertvalue [3 x i32] %r0, i32 %shared_word, 1
  %r2 = insertvalue [3 x i32] %r1, i32 %private_word, 2
  ret [3 x i32] %r2
}

; Flat null is 0, a segment's null is -1, and LDS address 0 is real.
; NULLS: returned: i64[3]: 4294967295 0 281474976710656
define <3 x i64> @nulls(ptr %flat_null, ptr addrspace(5) %private_null) {
  %down = addrspacecast ptr %flat_null to ptr addrspace(3)
  %up = addrspacecast ptr addrspace(5) %private_null to ptr
  %a = ptrtoint ptr addrspace(3) %down to i64
  %b = ptrtoint ptr %up to i64
  %c = ptrtoint ptr addrspacecast (ptr addrspace(3) null to ptr) to i64
  %r0 = insertelement <3 x i64> poison, i64 %a, i32 0
  %r1 = insertelement <3 x i64> %r0, i64 %b, i32 1
  %r2 = insertelement <3 x i64> %r1, i64 %c, i32 2
  ret <3 x i64> %r2
}

; Past a descriptor's bounds, reads give 0 and writes are dropped.
; BUFFERS: argument 0: i32[3]: 11 22 30
; BUFFERS: returned: i32[4]: 10 20 30 0
define i32 @buffers(<4 x i32> inreg %sums, ptr addrspace(8) inreg %addends) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %fat = addrspacecast ptr addrspace(8) %addends to ptr addrspace(7)
  %slot = getelementptr i32, ptr addrspace(7) %fat, i32 %id
  %addend = load i32, ptr addrspace(7) %slot
  %offset = shl i32 %id, 2
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %addend, <4 x i32> %sums, i32 %offset, i32 0, i32 0)
  ret i32 %old
}

; A widened access may take in undefined bytes, as long as they are masked away.
; BYTE: returned: i32[1]: 42
define i32 @one_byte() {
  store i8 40, ptr addrspace(3) @byte
  %word = load i32, ptr addrspace(3) @byte
  %sum = add i32 %word, 2
  %pair = cmpxchg ptr addrspace(3) @byte, i32 %word, i32 %sum monotonic monotonic
  %new = load i32, ptr addrspace(3) @byte
  %masked = and i32 %new, 255
  ret i32 %masked
}

; BY-VALUE: returned: i32[2]: 16843009 16843009
define i32 @by_value() {
  %slot = alloca i32, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %slot, i8 1, i32 4, i1 false)
  call void @clobber(ptr addrspace(5) byval(i32) %slot)
  %kept = load i32, ptr addrspace(5) %slot
  ret i32 %kept
}

define void @clobber(ptr addrspace(5) byval(i32) %copy) {
  store i32 0, ptr addrspace(5) %copy
  ret void
}

; The grid's width, the workgroups along y, the group's depth, the dimensions, and two arguments
; by way of the argument segment.
; LAUNCH: argument 2: i32[6]: 12 2 2 3 9 2
define amdgpu_kernel void @launch(i8 %small, ptr addrspace(4) byref([2 x i32]) %pair, ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  call void @copy(ptr addrspace(1) %out, i32 0, ptr addrspace(4) %packet, i32 12, i32 4)
  call void @copy(ptr addrspace(1) %out, i32 1, ptr addrspace(4) %implicit, i32 4, i32 4)
  call void @copy(ptr addrspace(1) %out, i32 2, ptr addrspace(4) %implicit, i32 16, i32 2)
  call void @copy(ptr addrspace(1) %out, i32 3, ptr addrspace(4) %implicit, i32 64, i32 2)
  call void @copy(ptr addrspace(1) %out, i32 4, ptr addrspace(4) %segment, i32 0, i32 1)
  call void @copy(ptr addrspace(1) %out, i32 5, ptr addrspace(4) %pair, i32 4, i32 4)
  ret void
}

define void @copy(ptr addrspace(1) %out, i32 %index, ptr addrspace(4) %base, i32 %offset, i32 %size) {
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %index
  %from = getelementptr i8, ptr addrspace(4) %base, i32 %offset
  call void @llvm.memcpy.p1.p4.i32(ptr addrspace(1) %to, ptr addrspace(4) %from, i32 %size, i1 false)
  ret void
}
