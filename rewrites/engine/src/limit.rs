//! A limit on firings, to find the first one that does harm.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::remark::Remark;

/// Lets a number of rewrites happen, and then no more. Clones count together.
///
/// It does not count [`convert`](crate::convert) or a [required](crate::PatternSet::required) set,
/// so the output stays valid at every number. Which rewrites come first is fixed only on one thread.
#[derive(Clone, Debug)]
pub struct Limit(Arc<Mutex<Count>>);

#[derive(Debug)]
struct Count {
    allowed: usize,
    used: usize,
    last: Option<Remark>,
}

impl Limit {
    /// With `usize::MAX` it only counts.
    pub fn new(rewrites: usize) -> Self {
        Self(Arc::new(Mutex::new(Count { allowed: rewrites, used: 0, last: None })))
    }

    fn count(&self) -> MutexGuard<'_, Count> {
        self.0.lock().expect("counting does not panic")
    }

    /// How many rewrites it has let happen.
    pub fn used(&self) -> usize {
        self.count().used
    }

    /// The firing that used the limit up, if one did.
    pub fn last(&self) -> Option<Remark> {
        self.count().last.clone()
    }

    pub(crate) fn admits(&self, firing: impl FnOnce() -> Remark) -> bool {
        let mut count = self.count();
        if count.used == count.allowed {
            return false;
        }
        count.used += 1;
        if count.used == count.allowed {
            count.last = Some(firing());
        }
        true
    }
}
