//! OpenCL's atomic functions become `gpu` atomics, which other passes understand.

use wavefold_dialects::{ModuleInfo, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::BuildSpirv;
use wavefold_target::RmwKind;

use super::mangling::{Builtin, Class};
use crate::{benefit::EXPAND, intrinsic::check_signature};

/// A `memory_order`. One that is not constant counts as the strongest.
pub(super) fn ordering(ctx: &Context, argument: Value) -> Ordering {
    match argument.as_uint(ctx) {
        Some(0) => Ordering::Monotonic,
        Some(1 | 2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}

/// A `memory_scope`. One that is not constant counts as the widest.
pub(super) fn syncscope(ctx: &Context, argument: Value) -> &'static str {
    match argument.as_uint(ctx) {
        Some(0) => "singlethread",
        Some(1) => "workgroup",
        Some(2) => DEVICE,
        Some(4) => "subgroup",
        _ => "",
    }
}

const DEVICE: &str = "device";

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Update(RmwKind),
    /// An update by 1.
    Step(RmwKind),
    Load,
    Store,
    /// OpenCL 1's form, which takes the expected value and returns the old one.
    Swap,
    /// OpenCL 2's form, which writes the old value where the expected one was.
    SwapThrough,
    SetFlag,
    ClearFlag,
}

impl Action {
    /// The action, and whether the function is one of OpenCL 1's, which are relaxed.
    fn of(builtin: Builtin) -> Option<(Self, bool)> {
        let name = builtin.name.strip_prefix("atomic_").or(builtin.name.strip_prefix("atom_"))?;
        let name = name.strip_suffix("_explicit").unwrap_or(name);
        let class = builtin.class()?;
        let by_class = |signed, unsigned, float| match class {
            Class::Signed => Self::Update(signed),
            Class::Unsigned => Self::Update(unsigned),
            Class::Float => Self::Update(float),
        };
        let update = match name.strip_prefix("fetch_").unwrap_or(name) {
            "add" => by_class(RmwKind::Add, RmwKind::Add, RmwKind::FAdd),
            "sub" => by_class(RmwKind::Sub, RmwKind::Sub, RmwKind::FSub),
            "min" => by_class(RmwKind::Min, RmwKind::UMin, RmwKind::FMin),
            "max" => by_class(RmwKind::Max, RmwKind::UMax, RmwKind::FMax),
            "and" => Self::Update(RmwKind::And),
            "or" => Self::Update(RmwKind::Or),
            "xor" => Self::Update(RmwKind::Xor),
            "xchg" => Self::Update(RmwKind::Xchg),
            "inc" => Self::Step(RmwKind::Add),
            "dec" => Self::Step(RmwKind::Sub),
            "cmpxchg" => Self::Swap,
            "init" => Self::Store,
            "exchange" => return Some((Self::Update(RmwKind::Xchg), false)),
            "load" => return Some((Self::Load, false)),
            "store" => return Some((Self::Store, false)),
            "compare_exchange_strong" | "compare_exchange_weak" => {
                return Some((Self::SwapThrough, false));
            }
            "flag_test_and_set" => return Some((Self::SetFlag, false)),
            "flag_clear" => return Some((Self::ClearFlag, false)),
            _ => return None,
        };
        Some((update, !name.starts_with("fetch_")))
    }

    /// The signature without orderings and scope, where `n` is the type in memory.
    fn signature(self) -> &'static str {
        match self {
            Self::Update(_) => "npn",
            Self::Step(_) | Self::SetFlag => "ip",
            Self::Load => "np",
            Self::Store => "_pn",
            Self::Swap => "ipii",
            Self::SwapThrough => "ippn",
            Self::ClearFlag => "_p",
        }
    }
}

pub(super) struct RaiseAtomic<'a>(pub &'a ModuleInfo);

pub(super) struct Raising {
    action: Action,
    access: Access,
}

impl Pattern for RaiseAtomic<'_> {
    const NAME: &'static str = "raise-opencl-atomic";
    type Root = Call;
    type Plan = Raising;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Raising> {
        let builtin = Builtin::called(ctx, self.0, call)?;
        let (action, is_relaxed) = Action::of(builtin).ok_or_else(Miss::unrelated)?;
        let number = if builtin.class() == Some(Class::Float) { "f" } else { "i" };
        let (signature, arguments) = (action.signature().replace('n', number), call.arguments(ctx));
        let explicit = arguments.get(signature.len() - 1..).unwrap_or_default();
        require!(check_signature(ctx, call, &(signature + &"i".repeat(explicit.len()))).is_ok());

        let orderings = if action == Action::SwapThrough { 2 } else { 1 };
        let implied = if is_relaxed { Ordering::Monotonic } else { Ordering::SeqCst };
        let order = |index: usize| explicit.get(index).map_or(implied, |it| ordering(ctx, *it));
        let scope = explicit.get(orderings).map_or(DEVICE, |it| syncscope(ctx, *it));
        let plain = Access::new(order(0), scope);
        let access = match action {
            Action::Update(kind) | Action::Step(kind) => plain.with_kind(kind),
            Action::SetFlag => plain.with_kind(RmwKind::Xchg),
            Action::Load | Action::Store | Action::ClearFlag => plain,
            Action::Swap | Action::SwapThrough => {
                let mut access = plain.as_cmpxchg();
                access.failure = Some(order(1).on_failure());
                access
            }
        };
        Ok(Raising { action, access })
    }

    fn rewrite(&self, b: &mut Builder, call: Call, Raising { action, access }: Raising) {
        let (ty, x) = (call.op.result_type(b.ctx), call.arguments(b.ctx));
        let result = match action {
            Action::Update(_) => Some(b.atomic_rmw(access, x[0], x[1])),
            Action::Step(_) => {
                let one = b.int(ty, 1);
                Some(b.atomic_rmw(access, x[0], one))
            }
            Action::SetFlag => {
                let set = b.i32(1);
                let old = b.atomic_rmw(access, x[0], set);
                let was_set = b.icmp_const(ICmp::NE, old, 0);
                Some(b.resize(was_set, ty))
            }
            Action::Load => b.atomic(Opcode::AtomicLoad, access, ty, vec![x[0]]).op.value(b.ctx),
            Action::Store | Action::ClearFlag => {
                let value = if action == Action::Store { x[1] } else { b.i32(0) };
                b.atomic(Opcode::AtomicStore, access, value.get_type(b.ctx), vec![value, x[0]]);
                None
            }
            Action::Swap => {
                let pair = b.atomic_cmpxchg(access, x[0], x[1], x[2]);
                Some(b.extract_value(pair, 0))
            }
            Action::SwapThrough => {
                let bits = x[2].get_type(b.ctx).bits(b.ctx).expect("a number") as u32;
                let (cell, align) = (b.int_type(bits), bits.div_ceil(8).next_power_of_two());
                let (expected, new) = (b.load(cell, x[1], align), b.bitcast(x[2], cell));
                let pair = b.atomic_cmpxchg(access, x[0], expected, new);
                let (old, is_swapped) = (b.extract_value(pair, 0), b.extract_value(pair, 1));
                // Once the swap has published it, the expected value may be another's to write.
                let has_failed = b.not(is_swapped);
                b.if_then(has_failed, Vec::new(), |b| {
                    b.store(old, x[1], align);
                    Vec::new()
                });
                Some(b.resize(is_swapped, ty))
            }
        };
        b.finish(call.op, result);
    }
}
