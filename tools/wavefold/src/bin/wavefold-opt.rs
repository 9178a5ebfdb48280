//! Reads LLVM IR, runs a pipeline and writes the result.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wavefold::Driver::new("wavefold-opt").main()
}
