//! `wavefold-random`: writes random kernels, or runs them through the passes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use clap::{Args, Parser};
use indicatif::ProgressBar;
use wavefold_random::{Failure, Kernel, Profile, Trial};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
        /// Go on from the output: through llvm-as, through opt and back into the simulator, and
        /// through the back ends of LLVM 22 and 23
        #[arg(long)]
        llvm: bool,
        /// Go on only through `opt -O3` and back into the simulator, which is several times as fast
        #[arg(long, conflicts_with = "llvm")]
        optimizer: bool,
        /// How many failures of each stage are shrunk, which is slow
        #[arg(long, value_name = "COUNT", default_value_t = 3)]
        shrink: u64,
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
                    Profile { portable, order_independent, ..Profile::default() },
                )
                .source();
                save(&directory, seed, &format!("; LAUNCH: {}\n{}", source.flags(), source.text))?;
            }
            Ok(ExitCode::SUCCESS)
        }
        Command::Check { seeds, llvm, optimizer, shrink, failures } => {
            let draw = match (llvm, optimizer) {
                (true, _) => Trial::through_llvm,
                (_, true) => Trial::through_optimizer,
                _ => Trial::new,
            };
            Ok(check(&seeds, draw, shrink, &failures))
        }
    }
}

fn save(directory: &Path, seed: u64, text: &str) -> io::Result<PathBuf> {
    let path = directory.join(format!("{seed}.ll"));
    std::fs::create_dir_all(directory)?;
    std::fs::write(&path, text).and(Ok(path))
}

fn check(seeds: &Seeds, draw: fn(u64) -> Trial, most_shrunk: u64, directory: &Path) -> ExitCode {
    let progress = ProgressBar::new(seeds.count);
    let (waiting, failures) = (Mutex::new(seeds.all()), Mutex::new(BTreeMap::<String, u64>::new()));
    let excused = AtomicU64::new(0);
    let try_seed = |seed| {
        let trial = draw(seed);
        let say = |Failure { stage, cause }: &Failure, note: &str| {
            progress.suspend(|| println!("seed {seed}: {stage}: {cause}{note}"));
        };
        match trial.run() {
            Ok(passed) => {
                passed.excused.iter().for_each(|failure| say(failure, " (as with LLVM alone)"));
                excused.fetch_add(u64::from(!passed.excused.is_empty()), Relaxed);
            }
            Err(failure) => {
                let count = *failures
                    .lock()
                    .unwrap()
                    .entry(failure.stage.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                let shrunk = || lit_test(&trial.shrink(&failure), failure.clone());
                match (count <= most_shrunk).then(|| save(directory, seed, &shrunk())) {
                    Some(Ok(path)) => say(&failure, &format!(" (shrunk to {})", path.display())),
                    Some(Err(error)) => say(&failure, &format!(" (not saved: {error})")),
                    None => say(&failure, ""),
                }
            }
        }
        progress.inc(1);
    };
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(next).for_each(try_seed));
        }
    });
    progress.finish_and_clear();
    let failures = failures.into_inner().unwrap();
    for (stage, count) in &failures {
        println!("{count} failed in {stage}");
    }
    let agreeing = seeds.count - failures.values().sum::<u64>();
    match excused.into_inner() {
        0 => println!("{agreeing} of {} kernels agree", seeds.count),
        excused => println!(
            "{agreeing} of {} kernels agree; {excused} of those meet a fault that LLVM has without us",
            seeds.count
        ),
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn lit_test(trial: &Trial, original: Failure) -> String {
    let (source, Failure { stage, cause }) = (&trial.source, trial.run().err().unwrap_or(original));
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
