//! `lower-lds`: frames become packed structs, absolute addresses and a table.

mod functions;
mod patterns;
mod promotion;
mod symbols;
mod table;

use pliron::result::Result;
use wavefold_dialects::lds;
use wavefold_pass::{FunctionScope, ModuleScope, OptionInfo, Pass, PassInfo};
use wavefold_rewrite::{Legality, Mode, PatternSet, convert};

use crate::constants::ReplaceInConstant;
use crate::symbols::LDS;
use patterns::{
    AssembleAggregate, FoldAbsoluteAddress, LowerAddress, LowerLookup, lower_kernel_id,
};
use symbols::Symbols;

pub(crate) const INFO: PassInfo = PassInfo::new(
    "lower-lds",
    "Turns LDS frames into packed structs with absolute addresses, and a table if one is needed.",
    &[OptionInfo::new(
        "addresses",
        &["symbols", "constant"],
        "`constant` writes plain numbers, for formats that drop `!absolute_symbol`; \
         it needs `pack-lds{tables=false}`.",
    )],
    |options| {
        Box::new(LowerLds { is_constant: options.get("addresses") == "constant", symbols: None })
    },
);

struct LowerLds {
    is_constant: bool,
    /// `None` if there is nothing to do.
    symbols: Option<Symbols>,
}

impl Pass for LowerLds {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        if !scope.settings.is_spirv(scope.module) {
            self.symbols = Symbols::create(scope.ctx, scope.module, self.is_constant)?;
        }
        Ok(())
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let Some(symbols) = &self.symbols else { return Ok(false) };
        let names_lds =
            scope.module.symbol(&scope.function.identifier(scope.ctx)).is_some_and(|it| {
                it.references
                    .addresses
                    .iter()
                    .any(|&named| scope.module[named].address_space == LDS)
            });
        if names_lds {
            lower_ops(scope, symbols)?;
            functions::cover_graphics_helper(scope, symbols);
        }
        Ok(functions::annotate_kernel(scope, symbols) || names_lds)
    }
}

fn lower_ops(scope: &mut FunctionScope, symbols: &Symbols) -> Result<bool> {
    let (module, identifier) = (scope.module, scope.function.identifier(scope.ctx));
    let fold = FoldAbsoluteAddress(symbols, module);
    let patterns = PatternSet::new()
        .with(LowerAddress { symbols, module, function: &identifier })
        .with(LowerLookup(symbols))
        .with(lower_kernel_id())
        .with(AssembleAggregate);
    let patterns = match symbols.is_constant {
        true => patterns.with(fold).with(ReplaceInConstant(&fold)),
        false => patterns,
    };
    let patterns = patterns.required();
    let legality = Legality::new()
        .op::<lds::LdsAddressOp>(false)
        .op::<lds::LdsLookupOp>(false)
        .op::<lds::KernelIdOp>(false);
    convert(scope.ctx, scope.function.0, &patterns, &legality, Mode::Partial, scope.remarks)
}
