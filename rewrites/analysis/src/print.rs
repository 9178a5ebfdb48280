//! The pass `print-uniformity`, which lays its findings out as `opt` does.

mod listing;

use std::fmt::{self, Write};

use pliron::result::Result;
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::{FunctionScope, Pass, PassInfo};

use self::listing::Listing;
use crate::{CycleId, Uniformity};

/// The passes of this crate.
pub const PASSES: &[PassInfo] = &[PassInfo::new(
    "print-uniformity",
    "Prints which values and branches can differ between the lanes of a wave.",
    &[],
    |_| Box::new(PrintUniformity),
)];

struct PrintUniformity;

impl Pass for PrintUniformity {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let (ctx, function) = (&*scope.ctx, scope.function);
        let (cfg, uniformity) = (scope.analysis::<Cfg>(), scope.analysis::<Uniformity>());
        let listing = Listing::new(ctx, scope.module, &cfg);
        let name = scope
            .module
            .symbol(&function.identifier(ctx))
            .map(|symbol| symbol.name.plain())
            .unwrap_or_default();
        Report { ctx, cfg: &cfg, uniformity: &uniformity, listing }
            .write(scope.printed, &name)
            .expect("a string takes any text");
        Ok(false)
    }
}

struct Report<'a> {
    ctx: &'a Context,
    cfg: &'a Cfg,
    uniformity: &'a Uniformity,
    listing: Listing<'a>,
}

fn write_line(out: &mut String, is_uniform: bool, text: &str) -> fmt::Result {
    writeln!(out, "  {:11}  {text}", if is_uniform { "" } else { "DIVERGENT:" })
}

impl Report<'_> {
    fn write(&self, out: &mut String, function: &str) -> fmt::Result {
        writeln!(out, "UniformityInfo for function '{function}':")?;
        if self.uniformity.is_all_uniform() {
            return writeln!(out, "ALL VALUES UNIFORM");
        }
        let mut parameters = self.cfg.blocks[0].arguments(self.ctx);
        parameters.retain(|parameter| !self.uniformity.is_uniform(*parameter));
        if !parameters.is_empty() {
            writeln!(out, "DIVERGENT ARGUMENTS:")?;
        }
        for parameter in parameters {
            writeln!(out, "  DIVERGENT: {}", self.listing.typed(parameter))?;
        }
        self.write_cycles(out, "CYCLES ASSUMED DIVERGENT", Uniformity::is_divergent_cycle)?;
        self.write_cycles(out, "CYCLES WITH DIVERGENT EXIT", Uniformity::has_divergent_exit)?;
        (0..self.cfg.blocks.len()).try_for_each(|number| self.write_block(out, number))
    }

    /// Names each cycle by its header alone: all their blocks would be quadratic in the depth.
    fn write_cycles(
        &self,
        out: &mut String,
        title: &str,
        is_listed: fn(&Uniformity, CycleId) -> bool,
    ) -> fmt::Result {
        let cycles = self.uniformity.cycles();
        for (index, cycle) in
            cycles.iter().filter(|cycle| is_listed(self.uniformity, *cycle)).enumerate()
        {
            if index == 0 {
                writeln!(out, "{title}:")?;
            }
            writeln!(
                out,
                "  depth={}: entries({})",
                cycles.depth(cycle),
                self.listing.label(cycles.header(cycle))
            )?;
        }
        Ok(())
    }

    fn write_block(&self, out: &mut String, number: usize) -> fmt::Result {
        let (ctx, block) = (self.ctx, self.cfg.blocks[number]);
        writeln!(out, "\nBLOCK {}\nDEFINITIONS", self.listing.label(number))?;
        for phi in block.arguments(ctx).into_iter().filter(|_| number > 0) {
            write_line(out, self.uniformity.is_uniform(phi), &self.listing.phi(phi))?;
        }
        let terminator = block.terminator(ctx);
        for op in block
            .ops(ctx)
            .into_iter()
            .filter(|op| *op != terminator && self.listing.is_instruction(*op))
        {
            let is_uniform = op.value(ctx).is_none()
                || op.deref(ctx).results().all(|result| self.uniformity.is_uniform(result));
            write_line(out, is_uniform, &self.listing.instruction(op))?;
        }
        writeln!(out, "TERMINATORS")?;
        write_line(
            out,
            self.uniformity.is_uniform_branch(number),
            &self.listing.instruction(terminator),
        )?;
        writeln!(out, "END BLOCK")
    }
}
