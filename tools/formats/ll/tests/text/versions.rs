//! Spellings of LLVM 15 to 23 come out as LLVM 22 reads them.

use expect_test::expect;

use crate::reprint;

#[test]
fn typed_pointers_are_opaque_ones() {
    let text = "%node = type { %node addrspace(1)*, void (%node)*, [2 x %node]* }
        @g = addrspace(3) global i32 undef
        @a = alias i32, i32 addrspace(3)* @g
        @llvm.used = appending global [1 x i8*] [i8* bitcast (void (i32**)* @f to i8*)]
        define void @f(i32** %p) { %q = bitcast i32** %p to i8* ret void }";
    expect![[r#"
        %node = type { ptr addrspace(1), ptr, ptr }

        @g = addrspace(3) global i32 undef
        @a = alias i32, ptr addrspace(3) @g
        @llvm.used = appending global [1 x ptr] [ptr @f]

        define void @f(ptr %p) {
          %q = bitcast ptr %p to ptr
          ret void
        }
    "#]]
    .assert_eq(&reprint(text).unwrap());
}

#[test]
fn expressions_that_llvm_dropped_become_instructions() {
    let text = "@g = global i8 0
        define i64 @f(ptr nocapture %p) argmemonly {
          ret i64 select (i1 icmp eq (ptr @g, ptr null), i64 zext (i32 ptrtoint (ptr @g to i32) to i64), i64 1)
        }";
    expect![[r#"
        @g = global i8 0

        define i64 @f(ptr nocapture %p) argmemonly {
          %1 = icmp eq ptr @g, null
          %2 = zext i32 ptrtoint (ptr @g to i32) to i64
          %3 = select i1 %1, i64 %2, i64 1
          ret i64 %3
        }
    "#]]
    .assert_eq(&reprint(text).unwrap());
}

#[test]
fn debug_intrinsics_stay_calls() {
    let text = "
define void @f(i32 %x) {
  call void @llvm.dbg.value(metadata i32 %x, metadata !0, metadata !DIExpression())
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!0 = !{}
";
    assert_eq!(reprint(text).unwrap(), text);
}

#[test]
fn a_renamed_word_of_debug_information_is_brought_up_to_date() {
    let written =
        reprint("!0 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)").unwrap();
    assert_eq!(written, "\n!0 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: null)\n");
}

#[test]
fn numbers() {
    // The right side is what LLVM 23 itself makes of the left.
    let cases = [
        ("float 1.000000e-01", "float 0x3FB99999A0000000"),
        ("float 1.401300e-45", "float 0x36A0000000000000"),
        ("float f0x3F800000", "float 1.000000e+00"),
        ("float 0x1.8p3", "float 1.200000e+01"),
        ("float +qnan", "float 0x7FF8000000000000"),
        ("float +snan(0x200000)", "float 0x7FF4000000000000"),
        ("double -inf", "double 0xFFF0000000000000"),
        ("half -snan(0x1)", "half 0xHFC01"),
        ("half 1.0", "half 0xH3C00"),
        ("x86_fp80 1.000000e-01", "x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD"),
        ("fp128 1.000000e-01", "fp128 0xL999999999999999A3FFB999999999999"),
        ("i8 300", "i8 44"),
        ("i16 u0xFF", "i16 255"),
        ("i16 s0xFF", "i16 -1"),
    ];
    for (from, to) in cases {
        assert_eq!(reprint(format!("@g = global {from}")).unwrap(), format!("@g = global {to}\n"));
    }
    assert_eq!(reprint("!0 = !{float +nan(0x1)}").unwrap(), "\n!0 = !{float 0x7FF8000020000000}\n");
}

#[test]
fn attributes_and_assembly_of_llvm_23() {
    let text = r#"module asm "one" "two"
        declare cc 91 void @f() denormal_fpenv(ieee, float: preservesign|dynamic) memory(read, target_mem: none)"#;
    expect![[r#"
        module asm "one"
        module asm "two"

        declare amdgpu_kernel void @f() "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,dynamic" memory(read, target_mem0: none, target_mem1: none)
    "#]].assert_eq(&reprint(text).unwrap());
}
