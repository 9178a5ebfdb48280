//! Selection of SPIR-V instructions for OpenCL.
