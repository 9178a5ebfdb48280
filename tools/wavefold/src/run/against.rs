//! `--against`: the same launches in several forms of one module.

use std::path::PathBuf;

use pliron::context::Context;
use serde_json::{Value, json};
use wavefold_dialects::Module;
use wavefold_sim::{Counters, Difference, Error, Floats, Launch, Races};

use crate::files::Input;

type Entry = Result<(Counters, Option<Difference>), Error>;

pub(super) struct Table {
    files: Vec<String>,
    /// For each kernel an entry for each file, or why it does not run in the original.
    rows: Vec<(String, Result<Vec<Entry>, String>)>,
}

fn read(input: &Input) -> Result<(Context, Module), String> {
    let mut ctx = Context::new();
    let module = input.module(&mut ctx, None).map_err(|error| error.render(input))?;
    Ok((ctx, module))
}

impl Table {
    pub fn new(
        original: &Input,
        others: &[PathBuf],
        kernel: Option<&str>,
        launch: impl Fn(&str) -> Launch<'static>,
    ) -> Result<Self, String> {
        let files: Vec<_> = others.iter().map(|path| path.display().to_string()).collect();
        let (ctx, module) = &read(original)?;
        let others = others
            .iter()
            .map(|path| read(&Input::read(path).map_err(|error| error.render_bare("--against"))?));
        let others = others.collect::<Result<Vec<_>, _>>()?;
        let row = |kernel: &str| {
            let launch = launch(kernel).races(Races::Ignore).allow_undefined_results();
            let launch = launch.make_up_inputs(ctx, module)?;
            let mut expected = launch.run(ctx, module)?;
            let steps = expected.counters().instructions.saturating_mul(100);
            let launch = launch.step_limit(steps.max(Launch::DEFAULT_STEP_LIMIT));
            let outcomes: Vec<_> =
                others.iter().map(|(ctx, module)| launch.run(ctx, module)).collect();
            outcomes.iter().flatten().for_each(|outcome| expected.learn_floats(outcome));
            let entries = outcomes.into_iter().map(|outcome| {
                outcome.map(|it| (it.counters(), expected.difference(&it, Floats::Contended)))
            });
            Ok::<_, Error>(entries.collect())
        };
        let symbols = module.symbols().map(|(_, symbol)| symbol);
        let all = symbols
            .filter(|it| it.convention.is_entry() && it.is_definition)
            .map(|it| it.name.plain());
        let kernels = kernel.map_or_else(|| all.collect(), |name| vec![name.to_string()]);
        let rows = kernels.into_iter().map(|name| {
            let entries = row(&name).map_err(|error| error.to_string());
            (name, entries)
        });
        Ok(Self { files, rows: rows.collect() })
    }

    pub fn text(&self) -> String {
        let describe = |entry: &Entry| match entry {
            Ok((counters, difference)) => {
                let counters: Vec<_> =
                    counters.named().map(|(name, count)| format!("{name} {count}")).collect();
                let verdict =
                    difference.as_ref().map_or("agrees".into(), |it| format!("differs at {it}"));
                format!("{verdict}; {}", counters.join(", "))
            }
            Err(error) => format!("fails: {error}"),
        };
        let lines = self.rows.iter().map(|(kernel, entries)| match entries {
            Ok(entries) => (self.files.iter().zip(entries))
                .map(|(file, entry)| format!("@{kernel} in {file} {}\n", describe(entry)))
                .collect(),
            Err(reason) => format!("@{kernel} does not run: {reason}\n"),
        });
        lines.collect()
    }

    pub fn json(&self) -> String {
        let describe = |entry: &Entry| match entry {
            Ok((counters, difference)) => {
                json!({ "counters": Value::from_iter(counters.named()), "agrees": difference.is_none() })
            }
            Err(error) => json!({ "error": error.to_string() }),
        };
        let rows = self.rows.iter().map(|(kernel, entries)| {
            (
                kernel,
                entries
                    .as_ref()
                    .map_or_else(|reason| json!(reason), |it| it.iter().map(describe).collect()),
            )
        });
        format!("{}\n", Value::from_iter(rows))
    }
}
