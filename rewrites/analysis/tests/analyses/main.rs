//! Checks the analyses against their definitions, the simulator and hand-written cases.

mod calls;
mod cases;
mod graphs;
mod lanes;
mod random;
mod regions;
mod scale;
mod values;

use wavefold_analysis::Uniformity;
use wavefold_dialects::{Cfg, Module, prelude::*};
use wavefold_ll::Source;
use wavefold_pass::{Facts, Settings};

/// The first function of a module, with its analyses.
struct Analysed {
    ctx: Context,
    module: Module,
    cfg: Cfg,
    uniformity: Uniformity,
}

impl Analysed {
    fn new(text: &str) -> Self {
        Self::edited(text, |_, _| {})
    }

    fn edited(text: &str, edit: impl FnOnce(&mut Context, Function)) -> Self {
        let mut ctx = Context::new();
        let module =
            Source::new("test.ll", text.to_owned(), None).unwrap().read_module(&mut ctx).unwrap();
        let function = module.definitions(&ctx)[0];
        edit(&mut ctx, function);
        let facts = Facts::of(&ctx, function, &module, &Settings::default()).unwrap();
        let cfg = Cfg::new(&ctx, function);
        let uniformity = Uniformity::new(&ctx, function, &cfg, &facts);
        Self { ctx, module, cfg, uniformity }
    }

    /// The parameters, phis and results that have a name.
    fn named(&self) -> impl Iterator<Item = (String, Value)> {
        let ctx = &self.ctx;
        let results = |block: &BlockPtr| block.ops(ctx).into_iter().filter_map(|op| op.value(ctx));
        let values = self
            .cfg
            .blocks
            .iter()
            .flat_map(move |block| block.arguments(ctx).into_iter().chain(results(block)));
        values.filter_map(|value| Some((value.value_name(ctx)?.to_string(), value)))
    }

    /// Checks that values named `u.*` are uniform, and those named `d.*` divergent.
    fn check_names(&self) {
        let marked =
            self.named().filter(|(name, _)| name.starts_with("u.") || name.starts_with("d."));
        let marked: Vec<_> = marked.collect();
        assert!(!marked.is_empty());
        for (name, value) in marked {
            assert_eq!(self.uniformity.is_uniform(value), name.starts_with('u'), "%{name}");
        }
    }
}
