//! `lower-casts`: casts and tests of the address space become integer arithmetic.

use std::any::TypeId;

use pliron::{input_err, result::Result};
use wavefold_dialects::{
    ModuleInfo, OpcodeSet, SymbolKind,
    amdgpu::{Cast, Space},
    prelude::*,
};
use wavefold_pass::{Facts, FunctionScope, ModuleScope, Pass, PassInfo};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet, apply_once, require};
use wavefold_target::{AddressSpace, ApertureSource, CastKind, Target};

use crate::{
    aperture_users::ApertureUsers,
    apertures,
    pointers::{NullTest, cast_spaces},
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "lower-casts",
    "Turns address-space casts and tests into arithmetic on the apertures.",
    &[],
    |_| Box::new(LowerCasts::default()),
);

const HIGH_BITS: &str = "amdgpu-32bit-address-high-bits";

#[derive(Default)]
struct LowerCasts {
    aperture_users: ApertureUsers,
}

fn uses_an_aperture(ctx: &Context, function: Function, _: &ModuleInfo, _: &Facts) -> bool {
    function.ops(ctx).into_iter().any(|op| match op.opcode(ctx) {
        Opcode::AddrSpaceCast => cast_spaces(ctx, op).0.is_segment(),
        opcode => matches!(opcode, Opcode::IsSpace | Opcode::Aperture),
    })
}

impl Pass for LowerCasts {
    /// Refuses an initializer that needs an aperture, which only a running kernel has.
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        if scope.settings.is_spirv(scope.module) {
            return Ok(());
        }
        self.aperture_users = ApertureUsers::find(scope, uses_an_aperture)?;
        let module = &*scope.module;
        let is_in_segment = |id: &_| {
            AddressSpace::from_number(module[*id].address_space)
                .is_some_and(AddressSpace::is_segment)
        };
        let suspects = module.symbols().filter(|(_, symbol)| {
            let is_list = symbol.name.as_text().is_some_and(|name| name.starts_with("llvm."));
            symbol.kind == SymbolKind::Variable
                && !is_list
                && symbol.references.addresses.iter().any(is_in_segment)
        });
        for id in suspects.map(|(id, _)| id).collect::<Vec<_>>() {
            let variable = scope.module.load(scope.ctx, id)?;
            let ctx = &*scope.ctx;
            let needs_aperture = |op: OpPtr| {
                op.opcode(ctx) == Opcode::AddrSpaceCast && cast_spaces(ctx, op).0.is_segment()
            };
            if wavefold_rewrite::nested_ops(ctx, variable).into_iter().any(needs_aperture) {
                return input_err!(
                    variable.location(ctx),
                    "@{} starts as a flat pointer to LDS or private memory, which is unknown until a kernel runs",
                    scope.module[id].name
                );
            }
        }
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        let casts = OpcodeSet::of(&[Opcode::AddrSpaceCast, Opcode::IsSpace, Opcode::Aperture]);
        self.aperture_users.is_empty().then_some(casts)
    }

    /// The plan must see the casts and tests that earlier passes make.
    fn streams(&self) -> bool {
        false
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let function = scope.function;
        let patterns = cast_patterns(scope.ctx, function, scope.module, scope.facts);
        let changed = apply_once(scope.ctx, function.0, &patterns, scope.remarks);

        let reads_input = |op| {
            Call::of(scope.ctx, op).is_some_and(|call| {
                apertures::INPUTS.iter().any(|input| call.is_intrinsic(scope.ctx, input))
            })
        };
        let reads_input = changed && function.ops(scope.ctx).into_iter().any(reads_input);
        Ok(self.aperture_users.admit_inputs(scope, reads_input) || changed)
    }
}

/// The patterns of `lower-casts` for one function, for [`apply_once`].
pub fn cast_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    let high_bits = function.attribute(ctx, HIGH_BITS).map_or(Some(0), |text| parse_word(&text));
    let (target, nulls) = (facts.target, NullTest { function, module });
    PatternSet::new().with(LowerCast { target, high_bits, nulls }).with(LowerSpaceQuery(target))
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
    nulls: NullTest<'a>,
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
        let tests_null =
            || op.try_props(ctx) != Some(Cast::NonNull) && !self.nulls.is_never_null(ctx, pointer);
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
struct LowerSpaceQuery(Target);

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
        Ok((space, aperture_source(&self.0, space)?))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (space, source): Self::Plan) {
        let mut result = apertures::read(b, space, source);
        if op.opcode(b.ctx) == Opcode::IsSpace {
            let high = apertures::high_half(b, op.operand(b.ctx, 0));
            result = b.icmp(ICmp::EQ, high, result);
        }
        b.replace(op, result);
    }
}
