//! Uniformity and cycle analyses.
