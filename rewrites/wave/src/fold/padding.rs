//! Makes each element fill its registers for the length of a fold.
//!
//! No step then has to extend or round, and a DPP move can merge with the operation that uses it.
//! It also keeps 16-bit registers out of whole-wave mode, where `llc` mishandles them on gfx11.

use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;

pub(super) struct Padding {
    narrow: TypeHandle,
    wide: TypeHandle,
    extend: Opcode,
    truncate: Opcode,
    /// Signed values stand at the top, where the wide identity cuts down to the narrow one.
    shift: u32,
}

impl Padding {
    pub fn of(ctx: &Context, value: Value, combiner: Combiner) -> Self {
        let narrow = value.get_type(ctx);
        let TypeKind::Int(bits) = narrow.shape(ctx).0 else {
            let is_short = narrow.scalar(ctx).bits(ctx) < Some(32);
            let wide = if is_short {
                narrow.with_scalar(ctx, ty::float(ctx, FloatKind::Float))
            } else {
                narrow
            };
            return Self {
                narrow,
                wide,
                extend: Opcode::FPExt,
                truncate: Opcode::FPTrunc,
                shift: 0,
            };
        };
        let filled = bits.next_multiple_of(32);
        let is_signed = matches!(combiner, Combiner::SMin | Combiner::SMax);
        let wide = narrow.with_scalar(ctx, ty::int(ctx, filled));
        let shift = if is_signed { filled - bits } else { 0 };
        Self { narrow, wide, extend: Opcode::ZExt, truncate: Opcode::Trunc, shift }
    }

    pub fn add(&self, b: &mut Builder, value: Value) -> Value {
        let wide = b.cast(self.extend, value, self.wide);
        self.shifted(b, Opcode::Shl, wide)
    }

    pub fn remove(&self, b: &mut Builder, value: Value) -> Value {
        let low = self.shifted(b, Opcode::LShr, value);
        b.cast(self.truncate, low, self.narrow)
    }

    fn shifted(&self, b: &mut Builder, opcode: Opcode, value: Value) -> Value {
        if self.shift == 0 { value } else { b.binary_const(opcode, value, self.shift.into()) }
    }
}
