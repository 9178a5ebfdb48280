//! `wavefold-random`: writes random kernels.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use wavefold_random::{Kernel, Profile};

/// Seeded random kernels for testing Wavefold.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Writes kernels as DIRECTORY/SEED.ll. The first line of each is `; LAUNCH: ` and the flags
    /// that make wavefold-run launch it.
    Write {
        directory: PathBuf,
        /// The first seed.
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 1)]
        count: u64,
        /// Only what OpenCL has too, and nothing that depends on the size of a wave.
        #[arg(long)]
        portable: bool,
        /// Results do not depend on the order in which waves and lanes run.
        #[arg(long)]
        order_independent: bool,
    },
}

fn main() -> std::io::Result<()> {
    let Command::Write { directory, seed, count, portable, order_independent } =
        Arguments::parse().command;
    std::fs::create_dir_all(&directory)?;
    for seed in (seed..).take(count as usize) {
        let source =
            Kernel::generate(seed, Profile { portable, order_independent, rounded_sums: false })
                .source();
        std::fs::write(
            directory.join(format!("{seed}.ll")),
            format!("; LAUNCH: {}\n{}", source.flags(), source.text),
        )?;
    }
    Ok(())
}
