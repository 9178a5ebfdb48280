//! Input up to a limit is read on a thread's usual stack, and input past it is refused.

use wavefold_ll::limits::NESTING;

use crate::{from_pliron, reprint, to_pliron};

/// Texts that nest each thing that can be nested.
fn nested(depth: usize) -> [String; 6] {
    let around =
        |open: &str, middle: &str, close: &str| open.repeat(depth) + middle + &close.repeat(depth);
    let chain = (1..depth).map(|level| format!("%t{level} = type {{ %t{} }}\n", level - 1));
    let (forwards, backwards): (String, String) = (chain.clone().collect(), chain.rev().collect());
    [
        format!("@g = global {} zeroinitializer", around("[1 x ", "i8", "]")),
        format!("@g = global {} poison", around("{", "i8", "}")),
        format!("@g = global ptr {}", around("getelementptr (i8, ptr ", "@g", ", i32 1)")),
        format!("!0 = {}", around("!{", "", "}")),
        format!("%t0 = type {{}}\n{forwards}"),
        format!("{backwards}%t0 = type {{}}"),
    ]
}

#[test]
fn nesting_up_to_the_limit_is_read() {
    for text in nested(NESTING as usize - 1) {
        let written = reprint(&text).unwrap();
        assert_eq!(reprint(&written).unwrap(), written);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for text in nested(NESTING as usize + 2).into_iter().chain(nested(200_000).into_iter().take(4))
    {
        let error = reprint(text).unwrap_err();
        assert!(error.ends_with("this is nested over the limit of 256 levels"), "{error}");
    }
}

#[test]
fn pliron_text_has_limits_too() {
    let global = |ty: String| format!("builtin.module @m {{ ^b(): llvm.global @g : {ty} [] }}");
    let arrays = |depth| {
        global("llvm.array [1 x ".repeat(depth) + "builtin.integer i8" + &"]".repeat(depth))
    };
    assert!(from_pliron(&arrays(NESTING as usize)).is_ok());
    for text in [arrays(1000), arrays(200_000), global("builtin.integer i4000000000".into())] {
        let error = from_pliron(&text).unwrap_err();
        assert!(error.contains("over the limit"), "{error}");
    }
}

#[test]
fn sizes_are_limited() {
    let aliases: String =
        (1..40).map(|n| format!("%a{n} = type [1 x {{%a{0}, %a{0}}}]\n", n - 1)).collect();
    let texts = [
        ("@g = external global i65537".into(), "1 to 65536 bits"),
        ("@g = external global <65537 x i8>".into(), "length of 1 to 65536"),
        ("@g = external global i8, align 4294967296".into(), "over the limit of 2147483648"),
        (format!("%a0 = type i8\n{aliases}"), "over the limit of 4096 parts"),
    ];
    for (text, cause) in texts {
        let error = reprint(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_vast_zeroinitializer_is_never_spelled_out() {
    let text = "@g = global [34359738368 x i8] zeroinitializer\n";
    assert_eq!(from_pliron(&to_pliron(text)).unwrap(), text);
}
