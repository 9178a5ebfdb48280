//! Any text is refused, or else can be printed and handed to the `.ll` writer.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pliron::context::Context;
use wavefold_ll::{pliron_text, write_module};

fuzz_target!(|text: &str| {
    let ctx = &mut Context::new();
    if let Ok(module) = pliron_text::read(ctx, "input.pliron", text) {
        pliron_text::write(ctx, &module);
        // An op that is not lowered yet is an error here, and no fault.
        let _ = write_module(ctx, &module);
    }
});
