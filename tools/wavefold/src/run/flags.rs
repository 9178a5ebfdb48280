//! The flags that describe a launch, for `wavefold-run` and `wavefold-opt --check`.

use std::num::NonZero;

use wavefold_sim::{Argument, Launch};
use wavefold_target::Target;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct LaunchFlags {
    /// The kernel, or any other function with a body
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The number of workgroups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides)]
    pub groups: Option<[u32; 3]>,
    /// The work-items of the whole grid, in place of --groups; the last workgroups may be ragged
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides, conflicts_with = "groups")]
    pub grid_size: Option<[u32; 3]>,
    /// The work-items in a workgroup
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides)]
    pub group_size: Option<[u32; 3]>,
    /// One for each parameter: i32:5, f32[64], i32[64]:7, i32[]:1,2,3, @data.npy, lds[256] or bytes:HEX
    #[arg(long = "arg", value_name = "SPEC")]
    pub arguments: Vec<Argument>,
    /// The bytes of LDS that the kernel's unsized arrays share
    #[arg(long, value_name = "BYTES")]
    dynamic_lds: Option<u32>,
    /// Mix the order of waves, and of lanes in an atomic; without it both ascend
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The lanes of each wave that are a pixel shader's helpers, as a mask such as 0x0f
    #[arg(long, value_name = "MASK", value_parser = mask)]
    helper_lanes: Option<u64>,
    /// The instructions that one workgroup may run [default: 10000000]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Run on after a race, or after waves meet at different barriers
    #[arg(long)]
    pub allow_races: bool,
}

fn sides(text: &str) -> Result<[u32; 3], String> {
    let given: Option<Vec<NonZero<u32>>> =
        text.split(',').map(|side| side.trim().parse().ok()).collect();
    let given = given
        .filter(|given| given.len() <= 3)
        .ok_or("expected one to three positive numbers, such as 16,16")?;
    Ok(std::array::from_fn(|axis| given.get(axis).map_or(1, |side| side.get())))
}

fn mask(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16))
}

impl LaunchFlags {
    /// The launch that the flags describe, but for the seed and races.
    pub fn launch<'a>(&self, kernel: &str, target: Target, wave_size: Option<u32>) -> Launch<'a> {
        fn given<'a, T>(
            launch: Launch<'a>,
            value: Option<T>,
            set: fn(Launch<'a>, T) -> Launch<'a>,
        ) -> Launch<'a> {
            value.into_iter().fold(launch, set)
        }
        let mut launch =
            self.arguments.iter().cloned().fold(Launch::new(kernel).target(target), Launch::arg);
        launch = given(launch, wave_size, Launch::wave_size);
        launch = given(launch, self.groups, Launch::groups);
        launch = given(launch, self.grid_size, Launch::grid_size);
        launch = given(launch, self.group_size, Launch::group_size);
        launch = given(launch, self.dynamic_lds, Launch::dynamic_lds);
        launch = given(launch, self.helper_lanes, Launch::helper_lanes);
        given(launch, self.max_steps, Launch::step_limit)
    }
}
