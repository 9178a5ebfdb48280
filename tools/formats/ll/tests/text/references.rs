//! What the scan finds without reading a body.

use pliron::context::Context;
use wavefold_dialects::{References, SymbolId};
use wavefold_ll::Source;

use crate::{SAMPLES, read};

/// The callees, the symbols whose address is taken, and whether a call is indirect.
fn scanned(body: &str) -> (String, String, bool) {
    let text =
        format!("define void @f(ptr %p) {{ {body} ret void }} declare void @g() @v = global i8 0");
    let module =
        Source::new("test.ll", text, None).unwrap().lazy_module(&mut Context::new()).unwrap();
    let found = &module[SymbolId::new(0)].references;
    let names = |ids: &[SymbolId]| ids.iter().map(|id| module[*id].name.plain()).collect();
    (names(&found.calls), names(&found.addresses), found.calls_indirectly)
}

#[test]
fn calls_are_told_from_addresses() {
    assert_eq!(scanned("call void @\"g\" ; why\n (ptr @v)"), ("g".into(), "v".into(), false));
    assert_eq!(scanned("call void %p(ptr @g)"), ("".into(), "g".into(), true));
    assert_eq!(scanned("call void @v()"), ("".into(), "v".into(), true));
}

#[test]
fn names_strings_comments_and_assembly_call_nothing() {
    let body = "br label %call call: %call.1 = call i32 asm \"call @g(\", \"=v\"() ; call @v\n\
                call void @llvm.donothing(), !call !{}";
    assert_eq!(scanned(body), ("".into(), "".into(), false));
}

#[test]
fn a_name_like_asm_does_not_hide_an_indirect_call() {
    assert!(scanned("%asm = call i32 %p() br label %wasm wasm:").2);
}

#[test]
fn the_scan_agrees_with_the_ops() {
    for sample in &SAMPLES[1..] {
        let ctx = &mut Context::new();
        let module = read(ctx, sample).unwrap();
        for (id, symbol) in module.symbols() {
            assert_eq!(symbol.references, References::of(ctx, module.loaded(id).unwrap(), &module));
        }
    }
}
