//! The library's latency for one kernel: `cargo run --release -p hook-example --example latency`.

use std::time::Instant;

use wavefold::{Target, prelude::Context};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("| Instructions | Median of 200 runs |\n|---|---|");
    for instructions in [200, 5000] {
        let mut times = Vec::new();
        for _ in 0..200 {
            let ctx = &mut Context::new();
            let module = hook_example::build(ctx, instructions);
            let start = Instant::now();
            hook_example::pass(Target::new("gfx1100")?).run_on(ctx, module)?;
            times.push(start.elapsed());
        }
        times.sort();
        println!("| {instructions} | {:.2} ms |", times[times.len() / 2].as_secs_f64() * 1e3);
    }
    Ok(())
}
