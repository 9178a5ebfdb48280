//! The `amdgcn` intrinsics that make and use buffer descriptors.

use wavefold_dialects::amdgpu::BufferAtomic;

use super::call::IntrinsicCall;
use crate::abi::DescriptorLayout;
use crate::arithmetic::IntOp;
use crate::program::Manner;
use crate::shape::{Part, Scalar};
use crate::translate::emitter::{Emitter, Supported};

impl IntrinsicCall<'_> {
    /// The flags choose formats and swizzling, which plain accesses ignore.
    pub(super) fn make_descriptor(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let DescriptorLayout { base, stride, records } =
            DescriptorLayout::of(&self.environment.target);
        let result = self.result_scalar()?;
        let mut fields = [(base, self.part(0)?), (stride, self.part(1)?), (records, self.part(2)?)];
        fields.sort_by_key(|&((first, _), _)| first);
        let mut pieces = vec![e.integer(Scalar::Int(result.width().saturating_sub(128)), 0)];
        let mut end = 0;
        for ((first, width), value) in fields {
            pieces.extend([
                e.integer(Scalar::Int(first - end), 0),
                e.resize(value, Scalar::Int(width), false),
            ]);
            end = first + width;
        }
        pieces.push(e.resize(self.part(3)?, Scalar::Int(128 - end), false));
        Ok(e.bitcast(&pieces, &[result]))
    }

    /// `{raw,struct}[.ptr].buffer.{load,store,atomic.OP}`
    pub(super) fn buffer_access(
        &self,
        e: &mut Emitter,
        name: &str,
    ) -> Supported<Option<Vec<Part>>> {
        let Some((form @ ("raw" | "raw.ptr" | "struct" | "struct.ptr"), access)) =
            name.split_once(".buffer.")
        else {
            return Ok(None);
        };
        let values = match access {
            "load" => 0,
            "atomic.cmpswap" => 2,
            _ => 1,
        };
        let index = if form.starts_with("struct") { Some(self.part(values + 1)?) } else { None };
        let offsets = values + 1 + usize::from(index.is_some());
        let offset = Part::new(
            Scalar::Int(32),
            e.int(IntOp::Add, 32, self.reg(offsets)?, self.reg(offsets + 1)?),
        );
        let pointer = e.buffer_pointer(self.parts(values)?, index, &offset);
        let volatile = self.meaning.volatile;
        let manner = if self.meaning.atomic {
            Manner::RELAXED
        } else {
            Manner { volatile, ..Manner::PLAIN }
        };
        Ok(match access {
            "load" => Some(e.load(pointer, self.shape, manner)),
            "store" => {
                e.store(pointer, self.shape, manner, self.parts(0)?);
                Some(Vec::new())
            }
            "atomic.cmpswap" => {
                let mut results =
                    e.compare_swap(pointer, self.shape, manner, self.parts(1)?, self.parts(0)?);
                results.pop();
                Some(results)
            }
            _ => match BufferAtomic::of_intrinsic(self.full_name) {
                Some(BufferAtomic { kind, .. }) => {
                    Some(e.update(pointer, self.shape, manner, kind, self.parts(0)?)?)
                }
                None => None,
            },
        })
    }
}
