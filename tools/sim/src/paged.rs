//! Arrays that take memory only where they were written, and share it with their copies.

use std::ops::Range;
use std::sync::Arc;

/// The elements of one page.
pub(crate) const PAGE: usize = 1 << 12;

#[derive(Clone, Debug, Hash)]
pub(crate) struct Paged<T> {
    len: usize,
    /// What an element holds whose page is absent.
    blank: T,
    pages: Vec<Option<Arc<[T]>>>,
}

/// An array without an end.
impl<T: Default> Default for Paged<T> {
    fn default() -> Self {
        Self { len: usize::MAX, blank: T::default(), pages: Vec::new() }
    }
}

impl<T: Copy + PartialEq> Paged<T> {
    pub fn new(len: usize, blank: T) -> Self {
        Self { len, blank, pages: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn page(&self, number: usize) -> Option<&[T]> {
        self.pages.get(number)?.as_deref()
    }

    #[inline]
    fn slot(&mut self, number: usize) -> &mut Option<Arc<[T]>> {
        if self.pages.len() <= number {
            self.pages.resize(number + 1, None);
        }
        &mut self.pages[number]
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        let stored = self.page(index / PAGE).and_then(|page| page.get(index % PAGE));
        stored.copied().unwrap_or(self.blank)
    }

    /// The elements from `index` to the end of its page.
    #[inline]
    fn rest_of_page(&mut self, index: usize) -> &mut [T] {
        let (blank, size) = (self.blank, (self.len - index / PAGE * PAGE).min(PAGE));
        let page = self.slot(index / PAGE).get_or_insert_with(|| vec![blank; size].into());
        &mut Arc::make_mut(page)[index % PAGE..]
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        if self.get(index) != value {
            self.rest_of_page(index)[0] = value;
        }
    }

    pub fn copy_in(&mut self, mut index: usize, mut elements: &[T]) {
        while !elements.is_empty() {
            let (first, rest) = elements.split_at(elements.len().min(PAGE - index % PAGE));
            self.rest_of_page(index)[..first.len()].copy_from_slice(first);
            (index, elements) = (index + first.len(), rest);
        }
    }

    pub fn fill(&mut self, mut range: Range<usize>, value: T) {
        let mut whole: Option<Arc<[T]>> = None;
        while !range.is_empty() {
            let count = range.len().min(PAGE - range.start % PAGE);
            if count == PAGE {
                let page = whole.get_or_insert_with(|| vec![value; PAGE].into());
                *self.slot(range.start / PAGE) = Some(page.clone());
            } else if (range.start..range.start + count).any(|index| self.get(index) != value) {
                self.rest_of_page(range.start)[..count].fill(value);
            }
            range.start += count;
        }
    }

    /// The elements over and over, or cut short, to make `len` of them.
    pub fn cycled(&self, len: usize) -> Self {
        let mut cycled = Self::new(len, self.blank);
        if self.pages.is_empty() {
            return cycled;
        }
        let shared = if self.len.is_multiple_of(PAGE) { len / PAGE } else { 0 };
        let page = |number| self.pages.get(number % (self.len / PAGE)).cloned().flatten();
        cycled.pages = (0..shared).map(page).collect();
        (shared * PAGE..len).for_each(|index| cycled.set(index, self.get(index % self.len)));
        cycled
    }

    /// The elements that are not blank, with their indices.
    pub fn entries(&self) -> impl Iterator<Item = (usize, T)> {
        let pages = (0..self.pages.len()).filter_map(|number| Some((number, self.page(number)?)));
        let elements = pages.flat_map(|(number, page)| (number * PAGE..).zip(page.iter().copied()));
        elements.filter(|(_, element)| *element != self.blank)
    }

    /// Whether the page is seen at a glance to be the same in both.
    pub fn has_same_page(&self, other: &Self, number: usize) -> bool {
        match (self.page(number), other.page(number)) {
            (None, None) => self.blank == other.blank,
            (Some(a), Some(b)) => std::ptr::eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl Paged<u8> {
    /// Eight bytes as a little-endian number.
    #[inline]
    pub fn word(&self, offset: usize) -> u64 {
        let at = offset % PAGE;
        u64::from_le_bytes(match self.page(offset / PAGE).map(|page| page.get(at..at + 8)) {
            Some(Some(bytes)) => bytes.try_into().expect("eight bytes"),
            None if at + 8 <= PAGE => [self.blank; 8],
            _ => std::array::from_fn(|byte| self.get(offset + byte)),
        })
    }

    /// Sets up to eight bytes, and tells whether that changed any.
    #[inline]
    pub fn set_word(&mut self, offset: usize, size: usize, word: u64) -> bool {
        if (self.word(offset) ^ word).unbounded_shl(64 - 8 * size as u32) == 0 {
            return false;
        }
        self.copy_in(offset, &word.to_le_bytes()[..size]);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_may_lie_across_pages_and_a_copy_keeps_its_own() {
        let mut bytes = Paged::new(2 * PAGE + 3, 0xffu8);
        assert!(bytes.set_word(PAGE - 2, 4, 0x0403_0201));
        let copy = bytes.clone();
        assert!(!bytes.set_word(PAGE, 2, 0x0403));
        bytes.fill(PAGE..2 * PAGE + 1, 7);
        assert_eq!(copy.word(PAGE - 3), 0xffff_ff04_0302_01ff);
        assert_eq!(bytes.word(PAGE - 2) as u32, 0x0707_0201);
        assert_eq!(bytes.word(2 * PAGE) as u16, 0xff07);
        assert!(bytes.has_same_page(&copy, 0) && !bytes.has_same_page(&copy, 1));
    }
}
