//! Compiles each kernel with CubeCL's own lowering and with Wavefold's, and compares the two.

mod compile;
mod kernels;
mod measure;

use std::{error::Error, path::Path, process::ExitCode};

use kernels::{KERNELS, Kernel};
use measure::{Measured, input, measure};
use wavefold::Target;

/// The kernels whose loop around an atomic must be rewritten.
const LOOPS: [&str; 3] = ["add_for", "cas_add", "cas_while"];

/// A wave of 32 gets its VGPRs in blocks of at least this many.
const VGPR_GRANULE: u32 = 8;

fn words(measured: &Measured) -> Vec<u32> {
    let buffers = (0..).map_while(|parameter| measured.outcome.buffer(parameter));
    buffers.flat_map(|buffer| buffer.to_vec::<u32>()).collect()
}

/// Whether Wavefold's form computes what it should.
fn is_right(kernel: &str, lanes: usize, own: &Measured, ours: &Measured) -> bool {
    let output = |parameter| ours.outcome.buffer(parameter).expect("a buffer");
    match kernel {
        // CubeCL's butterfly loses the values that pass through an inactive lane.
        "psum_div" => (0..256).filter(|unit| unit % 3 != 0).all(|unit| {
            let plane = (unit / lanes * lanes..).take(lanes).filter(|unit| unit % 3 != 0);
            output(1).to_vec::<u32>()[unit] == plane.map(|unit| u32::from(input(unit))).sum::<u32>()
        }),
        "wmma" => (0..256).all(|cell| {
            let products = (0..16).map(|k| input(cell / 16 * 16 + k) * input(k * 16 + cell % 16));
            output(2).to_vec::<f32>()[cell] == 1.0 + products.map(f32::from).sum::<f32>()
        }),
        // Its sum is rounded, in another order.
        "softmax" => {
            let expected = own.outcome.buffer(1).expect("a buffer").to_vec::<f32>();
            expected.iter().zip(output(1).to_vec::<f32>()).all(|(a, b)| (a - b).abs() < 1e-6)
        }
        _ => words(own) == words(ours),
    }
}

/// Prints the kernel's row, and says whether all is well with it.
fn compare(kernel: Kernel, chip: &str) -> Result<bool, Box<dyn Error>> {
    let (name, lanes) = (kernel.0, Target::new(chip)?.wave_size());
    let units = if name == "wmma" { lanes } else { 256 };
    let [own, ours] = [("own", false), ("wavefold", true)].map(|(folder, wavefold)| {
        let folder = Path::new("target").join(chip).join(folder);
        std::fs::create_dir_all(&folder)?;
        measure(name, &compile::compile(kernel, chip, units, wavefold)?, units, &folder.join(name))
    });
    let (own, ours) = (own?, ours?);
    let [before, after] = [&own, &ours].map(|measured| measured.outcome.counters());
    // CubeCL's butterfly is no measure for a kernel in which it is wrong.
    let may_cost = after.atomic_lane_ops < before.atomic_lane_ops || name == "psum_div";
    let allocated = |measured: &Measured| measured.vgprs.next_multiple_of(VGPR_GRANULE);
    let faults = [
        (!is_right(name, lanes as usize, &own, &ours), "wrong result"),
        (!may_cost && allocated(&ours) > allocated(&own), "takes more registers"),
        (
            !may_cost && ours.vgprs > own.vgprs && after.instructions >= before.instructions,
            "more VGPRs, for nothing",
        ),
        (!may_cost && after.instructions > before.instructions, "executes more"),
        (
            LOOPS.contains(&name) && after.atomic_lane_ops > u64::from(units / lanes),
            "the loop stays",
        ),
    ];
    let faults: Vec<_> = faults.iter().filter(|fault| fault.0).map(|fault| fault.1).collect();
    println!(
        "| `{name}` | {} → {} | {} → {} | {} → {} | {} → {} | {} → {} | {}",
        own.instructions,
        ours.instructions,
        own.vgprs,
        ours.vgprs,
        before.instructions,
        after.instructions,
        before.atomic_lane_ops,
        after.atomic_lane_ops,
        before.lds_permutes,
        after.lds_permutes,
        faults.join(", ")
    );
    Ok(faults.is_empty())
}

fn main() -> ExitCode {
    let mut chips: Vec<String> = std::env::args().skip(1).collect();
    if chips.is_empty() {
        chips.push("gfx1151".into());
    }
    let (mut passed, mut failed) = (0, 0);
    for chip in &chips {
        println!(
            "\n| {chip} | Instructions | VGPRs | Executed | Atomics | Permutes |\n|---|--:|--:|--:|--:|--:|"
        );
        // CubeCL has matrix instructions only for RDNA 3 and later.
        for kernel in KERNELS
            .iter()
            .filter(|kernel| kernel.0 != "wmma" || chip.as_str() >= "gfx11" && chip.len() == 7)
        {
            let is_well = compare(*kernel, chip).unwrap_or_else(|error| {
                println!("| `{}` | {error}", kernel.0);
                false
            });
            *if is_well { &mut passed } else { &mut failed } += 1;
        }
    }
    println!("\ncubecl: {passed} passed, {failed} failed");
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
