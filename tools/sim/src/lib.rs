//! A simulator of AMD GPU waves.
