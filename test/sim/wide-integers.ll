; Operations on more than 64 bits give what LLVM's constant folder does.
; RUN: opt -S -passes=instcombine %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' = call' --implicit-check-not=' to ' < %t.ll
; RUN: wavefold-opt %s --check --check-against %t.ll --disable-output 2>&1 | FileCheck %s --check-prefix=SAME
; CHECK: define
; SAME: check: 15 of 15 kernels checked

define <2 x i128> @funnel_left() {
  %r = call <2 x i128> @llvm.fshl.v2i128(<2 x i128> splat (i128 u0x0123456789abcdef0011223344556677), <2 x i128> splat (i128 -77), <2 x i128> <i128 200, i128 128>)
  ret <2 x i128> %r
}

define <2 x i96> @funnel_right() {
  %r = call <2 x i96> @llvm.fshr.v2i96(<2 x i96> splat (i96 u0x0123456789abcdef00112233), <2 x i96> splat (i96 -77), <2 x i96> <i96 100, i96 0>)
  ret <2 x i96> %r
}

define i128 @swap_bytes() {
  %r = call i128 @llvm.bswap.i128(i128 u0x0023456789abcdef00112233445566f7)
  ret i128 %r
}

define i100 @reverse_bits() {
  %r = call i100 @llvm.bitreverse.i100(i100 u0x123456789abcdef0011223)
  ret i100 %r
}

define <2 x i128> @add_unsigned() {
  %r = call <2 x i128> @llvm.uadd.sat.v2i128(<2 x i128> <i128 -9, i128 -2>, <2 x i128> splat (i128 5))
  ret <2 x i128> %r
}

define <2 x i128> @add_signed() {
  %r = call <2 x i128> @llvm.sadd.sat.v2i128(<2 x i128> <i128 -2, i128 u0x7ffffffffffffffffffffffffffffffe>, <2 x i128> splat (i128 5))
  ret <2 x i128> %r
}

define <2 x i128> @subtract_unsigned() {
  %r = call <2 x i128> @llvm.usub.sat.v2i128(<2 x i128> <i128 2, i128 -2>, <2 x i128> splat (i128 5))
  ret <2 x i128> %r
}

define <2 x i128> @subtract_signed() {
  %r = call <2 x i128> @llvm.ssub.sat.v2i128(<2 x i128> <i128 2, i128 u0x80000000000000000000000000000001>, <2 x i128> splat (i128 5))
  ret <2 x i128> %r
}

; A tie, just above a tie, and the highest value.
define <3 x float> @unsigned_as_float() {
  %r = uitofp <3 x i128> <i128 u0x10000010000000000000000000, i128 u0x10000010000000000000000001, i128 -1> to <3 x float>
  ret <3 x float> %r
}

define <4 x double> @signed_as_double() {
  %r = sitofp <4 x i128> <i128 u0x10000000000000800000000000, i128 u0x10000000000000800000000001, i128 -3, i128 0> to <4 x double>
  ret <4 x double> %r
}

define <2 x half> @signed_as_half() {
  %r = sitofp <2 x i128> <i128 -2051, i128 100000> to <2 x half>
  ret <2 x half> %r
}

define <3 x i128> @double_as_signed() {
  %r = fptosi <3 x double> <double -1.0e30, double -2.75, double 0.5> to <3 x i128>
  ret <3 x i128> %r
}

define i128 @float_as_unsigned() {
  %r = fptoui float 0x47EFFFFFE0000000 to i128
  ret i128 %r
}

define <3 x i128> @saturated_signed() {
  %r = call <3 x i128> @llvm.fptosi.sat.v3i128.v3f64(<3 x double> <double 1.0e60, double 0xFFF0000000000000, double 0x7FF8000000000000>)
  ret <3 x i128> %r
}

define <2 x i128> @saturated_unsigned() {
  %r = call <2 x i128> @llvm.fptoui.sat.v2i128.v2f64(<2 x double> <double -4.0, double 0x7FF0000000000000>)
  ret <2 x i128> %r
}
