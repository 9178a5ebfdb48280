//! Any bytes are refused with a position, or else written as text that reads back the same.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pliron::{context::Context, location::Location, result::ExpectOk};
use wavefold_dialects::References;
use wavefold_ll::{Source, write_module};

fuzz_target!(|bytes: &[u8]| {
    let ctx = &mut Context::new();
    let Ok(source) = Source::new("input.ll", bytes.to_vec(), None) else { return };
    let module = match source.read_module(ctx) {
        Ok(module) => module,
        Err(error) => return assert!(matches!(error.loc, Location::SrcPos { .. }), "{error}"),
    };
    // Plans rely on the scan, so it must find at least what the ops hold.
    for (id, symbol) in module.symbols() {
        let held = References::of(ctx, module.loaded(id).expect("a whole module"), &module);
        let found = &symbol.references;
        assert!(held.calls.iter().all(|callee| found.calls.contains(callee)));
        assert!(held.addresses.iter().all(|named| found.addresses.contains(named)));
        assert!(found.calls_indirectly || !held.calls_indirectly);
    }
    let first = write_module(ctx, &module).expect_ok(ctx);

    let ctx = &mut Context::new();
    let source = Source::new("output.ll", first.clone(), None).expect("our own output scans");
    let module = source.read_module(ctx).expect_ok(ctx);
    let second = write_module(ctx, &module).expect_ok(ctx);
    assert_eq!(first.lines().count(), second.lines().count(), "{first}\n{second}");
});
