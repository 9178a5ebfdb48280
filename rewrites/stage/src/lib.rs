//! What a Wavefold pass is, and what it sees.
