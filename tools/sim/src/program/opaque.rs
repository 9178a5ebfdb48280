//! A part of a program that has no fingerprint.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

/// What cannot be compared, such as a closure. No two hashes of it are the same.
pub(crate) struct Opaque<T>(pub T);

impl<T> Hash for Opaque<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        static HASHED: AtomicU64 = AtomicU64::new(0);
        HASHED.fetch_add(1, Ordering::Relaxed).hash(state);
    }
}
