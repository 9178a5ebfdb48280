; DEFINE: %{run} = wavefold-run %s --group-size 1 --kernel
; RUN: %{run} rounded | FileCheck %s --check-prefix=ROUNDED
; RUN: %{run} parts | FileCheck %s --check-prefix=PARTS
; RUN: %{run} angle | FileCheck %s --check-prefix=ANGLE
; RUN: %{run} questions --arg i32:1 | FileCheck %s --check-prefix=QUESTIONS
; RUN: %{run} saturated | FileCheck %s --check-prefix=SATURATED
; RUN: %{run} fields | FileCheck %s --check-prefix=FIELDS
; RUN: %{run} dots | FileCheck %s --check-prefix=DOTS
; RUN: %{run} doubled | FileCheck %s --check-prefix=DOUBLED
; RUN: %{run} halves | FileCheck %s --check-prefix=HALVES
; RUN: wavefold-run %s --group-size 2 --kernel scoped_arrays | FileCheck %s --check-prefix=STACK
; RUN: not %{run} variadic 2>&1 | FileCheck %s --check-prefix=VARIADIC
target triple = "amdgcn-amd-amdhsa"

; ROUNDED: returned: i64[2]: -3 -2
define <2 x i64> @rounded() {
  %away = call i64 @llvm.lround.i64.f32(float -2.5)
  %even = call i64 @llvm.llrint.i64.f64(double -2.5)
  %one = insertelement <2 x i64> poison, i64 %away, i32 0
  %two = insertelement <2 x i64> %one, i64 %even, i32 1
  ret <2 x i64> %two
}

; PARTS: returned: f32[4]: -0.75 0.0 -2.0 inf
define { <2 x float>, <2 x float> } @parts() {
  %parts = call { <2 x float>, <2 x float> } @llvm.modf.v2f32(<2 x float> <float -2.75, float 0x7FF0000000000000>)
  ret { <2 x float>, <2 x float> } %parts
}

; 0x80000005 becomes 0xC000000000000033.
; DOUBLED: returned: i64[1]: -4611686018427387853
define i64 @doubled() {
  %doubled = call i64 @llvm.amdgcn.s.bitreplicate(i32 -2147483643)
  ret i64 %doubled
}

; ANGLE: returned: f32[1]: 2.3561945
define float @angle() {
  %angle = call float @llvm.atan2.f32(float 1.0, float -1.0)
  ret float %angle
}

; QUESTIONS: returned: i32[3]: 1 0 -1
define <3 x i32> @questions(i32 %unknown) {
  %yes = call i1 @llvm.is.constant.i32(i32 4)
  %no = call i1 @llvm.is.constant.i32(i32 %unknown)
  %pointer = inttoptr i32 %unknown to ptr
  %size = call i32 @llvm.objectsize.i32.p0(ptr %pointer, i1 false, i1 true, i1 false)
  %one = insertelement <3 x i1> zeroinitializer, i1 %yes, i32 0
  %two = insertelement <3 x i1> %one, i1 %no, i32 1
  %wide = zext <3 x i1> %two to <3 x i32>
  %all = insertelement <3 x i32> %wide, i32 %size, i32 2
  ret <3 x i32> %all
}

; SATURATED: returned: i8[6]: 12 -128 -1 -12 127 -128
define <6 x i8> @saturated() {
  %unsigned = call <3 x i8> @llvm.ushl.sat.v3i8(<3 x i8> <i8 3, i8 32, i8 64>, <3 x i8> splat (i8 2))
  %signed = call <3 x i8> @llvm.sshl.sat.v3i8(<3 x i8> <i8 -3, i8 32, i8 -33>, <3 x i8> splat (i8 2))
  %all = shufflevector <3 x i8> %unsigned, <3 x i8> %signed, <6 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5>
  ret <6 x i8> %all
}

; Offsets and widths count modulo 32.
; FIELDS: returned: i32[3]: 13 -3 0
define <3 x i32> @fields() {
  %unsigned = call i32 @llvm.amdgcn.ubfe.i32(i32 u0x1d7, i32 36, i32 4)
  %signed = call i32 @llvm.amdgcn.sbfe.i32(i32 u0x1d7, i32 4, i32 4)
  %empty = call i32 @llvm.amdgcn.sbfe.i32(i32 -1, i32 4, i32 32)
  %one = insertelement <3 x i32> poison, i32 %unsigned, i32 0
  %two = insertelement <3 x i32> %one, i32 %signed, i32 1
  %all = insertelement <3 x i32> %two, i32 %empty, i32 2
  ret <3 x i32> %all
}

; DOTS: returned: i32[3]: 111 623 2147483647
define <3 x i32> @dots() {
  %signed = call i32 @llvm.amdgcn.sdot4(i32 u0xff010203, i32 u0x02010302, i32 100, i1 false)
  %unsigned = call i32 @llvm.amdgcn.udot4(i32 u0xff010203, i32 u0x02010302, i32 100, i1 false)
  %clamped = call i32 @llvm.amdgcn.sdot2(<2 x i16> splat (i16 -32768), <2 x i16> splat (i16 -32768), i32 5, i1 true)
  %one = insertelement <3 x i32> poison, i32 %signed, i32 0
  %two = insertelement <3 x i32> %one, i32 %unsigned, i32 1
  %all = insertelement <3 x i32> %two, i32 %clamped, i32 2
  ret <3 x i32> %all
}

; HALVES: returned: f16[2]: -2050.0 65504.0
define <2 x half> @halves() {
  %halves = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float -2051.5, float 1.0e6)
  ret <2 x half> %halves
}

; The arrays would overflow the stack together. Lane 0 gives each up before lane 1 has read it.
; STACK: returned: i32[2]: 0 190
define i32 @scoped_arrays() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br label %scope
scope:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %sum = phi i32 [ 0, %entry ], [ %more, %join ]
  %top = call ptr addrspace(5) @llvm.stacksave.p5()
  %array = alloca i32, i32 16384, addrspace(5)
  store i32 %i, ptr addrspace(5) %array
  br i1 %first, label %early, label %late
early:
  call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
  br label %join
late:
  %kept = load i32, ptr addrspace(5) %array
  call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
  br label %join
join:
  %term = phi i32 [ 0, %early ], [ %kept, %late ]
  %more = add i32 %sum, %term
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 20
  br i1 %again, label %scope, label %end
end:
  ret i32 %more
}

; VARIADIC: unsupported instruction: call of llvm.va_start, in @takes_more
define void @variadic() {
  call void (i32, ...) @takes_more(i32 1, i32 2)
  ret void
}

define void @takes_more(i32 %count, ...) {
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  ret void
}
