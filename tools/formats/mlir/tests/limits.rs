//! What MLIR cannot hold is a note where it is a hint, and an error where it carries meaning.

use pliron::{context::Context, location::Location};
use wavefold_ll::Source;

fn line(location: &Location) -> i32 {
    match location {
        Location::SrcPos { pos, .. } => pos.line,
        _ => 0,
    }
}

/// The text and the notes, or the error. Each message starts with its line.
fn write(input: &str) -> Result<(String, Vec<String>), String> {
    let (ctx, remarks) = (&mut Context::new(), &mut Vec::new());
    let source = Source::new("input.ll", input.to_owned(), None).expect("valid IR");
    let module = source.read_module(ctx).expect("valid IR");
    let text = wavefold_mlir_text::write(ctx, &module, remarks)
        .map_err(|error| format!("{}: {}", line(&error.loc), error.err))?;
    let notes =
        remarks.iter().map(|(location, _, message)| format!("{}: {message}", line(location)));
    Ok((text, notes.collect()))
}

#[test]
fn each_kind_of_dropped_hint_is_one_note_at_its_first_place() {
    let input = "define amdgpu_kernel void @k(ptr nofree writable %p) !kernel_arg_type !0 {
          %a = load i32, ptr %p, !range !1
          %b = load i32, ptr %p, !range !1
          %c = icmp samesign ult i32 %a, %b
          ret void
        }
        !0 = !{!\"int*\"}
        !1 = !{i32 0, i32 8}";
    let (text, notes) = write(input).unwrap();
    assert!(text.contains("{llvm.nofree}"));
    assert_eq!(
        notes,
        [
            "1: MLIR cannot hold `!kernel_arg_type` metadata: dropped in 1 place",
            "2: MLIR cannot hold `!range` metadata: dropped in 2 places",
            "4: MLIR cannot hold `samesign` on `icmp`: dropped in 1 place",
            "1: MLIR cannot hold the parameter attribute `writable`: dropped in 1 place",
        ]
    );
}

#[test]
fn symbols_whose_meaning_would_change_are_errors() {
    let placed = "@v = addrspace(3) global i32 poison, !absolute_symbol !{i32 8, i32 9}
                  define ptr addrspace(3) @f() { ret ptr addrspace(3) @v }";
    for (input, cause) in [
        (placed, "places @v"),
        ("declare amdgpu_ps void @f()", "the calling convention `amdgpu_ps`"),
        ("declare void @f() addrspace(1)", "a function outside address space 0"),
        ("declare void @f(ptr swiftself)", "the parameter attribute `swiftself`"),
    ] {
        let error = write(input).unwrap_err();
        assert!(error.starts_with("1: MLIR cannot hold") && error.contains(cause), "{error}");
    }
}

#[test]
fn instructions_whose_meaning_would_change_are_errors() {
    let constrained = "%r = call float @llvm.experimental.constrained.sqrt.f32(float 2.0, \
                       metadata !\"round.upward\", metadata !\"fpexcept.strict\")";
    for (instruction, cause) in [
        ("%r = call i32 @llvm.amdgcn.lds.kernel.id()", "the kernel ids that LDS tables need"),
        ("%r = call i32 @llvm.read_register.i32(metadata !0)", "the register \"m0\""),
        (constrained, "the metadata arguments of `llvm.experimental.constrained.sqrt.f32`"),
        ("%r = load atomic <2 x i16>, ptr null monotonic, align 4", "an atomic load or store"),
        ("call void asm unwind \"\", \"\"()", "inline assembly that"),
    ] {
        let input = format!("define void @f() {{\n{instruction}\nret void\n}}\n!0 = !{{!\"m0\"}}");
        let error = write(&input).unwrap_err();
        assert!(error.starts_with("2: MLIR cannot hold") && error.contains(cause), "{error}");
    }
}

#[test]
fn metadata_may_be_deep_or_cyclic() {
    let depth = 20_000;
    let mut input = format!(
        "define void @f(ptr %p) {{
           store i8 0, ptr %p, !tbaa !{{!{depth}, !{depth}, i64 0}}
           store i8 1, ptr %p, !tbaa !{{!99999, !99999, i64 0}}
           ret void
         }}
         !99999 = !{{!\"cycle\", !99999, i64 0}}
         !0 = !{{!\"root\"}}\n"
    );
    input.extend((1..=depth).map(|n| format!("!{n} = !{{!\"type{n}\", !{}, i64 0}}\n", n - 1)));
    let (text, notes) = write(&input).unwrap();
    assert_eq!(text.matches("#llvm.tbaa_type_desc").count(), depth);
    assert_eq!(notes, ["3: MLIR cannot hold `!tbaa` metadata: dropped in 1 place"]);
}
