//! `llvm.masked.{load,store,gather,scatter}`, element by element.

use super::call::IntrinsicCall;
use crate::program::{Manner, Pointer};
use crate::shape::{Part, Scalar, Shape};
use crate::translate::emitter::{Emitter, Supported};

impl IntrinsicCall<'_> {
    /// Older forms have an alignment before the mask, so the mask is counted from the end.
    pub(super) fn masked_load(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let [pointers, .., mask, others] = self.arguments else { return Err(self.unknown()) };
        let elements = others.iter().zip(mask).enumerate().map(|(index, (other, wanted))| {
            let (pointer, shape) = self.masked_element(e, pointers, index, other, wanted)?;
            let loaded = e.load(pointer, &shape, Manner::PLAIN);
            Ok(e.select(wanted.reg(), &loaded[0], other))
        });
        elements.collect()
    }

    pub(super) fn masked_store(&self, e: &mut Emitter) -> Supported<()> {
        let [values, pointers, .., mask] = self.arguments else { return Err(self.unknown()) };
        for (index, (value, wanted)) in values.iter().zip(mask).enumerate() {
            let (pointer, shape) = self.masked_element(e, pointers, index, value, wanted)?;
            e.store(pointer, &shape, Manner::PLAIN, std::slice::from_ref(value));
        }
        Ok(())
    }

    /// Where an element is, which is nowhere if it is not wanted.
    fn masked_element(
        &self,
        e: &mut Emitter,
        pointers: &[Part],
        index: usize,
        element: &Part,
        wanted: &Part,
    ) -> Supported<(Pointer, Shape)> {
        let shape = Shape::scalar(element.scalar);
        let address = match pointers {
            [first] if element.width().is_multiple_of(8) => {
                let offset = e.integer(Scalar::Int(64), (index as u64 * shape.size) as i64);
                e.offset_pointer(first, &offset)
            }
            _ => pointers.get(index).ok_or_else(|| self.unknown())?.clone(),
        };
        let pointer = e.pointer(&address, self.casts)?;
        let (all, none) = (pointer.room.unwrap_or_else(|| e.constant(u64::MAX)), e.constant(0));
        Ok((Pointer { room: Some(e.select_word(wanted.reg(), all, none)), ..pointer }, shape))
    }
}
