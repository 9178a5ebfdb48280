//! The samples are written as the writer writes, so each must come back byte for byte.

use pliron::{context::Context, operation::Operation};
use wavefold_ll::{Reader, Source, Writer, symbol_order, write_epilogue, write_prologue};

use crate::{SAMPLES, from_pliron, reprint, to_pliron};

#[test]
fn samples_come_back_unchanged() {
    for sample in SAMPLES {
        assert_eq!(reprint(sample).unwrap(), sample);
    }
}

#[test]
fn streaming_with_a_context_for_each_symbol_gives_the_same_bytes() {
    for sample in SAMPLES {
        let (source, main) = (Source::new("test.ll", sample, None).unwrap(), &mut Context::new());
        let (module, mut out) = (source.lazy_module(main).unwrap(), String::new());
        write_prologue(main, &module, &mut out).unwrap();
        for id in symbol_order(&module) {
            let ctx = &mut Context::new();
            let op = Reader::new(source.clone()).read_symbol(ctx, &module, id).unwrap();
            Writer::default().write_symbol(ctx, &module, op, &mut out).unwrap();
            Operation::erase(op, ctx);
        }
        write_epilogue(&module, &Default::default(), &mut out);
        assert_eq!(out, sample);
    }
}

#[test]
fn a_source_gives_any_number_of_modules() {
    let source = Source::new("test.ll", SAMPLES[2], None).unwrap();
    let [first, second] = [(); 2].map(|()| source.read_module(&mut Context::new()).unwrap());
    assert_eq!(first.metadata, second.metadata);
    assert_eq!(second.metadata.nodes().count(), 12);
}

#[test]
fn layout_and_comments_change_nothing() {
    for sample in SAMPLES {
        let latin1: Vec<u8> = sample
            .bytes()
            .flat_map(|byte| {
                if byte == b'\n' { b" ; caf\xe9 \"{ call @f(\n".to_vec() } else { vec![byte] }
            })
            .collect();
        let forms = [
            sample.replace('\n', "\r\n").into_bytes(),
            sample.replace('\n', "\r").into_bytes(),
            sample.replace('\n', " ").into_bytes(),
            sample.replace("\n  ", "\n\t").into_bytes(),
            sample.replace('\n', "/* } \" */").into_bytes(),
            sample.trim_end().into(),
            latin1,
        ];
        for form in forms {
            assert_eq!(reprint(form).unwrap(), sample);
        }
    }
}

#[test]
fn strings_keep_bytes_that_are_not_utf8() {
    let written =
        reprint(b"@\"\xe9\" = global [2 x i8] c\"\xff\n\", section \"\xe9\" !0 = !{!\"\xe9\"}")
            .unwrap();
    assert_eq!(
        written,
        "@\"\\E9\" = global [2 x i8] c\"\\FF\\0A\", section \"\\E9\"\n\n!0 = !{!\"\\E9\"}\n"
    );
}

#[test]
fn values_without_names_are_numbered_afresh() {
    let written =
        reprint("define i32 @f(i32, i32 %5) { add i32 %0, %5  %20 = mul i32 %7, 2  ret i32 %20 }")
            .unwrap();
    assert!(
        written.contains(
            "@f(i32 %0, i32 %1) {\n  %3 = add i32 %0, %1\n  %4 = mul i32 %3, 2\n  ret i32 %4\n"
        ),
        "{written}"
    );
}

#[test]
fn an_intrinsic_that_the_input_does_not_declare_stays_so() {
    let text = "
define void @f() {
  %a = call i32 @llvm.umax(i32 1, i32 2)
  %b = call i64 @llvm.umax(i64 1, i64 2)
  ret void
}
";
    assert_eq!(reprint(text).unwrap(), text);
    assert_eq!(from_pliron(&to_pliron(text)).unwrap(), text);
}

#[test]
fn the_triple_can_be_overridden_and_gives_the_layout() {
    let source = Source::new("test.ll", "target triple = \"spirv64\"", Some("amdgcn--")).unwrap();
    let module = source.lazy_module(&mut Context::new()).unwrap();
    assert_eq!((&*module.header.triple, module.layout.pointer_bits(3)), ("amdgcn--", 32));
}
