//! A writer for MLIR's llvm and rocdl dialects.
