//! Patterns that replace an op by instructions.
//!
//! They have the lowest benefit, so they see only the ops that no legalization wants.

mod arithmetic;
mod atomics;
mod composite;
mod convert;
mod math;
mod memory;
mod pointers;
mod wave;

pub(crate) use atomics::{has_instruction, scope, semantics};
pub(crate) use math::is_math_intrinsic;
pub(crate) use wave::{ballot_words, is_wave_barrier};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet};
use wavefold_spirv_dialect::{BuildSpirv, Platform};

pub(crate) fn patterns<'a>(platform: &'a Platform) -> PatternSet<'a> {
    PatternSet::new().with(SelectOp(platform)).with(math::MathIntrinsic).with(wave::CombineLanes)
}

type Check = fn(&Context, &Platform, OpPtr) -> Match<()>;
/// Builds an op's result, if it has one.
type Selection = fn(&mut Builder, &Platform, OpPtr) -> Option<Value>;

/// A call of an intrinsic that raises to an op is selected as that op.
fn look_up(opcode: Opcode) -> Option<(Check, Selection)> {
    use Opcode::*;
    let always: Check = |_, _, _| Ok(());
    Some(match opcode {
        _ if opcode.is_int_binary() || opcode.is_float_binary() => (always, arithmetic::compute),
        FNeg => (always, arithmetic::compute),
        Opcode::ICmp => (always, arithmetic::compare_integers),
        Opcode::FCmp => (always, arithmetic::compare_floats),
        Select => (always, arithmetic::choose),
        Freeze => (always, arithmetic::freeze),
        Trunc | ZExt | SExt => (always, convert::resize),
        FPTrunc | FPExt | FPToUI | FPToSI | UIToFP | SIToFP | Bitcast => (always, convert::convert),
        ExtractValue | InsertValue | Aggregate => (always, composite::member),
        ExtractElement | InsertElement => (always, composite::element),
        ShuffleVector => (always, composite::shuffle),
        AddressOf => (pointers::check_address, pointers::address),
        Gep => (pointers::check_offset, pointers::offset),
        AddrSpaceCast => (pointers::check_space_cast, pointers::cast_space),
        PtrToInt | PtrToAddr | IntToPtr => (pointers::check_integer_cast, pointers::cast_integer),
        IsSpace => (pointers::check_space_test, pointers::test_space),
        Alloca => (memory::check_slot, memory::slot),
        Load | Store => (memory::check_access, memory::access),
        _ if opcode.is_atomic() => (atomics::check, atomics::access),
        Fence => (atomics::check_fence, atomics::fence),
        Ballot | Elect | Vote | LaneRank | LaneCount => (always, wave::poll),
        ReadLane | ReadFirstLane | Shuffle => (wave::check_read, wave::read),
        Id => (wave::check_id, wave::id),
        Barrier => (always, wave::barrier),
        _ => return None,
    })
}

struct SelectOp<'a>(&'a Platform<'a>);

impl Pattern for SelectOp<'_> {
    const NAME: &'static str = "select";
    type Root = AnyOp;
    type Plan = Selection;

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Selection> {
        let (check, selection) = look_up(op.form(ctx).opcode()).ok_or_else(Miss::unrelated)?;
        check(ctx, self.0, op).map(|()| selection)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, selection: Selection) {
        let result = selection(b, self.0, op);
        b.finish(op, result);
    }
}
