//! `lower-casts`: casts and tests of the address space become integer arithmetic.

mod patterns;

use pliron::{input_err, result::Result};
use wavefold_analysis::{StaleDenials, is_used_list};
use wavefold_dialects::{ModuleInfo, OpcodeSet, SymbolKind, prelude::*};
use wavefold_pass::{Facts, FunctionScope, ModuleScope, Pass, PassInfo};
use wavefold_rewrite::{PatternSet, apply_once};
use wavefold_target::AddressSpace;

use self::patterns::patterns;
use crate::{
    apertures::{Callers, denying_attribute},
    spaces::cast_spaces,
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "lower-casts",
    "Turns address-space casts and tests into arithmetic on the apertures.",
    &[],
    |_| Box::new(LowerCasts::default()),
);

#[derive(Default)]
struct LowerCasts {
    stale: StaleDenials,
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
        self.stale = StaleDenials::find(scope, denying_attribute, uses_an_aperture)?;
        let module = &*scope.module;
        let is_in_segment = |id: &_| {
            AddressSpace::from_number(module[*id].address_space)
                .is_some_and(AddressSpace::is_segment)
        };
        let suspects = module.symbols().filter(|(_, symbol)| {
            symbol.kind == SymbolKind::Variable
                && !is_used_list(symbol)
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
        self.stale.is_empty().then_some(casts)
    }

    /// The plan must see the casts and tests that earlier passes make.
    fn streams(&self) -> bool {
        false
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let set = patterns(scope.ctx, scope.function, scope.module, scope.facts, Callers::Planned);
        Ok(apply_once(scope.ctx, scope.function.0, &set, scope.remarks) | self.stale.remove(scope))
    }
}

/// The patterns of `lower-casts` for one function.
///
/// Before gfx9 they remove the `"amdgpu-no-*"` attribute that they outdate, from its callers too.
pub fn cast_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    patterns(ctx, function, module, facts, Callers::Unplanned)
}
