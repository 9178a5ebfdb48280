//! Where the 32-bit words of a value come from. A permute moves one word, so front ends take wider
//! values apart before it, and put them together after.

use wavefold_dialects::prelude::*;

const WORD_BITS: u32 = 32;
/// The longest chain of casts and vector ops that is followed.
pub(super) const DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Zero,
    /// A value and the number of one of its words.
    Word(Value, u32),
}

/// How many words a value has, if it fills them.
pub(super) fn words_of(ctx: &Context, value: Value) -> Option<u32> {
    whole_words(value.get_type(ctx).bits(ctx)?)
}

fn whole_words(bits: u64) -> Option<u32> {
    u32::try_from(bits).ok().filter(|bits| bits % WORD_BITS == 0).map(|bits| bits / WORD_BITS)
}

/// Whether an op of this kind can be part of taking a value apart, or of putting it together.
pub(super) fn may_copy_words(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Bitcast
            | Trunc
            | ZExt
            | SExt
            | Shl
            | LShr
            | AShr
            | Or
            | ExtractElement
            | InsertElement
            | ShuffleVector
    )
}

/// The earliest word that is known to hold the same bits as this one.
pub(super) fn origin(ctx: &Context, value: Value, word: u32) -> Origin {
    trace(ctx, value, word, DEPTH)
}

fn trace(ctx: &Context, value: Value, word: u32, depth: u32) -> Origin {
    depth
        .checked_sub(1)
        .and_then(|depth| copied(ctx, value, word, depth))
        .unwrap_or(Origin::Word(value, word))
}

fn copied(ctx: &Context, value: Value, word: u32, depth: u32) -> Option<Origin> {
    let (opcode, op) = value.definition(ctx).filter(|(opcode, _)| may_copy_words(*opcode))?;
    let from = |operand, word| Some(trace(ctx, op.operand(ctx, operand), word, depth));
    let number = |operand| u32::try_from(op.operand(ctx, operand).as_uint(ctx)?).ok();
    let available = words_of(ctx, op.operand(ctx, 0))?;
    let each = || whole_words(value.get_type(ctx).scalar(ctx).bits(ctx)?);
    let is_scalar = matches!(value.type_kind(ctx), TypeKind::Int(_));
    let shift = || whole_words(number(1)?.into()).filter(|words| *words < available);
    let within = |operand, word| if word < available { from(operand, word) } else { None };
    match opcode {
        Opcode::Bitcast => from(0, word),
        Opcode::ExtractElement => within(0, number(1)?.checked_mul(each()?)?.checked_add(word)?),
        Opcode::InsertElement if word / each()? == number(2)? => from(1, word % each()?),
        Opcode::InsertElement => from(0, word),
        Opcode::ShuffleVector => {
            let element = u32::try_from(op.shuffle_mask(ctx)[(word / each()?) as usize]).ok()?;
            let word = element * each()? + word % each()?;
            from((word / available) as usize, word % available)
        }
        _ if !is_scalar => None,
        Opcode::ZExt if word >= available => Some(Origin::Zero),
        Opcode::Trunc | Opcode::ZExt | Opcode::SExt => within(0, word),
        Opcode::Shl => word.checked_sub(shift()?).map_or(Some(Origin::Zero), |word| from(0, word)),
        Opcode::LShr | Opcode::AShr => within(0, word + shift()?),
        Opcode::Or if available > 1 => match (from(0, word)?, from(1, word)?) {
            (Origin::Zero, only) | (only, Origin::Zero) => Some(only),
            _ => None,
        },
        _ => None,
    }
}
