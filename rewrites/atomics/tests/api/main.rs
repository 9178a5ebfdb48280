//! The public pattern sets, on LLVM's ops and among those of another dialect.

mod foreign;
mod patterns;
