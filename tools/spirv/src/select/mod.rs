//! Patterns that replace an op by its counterparts in the SPIR-V dialect.
//!
//! They have the lowest benefit, so they see only the ops that no legalization wants.

mod arithmetic;
mod atomics;
mod calls;
mod composite;
mod control;
mod convert;
mod math;
mod memory;
mod pointers;
mod wave;

pub(crate) use arithmetic::defined;
pub(crate) use atomics::{has_instruction, scope, semantics};
pub(crate) use math::is_math_intrinsic;
pub(crate) use pointers::{FUNCTION_POINTER, cast_route, narrow_or_null};
pub(crate) use wave::ballot_words;
use wavefold_rewrite::PatternSet;

use crate::{contents::Contents, platform::Platform};

pub(crate) fn patterns<'a>(platform: &'a Platform, contents: &'a Contents) -> PatternSet<'a> {
    PatternSet::new()
        .with(arithmetic::Arithmetic(platform))
        .with(arithmetic::CompareIntegers(platform))
        .with(arithmetic::CompareFloats)
        .with(arithmetic::Select(platform))
        .with(arithmetic::Freeze)
        .with(convert::Resize)
        .with(convert::Convert)
        .with(composite::Member)
        .with(composite::Element)
        .with(composite::Shuffle)
        .with(pointers::Address(platform))
        .with(pointers::Offset(platform))
        .with(pointers::CastSpace(platform))
        .with(pointers::CastInteger(platform))
        .with(pointers::TestSpace(platform))
        .with(memory::StackSlot(platform))
        .with(memory::LoadOrStore(platform))
        .with(memory::CopyMemory(platform))
        .with(atomics::AtomicAccess(platform))
        .with(atomics::Fence)
        .with(control::Terminator)
        .with(calls::DirectCall(platform, contents))
        .with(math::MathIntrinsic)
        .with(wave::Ballots)
        .with(wave::ReadLanes(platform))
        .with(wave::CombineLanes)
        .with(wave::Ids(platform))
        .with(wave::Barriers)
}
