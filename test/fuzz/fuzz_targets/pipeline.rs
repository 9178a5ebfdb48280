//! Any string is refused at a column within it, or else gives passes that have names.
#![no_main]

use libfuzzer_sys::fuzz_target;
use wavefold_rewrite::parse_pipeline;

fuzz_target!(|text: &str| match parse_pipeline(text) {
    Ok(passes) => assert!(passes.iter().all(|pass| !pass.name.is_empty())),
    Err(error) => assert!((1..=text.chars().count() + 1).contains(&error.column), "{error}"),
});
