//! Looking up an op's attributes.

use pliron::{
    attribute::{AttrObj, Attribute, AttributeDict},
    identifier::Identifier,
};

/// pliron hashes the key's text. An op has so few attributes that comparing each is faster.
pub(crate) trait Dictionary {
    fn find_any(&self, key: &Identifier) -> Option<&AttrObj>;

    #[inline]
    fn find<T: Attribute>(&self, key: &Identifier) -> Option<&T> {
        let found: &dyn std::any::Any = &**self.find_any(key)?;
        found.downcast_ref()
    }

    fn discard(&mut self, key: &Identifier);
}

impl Dictionary for AttributeDict {
    #[inline]
    fn find_any(&self, key: &Identifier) -> Option<&AttrObj> {
        let key: &str = key.as_ref();
        let is_key = |other: &str| std::ptr::eq(key, other) || key == other;
        self.0.iter().find(|(other, _)| is_key(other.as_ref())).map(|(_, value)| value)
    }

    fn discard(&mut self, key: &Identifier) {
        if self.find_any(key).is_some() {
            self.0.remove(key);
        }
    }
}
