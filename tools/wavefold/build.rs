//! Links the binaries at a fixed address on GNU/Linux.
//!
//! pliron registers every op of every dialect, which leaves some 180,000 pointers for the loader to
//! relocate. That takes longer than lowering a small file.

fn main() {
    let cfg = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if cfg("OS") == "linux" && cfg("ENV") == "gnu" && !cfg("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
