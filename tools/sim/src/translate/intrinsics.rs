//! Calls of `llvm.*` intrinsics. The table in the dialects says what each is; these say what it gives.

mod amdgcn;
mod buffers;
mod call;
mod direct;
mod generic;
mod lanes;
mod masked;
mod matrices;
mod packed;

pub(super) use call::IntrinsicCall;
