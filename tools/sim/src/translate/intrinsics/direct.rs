//! The `amdgcn` intrinsics that copy between global memory and LDS without a register between.
//! A copy is done at once, so a missing wait for it is not noticed.

use super::call::IntrinsicCall;
use crate::arithmetic::IntOp;
use crate::program::{Id, Manner, Pointer, WaveOp};
use crate::shape::{Part, Scalar, Shape};
use crate::translate::emitter::{Emitter, Supported};

fn shape_of(bytes: u64) -> Shape {
    Shape::vector(Scalar::Int(8 * bytes.min(4) as u32), bytes.div_ceil(4) as usize)
}

impl IntrinsicCall<'_> {
    /// Tells whether the intrinsic is such a copy.
    pub(super) fn direct_copy(&self, e: &mut Emitter, name: &str) -> Supported<bool> {
        match name.replace(".async", "").rsplit_once('.').unwrap_or_default() {
            ("global.load" | "load.to", "lds") => {
                let size = self.copied_size(e)?;
                let source = self.offset_argument(e, 0, self.part(3)?)?;
                self.gather_to_lds(e, source, size, self.part(3)?)?;
            }
            (
                form @ ("raw.buffer.load"
                | "raw.ptr.buffer.load"
                | "struct.buffer.load"
                | "struct.ptr.buffer.load"),
                "lds",
            ) => {
                let size = self.copied_size(e)?;
                let index = form.starts_with("struct").then(|| self.part(3)).transpose()?;
                let offsets = 3 + usize::from(index.is_some());
                let offset = e.int(IntOp::Add, 32, self.reg(offsets)?, self.reg(offsets + 1)?);
                let offset = e.int(IntOp::Add, 32, offset, self.reg(offsets + 2)?);
                let offset = Part::new(Scalar::Int(32), offset);
                let source = e.buffer_pointer(self.parts(0)?, index, &offset);
                self.gather_to_lds(e, source, size, self.part(offsets + 2)?)?;
            }
            (
                way @ ("global.load.to.lds" | "cluster.load.to.lds" | "global.store.from.lds"),
                bits,
            ) => {
                let size = match bits {
                    "b8" => 1,
                    "b32" => 4,
                    "b64" => 8,
                    "b128" => 16,
                    _ => return Ok(false),
                };
                let mut from = self.offset_argument(e, 0, self.part(2)?)?;
                let mut to = self.offset_argument(e, 1, self.part(2)?)?;
                if way == "global.store.from.lds" {
                    (from, to) = (to, from);
                }
                let value = e.load(from, &shape_of(size), Manner::PLAIN);
                e.store(to, &shape_of(size), Manner::PLAIN, &value);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn copied_size(&self, e: &Emitter) -> Supported<u64> {
        match self.immediate(e, 2)? {
            size @ (1 | 2 | 4 | 12 | 16) => Ok(size),
            size => Err(format!("{} of {size} bytes", self.unknown())),
        }
    }

    fn offset_argument(&self, e: &mut Emitter, index: usize, offset: &Part) -> Supported<Pointer> {
        let offset = e.resize(offset, Scalar::Int(64), true);
        let moved = e.offset_pointer(self.part(index)?, &offset);
        e.pointer(&moved, self.casts)
    }

    /// The lanes write side by side from the first one's address: 4 bytes each, to which less is
    /// extended, or else 16 bytes apart.
    fn gather_to_lds(
        &self,
        e: &mut Emitter,
        source: Pointer,
        size: u64,
        offset: &Part,
    ) -> Supported<()> {
        let value = e.load(source, &shape_of(size), Manner::PLAIN);
        let value: Vec<_> =
            value.iter().map(|part| e.resize(part, Scalar::Int(32), false)).collect();
        let (base, lane) = (e.wave(WaveOp::ReadFirstLane, &[self.reg(1)?]), e.id(Id::Lane));
        let own = e.int_with(IntOp::Mul, 32, lane, if size <= 4 { 4 } else { 16 });
        let own = e.int(IntOp::Add, 32, own, offset.reg());
        let address = Part::new(self.part(1)?.scalar, e.int(IntOp::Add, 32, base, own));
        let target = e.pointer(&address, self.casts)?;
        e.store(target, &shape_of(size.max(4)), Manner::PLAIN, &value);
        Ok(())
    }
}
