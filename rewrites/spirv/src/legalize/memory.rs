//! Accesses to types that OpenCL lays out differently, or aligns further.

use std::any::TypeId;

use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, OpenCl, Platform, operands};

use crate::{
    access::{MOST_MEMBERS, PlainAccess, copy_bytes, is_writable, stack_slot},
    benefit::SPLIT,
};

pub(super) enum Split {
    /// Each member with its offset.
    Members(Vec<(u64, TypeHandle)>),
    /// As an integer of this width, in pieces of 8, 4, 2 and 1 bytes.
    Bits(u32),
    /// The type is plain, but OpenCL aligns it further.
    Misaligned,
}

/// One access to a type that is not plain, or not aligned  =>  accesses to its parts.
pub(super) struct SplitAccess<'a>(pub &'a Platform<'a>);

impl Pattern for SplitAccess<'_> {
    const NAME: &'static str = "split-access";
    type Root = AnyOp;
    type Plan = Split;

    fn benefit(&self) -> u32 {
        SPLIT
    }

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::Load, Opcode::Store]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Split> {
        let PlainAccess { ty, pointer, stored, align } = PlainAccess::of(ctx, self.0, op);
        if self.0.is_plain(ctx, ty) {
            require!(self.0.is_misaligned(ctx, ty, align));
            require!(stored.is_none() || is_writable(self.0.class_of(ctx, pointer)));
            return Ok(Split::Misaligned);
        }
        let layout = &self.0.module.layout;
        let size = layout.of(ctx, ty).map(|layout| layout.size).filter(|size| *size < 1 << 31);
        let size = size.ok_or("the type is too large to split")?;
        let evenly = |element, count: u64, stride: u64| {
            require!(count <= MOST_MEMBERS, format!("it has over {MOST_MEMBERS} members"));
            Ok(Split::Members((0..count).map(|index| (index * stride, element)).collect()))
        };
        match ty.kind(ctx) {
            TypeKind::Int(bits) => Ok(Split::Bits(bits)),
            TypeKind::Vector(element, length) => match layout.bits(ctx, element).unwrap_or(1) {
                bits if bits % 8 == 0 => evenly(element, length.into(), bits / 8),
                bits if bits * u64::from(length) <= 64 => Ok(Split::Bits(bits as u32 * length)),
                _ => Err("its elements are packed into over 64 bits".into()),
            },
            TypeKind::Array(element, length) => evenly(element, length, size / length.max(1)),
            _ => {
                let parts = layout.field_offsets(ctx, ty).zip(ty.fields(ctx));
                let (offsets, (fields, _)) = parts.ok_or_else(Miss::unrelated)?;
                Ok(Split::Members(offsets.into_iter().zip(fields).collect()))
            }
        }
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, split: Split) {
        let access = PlainAccess::of(b.ctx, self.0, op);
        let result = match split {
            Split::Misaligned => realign(b, self.0, op, access),
            Split::Bits(bits) => access_bits(b, op, &access, bits),
            Split::Members(members) => {
                let is_vector = access.ty.shape(b.ctx).1.is_some();
                let member = |(index, (offset, ty))| {
                    let stored = access.stored.map(|whole| match is_vector {
                        true => b.extract_element(whole, index),
                        false => b.extract_value(whole, index),
                    });
                    access.part(b, op, offset, ty, stored)
                };
                let loaded: Vec<_> = (0..).zip(members).filter_map(member).collect();
                access.stored.is_none().then(|| match loaded.is_empty() {
                    true => b.constant(access.ty, Constant::Zero),
                    false => b.construct(access.ty, &loaded),
                })
            }
        };
        b.finish(op, result);
    }
}

fn access_bits(b: &mut Builder, op: OpPtr, access: &PlainAccess, bits: u32) -> Option<Value> {
    let (integer, bytes) = (b.int_type(bits), bits.div_ceil(8));
    let raw = access.stored.map(|value| b.bitcast(value, integer));
    let (mut offset, mut loaded) = (0, None);
    for size in [8, 4, 2, 1].into_iter().filter(|size| bytes & size != 0) {
        let (piece, distance) = (b.int_type(size * 8), i128::from(offset) * 8);
        let shift = |b: &mut Builder, opcode, value| match distance {
            0 => value,
            _ => b.binary_const(opcode, value, distance),
        };
        let stored = raw.map(|raw| shift(b, Opcode::LShr, raw)).map(|part| b.resize(part, piece));
        if let Some(part) = access.part(b, op, u64::from(offset), piece, stored) {
            let part = b.resize(part, integer);
            let part = shift(b, Opcode::Shl, part);
            loaded = Some(loaded.map_or(part, |lower| b.or(lower, part)));
        }
        offset += size;
    }
    loaded.map(|raw| b.bitcast(raw, access.ty))
}

/// `vloadn` or `vstoren`, or else a copy of bytes by way of the stack.
fn realign(b: &mut Builder, platform: &Platform, op: OpPtr, access: PlainAccess) -> Option<Value> {
    let PlainAccess { ty, pointer, stored, align } = access;
    let is_volatile = op.flags(b.ctx).contains(Flags::VOLATILE);
    if let TypeKind::Vector(element, length) = ty.kind(b.ctx)
        && !is_volatile
        && !platform.is_misaligned(b.ctx, element, align)
    {
        let (first, offset) =
            (platform.view(b, pointer, element), b.int(platform.size_type(b.ctx), 0));
        let result = match stored {
            Some(value) => b.emit(OpenCl::vstoren, ty::void(b.ctx), [value, offset, first]),
            None => b.emit(OpenCl::vloadn, ty, operands![offset, first, length]),
        };
        return stored.is_none().then_some(result);
    }
    // The padding of a vector of three is not part of the access.
    let size = platform.module.layout.of(b.ctx, ty).expect("a plain type").size;
    let size = ty.bits(b.ctx).map_or(size, |bits| bits / 8);
    let size = b.int(platform.size_type(b.ctx), size.into());
    let natural = platform.natural_alignment(b.ctx, ty);
    let slot = stack_slot(b, platform, ty, natural);
    if let Some(value) = stored {
        b.store(value, slot, natural);
        copy_bytes(b, [pointer, slot, size], align, is_volatile);
        return None;
    }
    copy_bytes(b, [slot, pointer, size], align, is_volatile);
    Some(b.load(ty, slot, natural))
}
