//! The cache of one function's analyses.

use std::{any::Any, cell::RefCell, sync::Arc};

/// The analyses of one function that are up to date, one of each type.
#[derive(Debug, Default)]
pub struct Analyses(RefCell<Vec<Box<dyn Any>>>);

impl Analyses {
    /// Forgets them all, since the function has changed.
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }

    pub(crate) fn get_or<T: Any>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.borrow().iter().find_map(|known| known.downcast_ref().cloned());
        known.unwrap_or_else(|| {
            let new = Arc::new(compute());
            self.0.borrow_mut().push(Box::new(Arc::clone(&new)));
            new
        })
    }
}
