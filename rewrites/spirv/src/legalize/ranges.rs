//! Fills, copies and masked addresses.

use pliron_llvm::ops::GepIndex;
use spirv::StorageClass;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_spirv_dialect::{BuildSpirv, Core, Platform, cast_route, pointer_to};

use crate::{
    access::copy_bytes,
    benefit::EXPAND,
    intrinsic::{check_signature, stem},
};

/// A constant fill of up to this many bytes is one store.
const LONGEST_STORED_FILL: u128 = 128;

type Lowering = fn(&mut Builder, &Platform, Call, &[Value]) -> Option<Value>;

pub(super) struct MemoryIntrinsic<'a>(pub &'a Platform<'a>);

impl Pattern for MemoryIntrinsic<'_> {
    const NAME: &'static str = "expand-memory-intrinsic";
    type Root = Call;
    type Plan = Lowering;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Lowering> {
        let (signature, lowering): (_, Lowering) = match &*stem(ctx, call)? {
            "memset" | "memset.inline" => ("_piii", fill),
            "memcpy" | "memcpy.inline" => ("_ppii", copy),
            "memmove" => ("_ppii", move_bytes),
            "ptrmask" => ("Ppi", mask_address),
            _ => return Err(Miss::unrelated()),
        };
        check_signature(ctx, call, signature).map(|()| lowering)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, lowering: Lowering) {
        let result = lowering(b, self.0, call, &call.arguments(b.ctx));
        b.finish(call.op, result);
    }
}

fn byte_at(b: &mut Builder, base: Value, index: Value) -> Value {
    let byte = b.int_type(8);
    b.gep(byte, base, &[GepIndex::Value(index)], Flags::empty())
}

fn volatility(ctx: &Context, flag: Value) -> Flags {
    if flag.as_uint(ctx) == Some(0) { Flags::empty() } else { Flags::VOLATILE }
}

/// Runs `body` with each index below `count`.
fn for_each_index(b: &mut Builder, count: Value, body: impl FnOnce(&mut Builder, Value)) {
    let (has_any, first) = (b.icmp_const(ICmp::NE, count, 0), b.int(count.get_type(b.ctx), 0));
    b.if_then(has_any, Vec::new(), |b| {
        b.repeat_until(vec![first], |b, index| {
            body(b, index[0]);
            let next = b.binary_const(Opcode::Add, index[0], 1);
            (b.icmp(ICmp::EQ, next, count), vec![next])
        });
        Vec::new()
    });
}

fn fill(b: &mut Builder, platform: &Platform, call: Call, x: &[Value]) -> Option<Value> {
    let flags = volatility(b.ctx, x[3]);
    if let Some(byte) = x[1].as_uint(b.ctx)
        && let Some(count @ 1..=LONGEST_STORED_FILL) = x[2].as_uint(b.ctx)
    {
        let bytes = if byte == 0 {
            Constant::Zero
        } else {
            Constant::Bytes(vec![byte as u8; count as usize])
        };
        let bytes = b.constant(ty::array(b.ctx, ty::int(b.ctx, 8), count as u64), bytes);
        let align = call.signature(b.ctx).param(0).number("align").unwrap_or(1);
        b.store(bytes, x[0], align as u32).set_flags(b.ctx, flags);
        return None;
    }
    let count = b.resize(x[2], platform.size_type(b.ctx));
    for_each_index(b, count, |b, index| {
        let place = byte_at(b, x[0], index);
        b.store(x[1], place, 1).set_flags(b.ctx, flags);
    });
    None
}

fn copy(b: &mut Builder, platform: &Platform, call: Call, x: &[Value]) -> Option<Value> {
    let size = match x[2].as_uint(b.ctx) {
        Some(0) => return None,
        Some(size) => b.int(platform.size_type(b.ctx), size as i128),
        None => b.resize(x[2], platform.size_type(b.ctx)),
    };
    let signature = call.signature(b.ctx);
    let [to, from] = [0, 1].map(|index| signature.param(index).number("align").unwrap_or(1));
    copy_bytes(b, [x[0], x[1], size], to.min(from) as u32, x[3].as_uint(b.ctx) != Some(0));
    None
}

/// Copies from the last byte down if the target lies above the source.
fn move_bytes(b: &mut Builder, platform: &Platform, _: Call, x: &[Value]) -> Option<Value> {
    let (byte, flags) = (b.int_type(8), volatility(b.ctx, x[3]));
    let classes = [x[0], x[1]].map(|pointer| platform.class_of(b.ctx, pointer));
    let shared = if classes[0] == classes[1] { classes[0] } else { StorageClass::Generic };
    let can_overlap = classes.contains(&shared) && cast_route(classes[0], classes[1]).is_ok();
    let is_backwards = if can_overlap {
        let [to, from] = [x[0], x[1]].map(|pointer| {
            let pointer = platform.adapt(b, pointer, pointer_to(b.ctx, byte, shared));
            b.emit(Core::ConvertPtrToU, platform.size_type(b.ctx), [pointer])
        });
        b.icmp(ICmp::UGT, to, from)
    } else {
        b.bool(false)
    };
    let count = b.resize(x[2], platform.size_type(b.ctx));
    let last = b.binary_const(Opcode::Sub, count, 1);
    for_each_index(b, count, |b, step| {
        let mirrored = b.sub(last, step);
        let index = b.select(is_backwards, mirrored, step);
        let (to, from) = (byte_at(b, x[0], index), byte_at(b, x[1], index));
        let value = b.load(byte, from, 1);
        value.defining_op().expect("a result").set_flags(b.ctx, flags);
        b.store(value, to, 1).set_flags(b.ctx, flags);
    });
    None
}

/// Steps back by the bits that the mask clears, so that the pointer keeps its provenance.
fn mask_address(b: &mut Builder, _: &Platform, _: Call, x: &[Value]) -> Option<Value> {
    let address = b.cast(Opcode::PtrToInt, x[0], x[1].get_type(b.ctx));
    let masked = b.and(address, x[1]);
    let step = b.sub(masked, address);
    Some(byte_at(b, x[0], step))
}
