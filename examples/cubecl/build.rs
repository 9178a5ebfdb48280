//! Links LLVM 23's runtime library, which is all that is packaged of it.

fn main() {
    let folder = std::env::var("LLVM_23_LIB")
        .expect("LLVM_23_LIB names the folder of libLLVM-23; `run` sets it");
    println!("cargo::rerun-if-env-changed=LLVM_23_LIB");
    println!("cargo::rustc-link-search={folder}");
    println!("cargo::rustc-link-lib=LLVM-23");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
}
