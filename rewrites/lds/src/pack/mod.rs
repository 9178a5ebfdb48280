//! `pack-lds`: gives each kernel a frame, with an offset for every variable that it reaches.

mod accesses;
mod direct_loads;
mod explain;
mod linking;
mod patterns;
mod placement;
mod refuse;
mod symbols;

use pliron::result::Result;
use wavefold_analysis::remove_denial;
use wavefold_pass::{FunctionScope, ModuleScope, OptionInfo, Options, Pass, PassInfo};
use wavefold_rewrite::{PatternSet, apply_once};

use crate::constants::ReplaceInConstant;
use crate::options::{Budget, PackOptions, Strategy};
use crate::plan::plan;
use crate::survey::Survey;
use crate::symbols::{frames, lds_variables};
use direct_loads::TrackDirectLoad;
use explain::NAME;
use linking::Record;
use patterns::{Addresser, PlaceVariable};
use placement::Placement;

/// The promise that neither a function nor its callees ask for the kernel's id. `llc` trusts it.
const NO_KERNEL_ID: &str = "amdgpu-no-lds-kernel-id";

pub(crate) const INFO: PassInfo = PassInfo::new(
    NAME,
    "Gives each kernel a frame of LDS, with an offset for every variable that it reaches.",
    &[
        OptionInfo::new(
            "strategy",
            &["fixed", "module", "kernel", "table", "hybrid"],
            "How helpers find a variable: at one address in all kernels, or in one of LLVM's ways.",
        ),
        OptionInfo::new(
            "budget",
            &["granule", "occupancy"],
            "What `fixed` may not cost a kernel over `hybrid`: another granule, or lower occupancy.",
        ),
        OptionInfo::new(
            "tables",
            &["true", "false"],
            "Whether helpers may look addresses up. If not, they are fixed whatever that costs.",
        ),
        OptionInfo::new(
            "super-align",
            &["true", "false"],
            "Whether to raise alignments, up to 16, so that wider LDS instructions can be used.",
        ),
    ],
    |options| Box::new(PackLds { options: read_options(options), placement: None }),
);

fn read_options(options: &Options) -> PackOptions {
    PackOptions {
        strategy: match options.get("strategy") {
            "module" => Strategy::Module,
            "kernel" => Strategy::Kernel,
            "table" => Strategy::Table,
            "hybrid" => Strategy::Hybrid,
            _ => Strategy::Fixed,
        },
        budget: match options.get("budget") {
            "occupancy" => Budget::Occupancy,
            _ => Budget::Granule,
        },
        tables: options.is_on("tables"),
        super_align: options.is_on("super-align"),
    }
}

struct PackLds {
    options: PackOptions,
    placement: Option<Placement>,
}

impl Pass for PackLds {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        let record = Record::of(scope.module);
        let has_lds = !lds_variables(scope.module).is_empty() || !record.is_empty();
        let is_wanted =
            (has_lds || scope.settings.report) && !scope.settings.is_spirv(scope.module);
        if !is_wanted || !frames(scope.ctx, scope.module).is_empty() {
            return Ok(());
        }
        scope.module.refresh_references(scope.ctx);
        let survey = Survey::of(scope, self.options, record.binds_pointers())?;
        if survey.entries.is_empty() {
            return Ok(()); // A library: its kernels come with a later link.
        }
        record.refuse_late_callers(scope.module, &survey)?;
        refuse::overlapping_frames(scope.module, &survey)?;
        refuse::impossible_variables(scope, &survey, self.options)?;
        let plan = plan(&survey.problem, self.options)
            .map_err(|error| refuse::plan_error(scope.module, &survey, self.options, error))?;
        refuse::grown_sealed_frames(scope.module, &survey, &plan)?;

        if self.options.strategy == Strategy::Fixed && !scope.module.is_stock {
            record.renew(scope.module, &survey, &plan);
        }
        let placement = Placement::new(scope.module, &survey, plan);
        if scope.settings.report {
            scope.findings.publish(explain::report(scope.module, &survey, &placement));
        }
        explain::remarks(scope, &survey, &placement, self.options);
        symbols::record(scope, &survey, &placement)?;
        self.placement = Some(placement);
        Ok(())
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let Some(placement) = &self.placement else { return Ok(false) };
        let (function, module) = (scope.function, scope.module);
        let Some(id) = module.id(&function.identifier(scope.ctx)) else { return Ok(false) };
        let mut changed =
            placement.needs_kernel_id(id) && remove_denial(scope.ctx, function, NO_KERNEL_ID);
        if let Some(viewpoint) = placement.viewpoint(id) {
            let addresser = Addresser::new(scope.ctx, module, placement, function, viewpoint);
            let patterns = PatternSet::new()
                .with(PlaceVariable(&addresser))
                .with(ReplaceInConstant(&addresser))
                .required();
            changed |= apply_once(scope.ctx, function.0, &patterns, scope.remarks);
        }
        let patterns = PatternSet::new()
            .with(TrackDirectLoad { module, has_scopes: placement.has_scopes() })
            .required();
        Ok(apply_once(scope.ctx, function.0, &patterns, scope.remarks) || changed)
    }
}
