//! `wavefold-opt` with the `tiny` dialect and its pass, ready for lit.

fn main() -> std::process::ExitCode {
    wavefold::Driver::new("tiny-opt").with_pass(tiny_dsl::lowering::LOWER_TINY).main()
}
