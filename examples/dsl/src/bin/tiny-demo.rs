//! Builds the kernels, lowers them, checks them in the simulator and compiles them with `llc-22`.

use std::{
    error::Error,
    io::Write,
    process::{Command, Stdio},
};

use pliron::builtin::ops::ModuleOp;
use tiny_dsl::{
    kernels::{self, GROUP_SIZE, ROUNDS},
    lowering,
};
use wavefold::{Settings, Target, foreign_remains, ir::Module, prelude::*, sim::Launch};

const CHIP: &str = "gfx90a";
type Fallible<T = ()> = Result<T, Box<dyn Error>>;

fn smooth(sample: &u32) -> u32 {
    (0..ROUNDS).fold(f64::from(sample * 100), |level, round| (level + f64::from(round)) / 2.0)
        as u32
}

/// Compares the first kernels with the host's results.
fn simulate(ctx: &Context, module: ModuleOp, kernels: usize, stage: &str) -> Fallible {
    let samples: Vec<u32> = (0..GROUP_SIZE).map(|item| item * item % 5).collect();
    let counts: Vec<_> = (0..GROUP_SIZE)
        .map(|bin| samples.iter().filter(|sample| **sample == bin).count() as u32)
        .collect();
    let sums: Vec<u32> = (1..=samples.len()).map(|end| samples[..end].iter().sum()).collect();
    let levels = samples.iter().map(smooth).collect();
    let all = [("histogram", counts), ("prefix_sum", sums), ("smooth", levels)];
    for (kernel, expected) in all.into_iter().take(kernels) {
        let launch = Launch::new(kernel).target(Target::new(CHIP)?).group_size([GROUP_SIZE, 1, 1]);
        let outcome = launch
            .arg(samples.clone())
            .arg(vec![0u32; samples.len()])
            .run(ctx, &Module::of(ctx, module)?)?;
        assert_eq!(
            outcome.buffer(1).expect("a buffer").to_vec::<u32>(),
            expected,
            "{kernel} {stage}"
        );
        println!("{kernel} is right {stage}, in {} instructions", outcome.counters().instructions);
    }
    Ok(())
}

fn compile(ctx: &Context, module: ModuleOp) -> Fallible<String> {
    let module = Module::of(ctx, module)?;
    // Stock pliron-llvm has no calling conventions, so kernels are marked on the way out.
    for kernel in module.definitions(ctx) {
        let mut signature = kernel.signature(ctx);
        signature.convention = "amdgpu_kernel".into();
        kernel.set_signature(ctx, signature);
    }
    let mut llc = Command::new("llc-22")
        .args([
            "-mtriple=amdgcn-amd-amdhsa",
            &format!("-mcpu={CHIP}"),
            "-amdgpu-atomic-optimizer-strategy=None",
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    llc.stdin.take().expect("a pipe").write_all(wavefold::ll::write(ctx, &module)?.as_bytes())?;
    let compiled = llc.wait_with_output()?;
    compiled
        .status
        .success()
        .then(|| String::from_utf8_lossy(&compiled.stdout).into())
        .ok_or("llc-22 failed".into())
}

fn main() -> Fallible {
    let ctx = &mut Context::new();
    let module = kernels::build(ctx);
    // The simulator has no values of a type that it does not know, so `smooth` must wait.
    simulate(ctx, module, 2, "as built")?;

    let settings =
        Settings::new(Target::new(CHIP)?).kernel("histogram").kernel("prefix_sum").kernel("smooth");
    lowering::lower(ctx, module, settings.group_size([GROUP_SIZE, 1, 1]).group_by_address(true))?;
    if let Some(foreign) = foreign_remains(ctx, module).first() {
        return Err(foreign.to_string().into());
    }
    simulate(ctx, module, 3, "when lowered")?;

    let assembly = compile(ctx, module)?;
    for line in assembly
        .lines()
        .filter(|line| line.contains(".amdhsa_kernel") || line.contains(".amdhsa_group_segment"))
    {
        println!("{}", line.trim());
    }
    Ok(())
}
