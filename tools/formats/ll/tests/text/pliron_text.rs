//! pliron's text: its stored form, its comments and its faults.

use expect_test::expect;
use wavefold_ll::pliron_text::looks_like;

use crate::{SAMPLES, from_pliron, reprint, to_pliron};

/// Files that version 1 wrote. They are never regenerated: every later release must read them.
const VERSION_1: [&str; 3] = [
    include_str!("../samples/symbols.pliron"),
    include_str!("../samples/instructions.pliron"),
    include_str!("../samples/debug-info.pliron"),
];

/// pliron's text has no attribute groups, so what it gives back has each one written in place.
fn without_groups(sample: &str) -> String {
    let groups = sample.lines().filter_map(|line| {
        line.strip_prefix("attributes ")?.strip_suffix(" }")?.split_once(" = { ")
    });
    let rest: Vec<_> = sample.lines().filter(|line| !line.starts_with("attributes ")).collect();
    let inline = |text: String, (name, group): (&str, &str)| {
        text.replace(name, &group.replace("alignstack=16", "alignstack(16)"))
    };
    reprint(groups.fold(rest.join("\n"), inline)).unwrap()
}

#[test]
fn samples_survive() {
    for sample in SAMPLES {
        assert_eq!(from_pliron(&to_pliron(sample)).unwrap(), without_groups(sample));
    }
}

#[test]
fn files_of_version_1_are_still_read() {
    for (stored, sample) in VERSION_1.into_iter().zip(SAMPLES) {
        assert!(stored.starts_with("// wavefold pliron text, version 1\n"));
        assert_eq!(from_pliron(stored).unwrap(), without_groups(sample));
    }
}

#[test]
fn comments_are_passed_over() {
    let text = "; RUN: x\r\n  // {\r\nbuiltin.module @m { // \"\n ^b():\n  ; }\n  llvm.global @g : builtin.integer i8 [llvm_symbol_name: builtin.string \"a//b\"] }";
    assert!(looks_like(text.as_bytes()));
    assert_eq!(from_pliron(text).unwrap(), "@\"a//b\" = external global i8\n");
    assert_eq!(from_pliron(&text.replace('\n', "\r")), from_pliron(text));
    assert!(!SAMPLES.iter().any(|sample| looks_like(sample.as_bytes())));
}

#[test]
fn faults_have_a_position_and_a_cause() {
    let module = |op: &str| format!("builtin.module @m {{ ^b():\n{op}\n}}");
    let texts = [
        "// wavefold pliron text, version 2\n".into(),
        "builtin.module @m { ^b():".into(),
        module("llvm.nothing"),
        module("llvm.global @g : llvm.struct <a { llvm.struct <a> } : Unpacked> []"),
        module("llvm.global @g : builtin.integer i8 [] = builtin.integer <1: i32>"),
        module(
            "llvm.func @f: llvm.func <llvm.void () variadic = false> [] { ^e(): llvm.return x }",
        ),
    ];
    expect![[r#"
        1:34: only version 1 of this format is read: convert the file to LLVM IR with the release that wrote it
        1:26: expected `}`, found end of input
        2:1: Unregistered Op llvm.nothing
        2:1: a type here contains itself, or is nested over the limit
        2:1: this constant does not fit its type
        2:60: Identifier x was not resolved to any definition in the scope
    "#]].assert_eq(&texts.map(|text| from_pliron(&text).unwrap_err() + "\n").concat());
}
