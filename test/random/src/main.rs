//! `wavefold-random`: writes random kernels, or runs them through the passes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser};
use indicatif::ProgressBar;
use wavefold_random::{Failure, Kernel, Profile, Trial};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Shrinking is slow, and one mistake in a pass fails many kernels.
const SHRUNK_PER_STAGE: u64 = 3;

/// Seeded random kernels for testing Wavefold.
#[derive(Parser)]
enum Command {
    /// Writes kernels as DIRECTORY/SEED.ll. The first line of each is `; LAUNCH: ` and the flags
    /// that make wavefold-run launch it.
    Write {
        directory: PathBuf,
        #[command(flatten)]
        seeds: Seeds,
        /// Only what OpenCL has too, and nothing that depends on the size of a wave
        #[arg(long)]
        portable: bool,
        /// Results do not depend on the order in which waves and lanes run
        #[arg(long)]
        order_independent: bool,
    },
    /// Simulates each kernel before and after a pipeline on a chip, both drawn from its seed.
    Check {
        #[command(flatten)]
        seeds: Seeds,
        /// Where shrunk failures go, each as a lit test
        #[arg(long, value_name = "DIRECTORY", default_value = "target/random")]
        failures: PathBuf,
    },
}

#[derive(Args)]
struct Seeds {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many kernels
    #[arg(long, default_value_t = 1)]
    count: u64,
}

impl Seeds {
    fn all(&self) -> std::ops::Range<u64> {
        self.seed..self.seed.saturating_add(self.count)
    }
}

fn main() -> io::Result<ExitCode> {
    match Command::parse() {
        Command::Write { directory, seeds, portable, order_independent } => {
            for seed in seeds.all() {
                let source = Kernel::generate(
                    seed,
                    Profile { portable, order_independent, rounded_sums: false },
                )
                .source();
                save(&directory, seed, &format!("; LAUNCH: {}\n{}", source.flags(), source.text))?;
            }
            Ok(ExitCode::SUCCESS)
        }
        Command::Check { seeds, failures } => check(&seeds, &failures),
    }
}

fn save(directory: &Path, seed: u64, text: &str) -> io::Result<PathBuf> {
    let path = directory.join(format!("{seed}.ll"));
    std::fs::create_dir_all(directory)?;
    std::fs::write(&path, text).and(Ok(path))
}

fn check(seeds: &Seeds, directory: &Path) -> io::Result<ExitCode> {
    let progress = ProgressBar::new(seeds.count);
    let mut failures = BTreeMap::<String, u64>::new();
    for seed in progress.wrap_iter(seeds.all()) {
        if cfg!(panic = "abort") {
            std::panic::set_hook(Box::new(move |panic| {
                eprintln!("seed {seed}: {panic}\nto shrink it, run this seed without --release");
            }));
        }
        let trial = Trial::new(seed);
        let Err(failure) = trial.run() else { continue };
        let count = failures.entry(failure.stage.clone()).or_default();
        *count += 1;
        let mut line = format!("seed {seed}: {}: {}", failure.stage, failure.cause);
        if *count <= SHRUNK_PER_STAGE {
            line += &format!(
                " (shrunk to {})",
                save(directory, seed, &lit_test(&trial.shrink(&failure), failure))?.display()
            );
        }
        progress.suspend(|| println!("{line}"));
    }
    progress.finish_and_clear();
    for (stage, count) in &failures {
        println!("{count} failed in {stage}");
    }
    println!("{} of {} kernels agree", seeds.count - failures.values().sum::<u64>(), seeds.count);
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn lit_test(trial: &Trial, original: Failure) -> String {
    let (source, Failure { stage, cause }) =
        (trial.kernel.source(), trial.run().err().unwrap_or(original));
    let launch = source
        .flags()
        .split(' ')
        .map(|word| if word.contains('[') { format!("'{word}'") } else { word.into() })
        .collect::<Vec<_>>();
    let command = format!(
        "wavefold-opt %s --disable-output --verify-each --check {} {}",
        trial.flags(),
        launch.join(" ")
    );
    format!("; {stage}: {}\n; RUN: {command}\n{}", cause.replace('\n', " "), source.text)
}
