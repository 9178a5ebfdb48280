//! What one compiled kernel costs and computes.

use std::{error::Error, path::Path, process::Command};

use cubecl_llvm::AmdGpuModule;
use half::{bf16, f16};
use wavefold::{
    pliron::context::Context,
    sim::{Argument, Launch, Outcome},
};

/// The elements of each buffer.
pub const LENGTH: usize = 4096;

/// Small whole numbers, whose sums are exact in every type.
pub fn input(index: usize) -> u8 {
    (index * index / 7 % 5) as u8
}

pub struct Measured {
    /// In the machine code.
    pub instructions: usize,
    pub vgprs: u32,
    /// From the simulator, on the IR that LLVM's back end has once it has dealt with atomics.
    pub outcome: Outcome,
}

/// The input, in the type that a kernel's name tells.
fn inputs(kernel: &str) -> Argument {
    const OF_WORDS: [&str; 8] =
        ["histogram", "compact", "add_for", "lds_max", "psum_u32", "pscan_u32", "psum_div", "racy"];
    let numbers = (0..LENGTH).map(input);
    match kernel {
        "psum_f16" | "wmma" => numbers.map(|n| f16::from(n).to_bits()).collect::<Vec<_>>().into(),
        "psum_bf16" => numbers.map(|n| bf16::from(n).to_bits()).collect::<Vec<_>>().into(),
        "psum_u64" => numbers.map(u64::from).collect::<Vec<_>>().into(),
        _ if OF_WORDS.contains(&kernel) => numbers.map(u32::from).collect::<Vec<_>>().into(),
        _ => numbers.map(f32::from).collect::<Vec<_>>().into(),
    }
}

fn clang_23(flags: &str, input: &Path) -> Result<String, Box<dyn Error>> {
    let common = "-cc1 -triple amdgcn-amd-amdhsa -w -x ir -o -".split(' ');
    let output =
        Command::new("clang-23").args(common).args(flags.split(' ')).arg(input).output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8(output.stderr)?.into()),
    }
}

/// Also leaves the IR and the assembly beside `stem`.
pub fn measure(
    kernel: &str,
    module: &AmdGpuModule,
    units: u32,
    stem: &Path,
) -> Result<Measured, Box<dyn Error>> {
    let assembly = module.asm.as_deref().ok_or("the assembly was not kept")?;
    std::fs::write(stem.with_extension("s"), assembly)?;
    // CubeCL states the chip's data layout only after it has printed the IR.
    let empty = clang_23("-emit-llvm", Path::new("/dev/null"))?;
    let layout = empty
        .lines()
        .find(|line| line.starts_with("target datalayout"))
        .ok_or("clang states no layout")?;
    std::fs::write(
        stem.with_extension("ll"),
        module.ir.replace(r#"target datalayout = "A5""#, layout),
    )?;
    let halfway = clang_23("-O3 -S -mllvm -stop-after=atomic-expand", &stem.with_extension("ll"))?;
    let text = halfway.trim_start_matches("--- |").split("\n...\n").next().unwrap_or_default();
    let ctx = &mut Context::new();
    let ir = wavefold::ll::read(ctx, kernel, text)?;

    // The buffers that it only reads come first, and their lengths last.
    let mut launch = Launch::new(&module.entrypoint)
        .group_size([units, 1, 1])
        .dynamic_lds(module.shared_memory_size as u32);
    for index in 0..module.io.len() {
        let is_input = index == 0 || index == 1 && ["tile", "wmma"].contains(&kernel);
        launch = launch.arg(if is_input { inputs(kernel) } else { vec![0f32; LENGTH].into() });
    }
    // LLVM's optimizer makes poison of what CubeCL's butterfly reads in inactive lanes.
    if kernel == "psum_div" {
        launch = launch.allow_undefined_results();
    }
    let outcome = launch.arg(vec![LENGTH as u32 / 4; 8]).run(ctx, &ir)?;

    let code = assembly.split("s_endpgm").collect::<Vec<_>>();
    let lines = code[..code.len() - 1].iter().flat_map(|part| part.lines().chain(["\ts_endpgm"]));
    let is_instruction = |line: &&str| {
        line.strip_prefix('\t').is_some_and(|line| line.starts_with(char::is_alphabetic))
    };
    let vgprs =
        assembly.split_once(".vgpr_count:").and_then(|(_, rest)| rest.split_whitespace().next());
    Ok(Measured {
        instructions: lines.filter(is_instruction).count(),
        vgprs: vgprs.ok_or("the assembly states no registers")?.parse()?,
        outcome,
    })
}
