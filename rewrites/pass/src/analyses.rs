//! The cache of one function's analyses.

use std::{any::Any, cell::RefCell, rc::Rc, sync::Arc};

/// The analyses of one function that are up to date, one of each type. A clone is the same cache.
#[derive(Clone, Debug, Default)]
pub struct Analyses(Rc<RefCell<Vec<Box<dyn Any>>>>);

impl Analyses {
    /// Forgets them all, since the function has changed.
    pub fn clear(&mut self) {
        self.0.borrow_mut().clear();
    }

    /// The analysis of this type. It is for code that may come to need one while it cannot hold the scope.
    pub fn get_or<T: Any>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.borrow().iter().find_map(|known| known.downcast_ref().cloned());
        known.unwrap_or_else(|| {
            let new = Arc::new(compute());
            self.0.borrow_mut().push(Box::new(Arc::clone(&new)));
            new
        })
    }
}
