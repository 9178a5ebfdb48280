//! The arithmetic that casts and tests of the address space stand for.

use std::{any::TypeId, rc::Rc};

use wavefold_analysis::Pointers;
use wavefold_dialects::{
    ModuleInfo, OpcodeSet,
    amdgpu::{Cast, Space},
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet, require};
use wavefold_target::{AddressSpace, ApertureSource, CastKind, Target};

use crate::{
    apertures::{self, Callers, Denial},
    spaces::cast_spaces,
};

const HIGH_BITS: &str = "amdgpu-32bit-address-high-bits";

pub(super) fn patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
    callers: Callers,
) -> PatternSet<'a> {
    let high_bits = function.attribute(ctx, HIGH_BITS).map_or(Some(0), |text| parse_word(&text));
    let (target, pointers) = (facts.target, Pointers::new(function, module, facts));
    let denial = Rc::new(Denial::of(function, facts, callers));
    PatternSet::new()
        .with(LowerCast { target, high_bits, pointers, denial: denial.clone() })
        .with(LowerSpaceQuery { target, denial })
        .required()
}

fn parse_word(text: &str) -> Option<u32> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
        .ok()
}

fn aperture_source(target: &Target, space: AddressSpace) -> Match<ApertureSource> {
    target.aperture(space).ok_or_else(|| Miss::new("on this chip a flat pointer to private memory also names its lane, so it is left to llc"))
}

/// ```text
/// segment to flat:  p == -1 ? 0 : aperture << 32 | p
/// flat to segment:  p == 0 ? -1 : low half of p
/// ```
struct LowerCast<'a> {
    target: Target,
    /// The high half of 32-bit constant addresses; `None` if the attribute makes no sense.
    high_bits: Option<u32>,
    pointers: Pointers<'a>,
    denial: Rc<Denial>,
}

enum Lowering {
    Null,
    Poison,
    Convert { high: Option<HighHalf>, tests_null: bool },
}

enum HighHalf {
    Aperture(ApertureSource),
    Constant(u32),
}

impl Pattern for LowerCast<'_> {
    const NAME: &'static str = "lower-cast";
    type Root = AnyOp;
    type Plan = Lowering;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AddrSpaceCast.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Lowering> {
        let (pointer, (from, to)) = (op.operand(ctx, 0), cast_spaces(ctx, op));
        let is_null = from.null_value() == 0 && Constant::of(ctx, pointer) == Some(Constant::Zero);
        let tests_null = || {
            op.try_props(ctx) != Some(Cast::NonNull)
                && !self.pointers.origin(ctx, pointer).is_never_null()
        };
        Ok(match CastKind::of(from, to) {
            CastKind::Extend => {
                let high = self
                    .high_bits
                    .ok_or_else(|| format!("\"{HIGH_BITS}\" is not a 32-bit number"))?;
                Lowering::Convert { high: Some(HighHalf::Constant(high)), tests_null: false }
            }
            _ if is_null => Lowering::Null,
            CastKind::Truncate => Lowering::Convert { high: None, tests_null: false },
            CastKind::SegmentToFlat => {
                let high = HighHalf::Aperture(aperture_source(&self.target, from)?);
                Lowering::Convert { high: Some(high), tests_null: tests_null() }
            }
            CastKind::FlatToSegment => {
                aperture_source(&self.target, to)?;
                Lowering::Convert { high: None, tests_null: tests_null() }
            }
            CastKind::Impossible => Lowering::Poison,
            // The others cost no instruction, and have no other spelling.
            _ => return Err(Miss::unrelated()),
        })
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, lowering: Lowering) {
        let (pointer, ty, (from, to)) =
            (op.operand(b.ctx, 0), op.result_type(b.ctx), cast_spaces(b.ctx, op));
        let result = match lowering {
            Lowering::Poison => b.poison(ty),
            Lowering::Null if to.null_value() == 0 => b.constant(ty, Constant::Zero),
            Lowering::Null => {
                let null = b.int(address_type(b.ctx, ty, to), to.null_value().into());
                b.cast(Opcode::IntToPtr, null, ty)
            }
            Lowering::Convert { high, tests_null } => {
                let source = b.cast(Opcode::PtrToInt, pointer, address_type(b.ctx, ty, from));
                let bits = address_type(b.ctx, ty, to);
                let mut address = b.resize(source, bits);
                if let Some(high) = high {
                    if matches!(high, HighHalf::Aperture(_)) {
                        self.denial.remove(b.ctx, op);
                    }
                    let high = high.shifted(b, from, bits);
                    address = b.or(address, high);
                }
                if tests_null {
                    let is_null = b.icmp_const(ICmp::EQ, source, from.null_value().into());
                    let null = b.int(bits, to.null_value().into());
                    address = b.select(is_null, null, address);
                }
                b.cast(Opcode::IntToPtr, address, ty)
            }
        };
        b.replace(op, result);
    }

    fn explain(&self, ctx: &Context, AnyOp(op): AnyOp, lowering: &Lowering) -> Option<Miss> {
        let (from, to) = cast_spaces(ctx, op);
        matches!(lowering, Lowering::Poison).then(|| {
            Miss::new(format!(
                "is poison, because no address is in both the {from} and the {to} space"
            ))
        })
    }
}

/// The integer type, or the vector type of the length of `shape`, that holds addresses of `space`.
fn address_type(ctx: &Context, shape: TypeHandle, space: AddressSpace) -> TypeHandle {
    shape.with_scalar(ctx, ty::int(ctx, space.pointer_bits()))
}

impl HighHalf {
    /// The half in its place in an `i64`, or in each element of a vector of them.
    fn shifted(self, b: &mut Builder, space: AddressSpace, ty: TypeHandle) -> Value {
        let source = match self {
            Self::Constant(bits) => return b.int(ty, i128::from(bits) << 32),
            Self::Aperture(source) => source,
        };
        let aperture = apertures::read(b, space, source);
        let wide = b.resize(aperture, ty.scalar(b.ctx));
        let high = b.binary_const(Opcode::Shl, wide, 32);
        let TypeKind::Vector(_, length) = ty.kind(b.ctx) else { return high };
        let empty = b.poison(ty);
        let first = b.insert_element(empty, high, 0);
        b.shuffle_vector(first, empty, vec![0; length as usize])
    }
}

/// `is_space p`  =>  `high half of p == aperture`, and `aperture`  =>  a read of it.
struct LowerSpaceQuery {
    target: Target,
    denial: Rc<Denial>,
}

impl Pattern for LowerSpaceQuery {
    const NAME: &'static str = "lower-space-query";
    type Root = AnyOp;
    type Plan = (AddressSpace, ApertureSource);

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::IsSpace, Opcode::Aperture]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Self::Plan> {
        let Space(space) = op.props(ctx);
        require!(space.is_segment());
        Ok((space, aperture_source(&self.target, space)?))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (space, source): Self::Plan) {
        self.denial.remove(b.ctx, op);
        let mut result = apertures::read(b, space, source);
        if op.opcode(b.ctx) == Opcode::IsSpace {
            let high = apertures::high_half(b, op.operand(b.ctx, 0));
            result = b.icmp(ICmp::EQ, high, result);
        }
        b.replace(op, result);
    }
}
