//! A lossless reader and writer for LLVM IR text.
