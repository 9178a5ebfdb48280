//! Each fault is reported with its line, its column and its cause.

use expect_test::{Expect, expect};

use crate::{SAMPLES, reprint};

fn check(texts: impl IntoIterator<Item = impl AsRef<[u8]>>, expected: Expect) {
    expected.assert_eq(
        &texts.into_iter().map(|text| reprint(text).unwrap_err() + "\n").collect::<String>(),
    );
}

/// Each body starts on line 2.
fn check_bodies(bodies: &[&str], expected: Expect) {
    check(
        bodies.iter().map(|body| format!("define void @f(i32 %a, ptr %p) {{\n{body}\n}}")),
        expected,
    );
}

#[test]
fn names() {
    check_bodies(
        &[
            "store i32 %b, ptr %p ret void",
            "%a = add i32 1, 1 ret void",
            "%1 = add i32 1, 1 %1 = add i32 1, 1 ret void",
            "br label %nowhere",
            "br label %a",
            "br label %b b: br label %b b: ret void",
            "call void @g() ret void",
            "ret void, !dbg !7",
            "%x = load %missing, ptr %p ret void",
            "%x = store i32 0, ptr %p ret void",
        ],
        expect![[r#"
            2:11: `%b` is not defined
            2:1: `%a` is defined twice
            2:19: `%1` is repeated or out of order: the next free number is 2
            2:10: `%nowhere` is not defined
            2:10: `%a` is a value, not a block
            2:28: `b:` is defined twice
            2:11: `@g` is not defined
            2:16: `!7` is not defined
            2:11: expected a type, and `%missing` names none
            2:1: this `store` has no value to name
        "#]],
    );
    check(
        [
            "@g = global i8 0\n@g = global i8 1",
            "%t = type {}\n%t = type {}",
            "!0 = !{}\n!0 = !{}",
            "!0 = !{!1}",
            "!0 = !{ptr @g}",
            "@g = global i8 0, comdat($c)",
        ],
        expect![[r#"
            2:1: `@g` is defined twice
            2:1: the type `%t` is defined twice
            2:1: `!0` is defined twice
            1:8: `!1` is not defined
            1:12: `@g` is not defined
            1:19: the comdat `$c` is not defined
        "#]],
    );
}

#[test]
fn types() {
    check_bodies(
        &[
            "%x = add i64 %a, 1 ret void",
            "%x = add i64 %y, 1 %y = add i32 1, 1 ret void",
            "%x = fadd i32 %a, %a ret void",
            "%x = zext i32 %a to i8 ret void",
            "ret i32 0",
            "store float 1, ptr %p ret void",
            "store float 0x3FB999999999999A, ptr %p ret void",
            "store [2 x i8] [i8 1], ptr %p ret void",
            "store ptr addrspace(3) @f, ptr %p ret void",
            "call void (i8) @f(i32 0) ret void",
            "%x = getelementptr {i8}, ptr %p, i32 0, i32 1 ret void",
            "%x = shufflevector <1 x i8> poison, <1 x i8> poison, <1 x i32> <i32 2> ret void",
            "%x = load atomic i32, ptr %p release, align 4 ret void",
            "%x = load i32, ptr %p, align 3 ret void",
        ],
        expect![[r#"
            2:14: `%a` has the type `i32`, but is used as `i64`
            2:20: `%y` has the type `i32`, but is used as `i64`
            2:1: `fadd` takes two floats of one type; this one is (i32, i32) -> (i32)
            2:1: `zext` cannot convert between these types; this one is (i32) -> (i8)
            2:5: expected the type `void`, found `i32`
            2:13: `1` is not a value of type `float`
            2:13: `0x3FB999999999999A` is not a value of type `float`
            2:16: `[2 x i8]` has more than 1 members
            2:24: `@f` has the type `ptr`, but is used as `ptr addrspace(3)`
            2:6: the arguments do not fit the type `void (i8)`
            2:41: `{ i8 }` has no such member
            2:54: this mask chooses beyond the 2 elements
            2:30: `load atomic` cannot be `release` here
            2:30: the alignment 3 is not a power of two
        "#]],
    );
    check(
        ["%t = type { [1 x %t] }", "target datalayout = \"e-q\""],
        expect![[r#"
        1:18: the type `%t` contains itself
        1:8: `q` is not valid in a data layout
    "#]],
    );
}

#[test]
fn control_flow() {
    check_bodies(
        &[
            "%x = phi i32 ret void",
            "br label %b b: %x = phi i32 [0, %b] ret void",
            "br i1 true, label %b, label %c c: br label %b b: %x = phi i32 [0, %0] ret void",
            "br i1 true, label %b, label %b b: %x = phi i32 [0, %0], [1, %0] ret void",
            "br label %b b: %x = phi i32 [0, %0], [0, %0] ret void",
            "br i1 true, label %b, label %c\nb: %x = add i32 1, 1 br label %c\nc: store i32 %x, ptr %p ret void",
            "%x = add i32 %x, 1 ret void",
            "a.0: br label %a.0",
            "%x = add i32 1, 1",
            "switch i32 %a, label %b [i32 1, label %b i32 1, label %b] b: ret void",
        ],
        expect![[r#"
            2:1: a phi must be at the start of a block, and not of the first
            2:33: `%b` does not branch to the block of this phi
            2:50: this phi has inputs for 1 of the 2 edges into its block
            2:61: this phi has different inputs from `%0`
            2:42: this phi has more inputs from `%0` than there are edges
            4:4: the definition of %x does not dominate this use
            2:1: the definition of %x does not dominate this use
            2:6: nothing may branch to the first block
            3:1: expected a terminator such as `br` or `ret`, found `}`
            2:46: the case `1` is repeated
        "#]],
    );
}

#[test]
fn syntax_that_is_refused_names_the_way_out() {
    check_bodies(
        &[
            "invoke void @f() to label %b unwind label %b",
            "indirectbr ptr %p, []",
            "%x = load <vscale x 2 x i8>, ptr %p ret void",
            "%x = load i8, ptr* %p ret void",
            "%x = load b8, ptr %p ret void",
            "%x = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic ret void",
        ],
        expect![[r#"
            2:1: `invoke` is not supported: GPUs have no exceptions; compile with -fno-exceptions, or run `opt -passes=lower-invoke,simplifycfg`
            2:1: `indirectbr` is not supported: blocks have no addresses here; use `br` or `switch` in place of a computed goto or `asm goto`
            2:12: `vscale` is not supported: GPUs have no scalable vectors; use a fixed length
            2:18: `ptr*` mixes a typed pointer with an opaque one: write `ptr`
            2:11: `b8` is not supported: LLVM 22, which reads our output, has no byte types; use the integer type of that width
            2:16: `fmaximumnum` is not supported: it is new in LLVM 23; write a `cmpxchg` loop, or one atomic for each element
        "#]],
    );
    check(
        [
            "@g = ifunc void (), ptr @g",
            "^0 = module: ()",
            "@g = global i8 0 target triple = \"amdgcn\"",
        ],
        expect![[r#"
        1:6: `ifunc` is not supported: GPU loaders run no resolvers; call the chosen function directly
        1:1: ThinLTO summaries are not supported: compile without -flto=thin
        1:18: `target` must come before everything else in the file
    "#]],
    );
}

#[test]
fn cut_off_and_foreign_files() {
    check(
        [
            &b"define void @f() {\n  ret void"[..],
            b"declare void @f(i32",
            b"@g = global [2 x i8] c\"a",
            b"!0 = !{i32 1,",
            b"!0 = !DIFile(! filename: \"a\")",
            b"\x7fELF",
            b"int main() {}",
        ],
        expect![[r#"
            1:18: this `{` is never closed: is the file cut off?
            1:20: expected `,` or `)`, found the end of the file
            1:22: this is a string or comment that is never closed
            1:14: expected `}`, found the end of the file
            1:16: expected `{` or a string after `!`, found `filename:`
            1:1: expected a function, a global, a type, attributes or metadata, found the byte 0x7F, which may stand only in quotes or in a comment
            1:1: expected a function, a global, a type, attributes or metadata, found `int`
        "#]],
    );
}

#[test]
fn a_file_cut_anywhere_inside_a_function_is_refused() {
    let sample = SAMPLES[1];
    let (start, end) = (sample.find("define").unwrap(), sample.find("\n}").unwrap());
    for length in start + 1..=end {
        assert!(reprint(&sample[..length]).is_err(), "{}", &sample[..length]);
    }
}
