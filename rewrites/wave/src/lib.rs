//! Lowering of portable wave operations to AMD's.
