//! The gpu and amdgpu dialects, and what pliron-llvm's dialect lacks.
