//! `llvm.masked.{load,store,gather,scatter}`, element by element.

use super::Intrinsic;
use crate::abi::OUTSIDE_BUFFER;
use crate::program::Pointer;
use crate::translate::access::Manner;
use crate::translate::emitter::{Emitter, Supported};
use crate::translate::shape::{Part, Scalar, Shape};

impl Intrinsic<'_> {
    /// Older forms have an alignment before the mask, so the mask is counted from the end.
    pub(super) fn masked_load(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let [pointers, .., mask, others] = self.arguments else { return Err(self.unknown()) };
        let elements = others.iter().zip(mask).enumerate().map(|(index, (other, wanted))| {
            let (pointer, shape) = self.masked_element(e, pointers, index, other, wanted)?;
            let loaded = e.load(pointer, &shape, Manner { align: 1, ..Manner::default() });
            Ok(e.select(wanted.reg(), &loaded[0], other))
        });
        elements.collect()
    }

    pub(super) fn masked_store(&self, e: &mut Emitter) -> Supported<()> {
        let [values, pointers, .., mask] = self.arguments else { return Err(self.unknown()) };
        for (index, (value, wanted)) in values.iter().zip(mask).enumerate() {
            let (pointer, shape) = self.masked_element(e, pointers, index, value, wanted)?;
            let manner = Manner { align: 1, ..Manner::default() };
            e.store(pointer, &shape, manner, std::slice::from_ref(value));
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
        let (pointer, nowhere) =
            (e.pointer(&address, shape.size, self.casts)?, e.constant(OUTSIDE_BUFFER));
        let address = e.select_word(wanted.reg(), pointer.address, nowhere);
        Ok((Pointer { address, ..pointer }, shape))
    }
}
