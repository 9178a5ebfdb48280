//! LLVM 22's and 23's programs, and what their assembly must show.

use std::{
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

/// What goes on from our output, in the order that it runs.
pub(crate) const ASSEMBLER: &str = "llvm-as-22 -o /dev/null";
pub(crate) const OPTIMIZERS: [&str; 2] = ["opt-22 -S -O2", "opt-22 -S -O3"];
pub(crate) const BACK_END_22: &str = "llc-22 -O3";
/// It optimizes too, as the users of LLVM 23 do.
pub(crate) const BACK_END_23: &str =
    "clang-23 -cc1 -triple amdgcn-amd-amdhsa -O3 -S -w -x ir -o - -target-cpu";

/// Whether a failure's stage is one of these.
pub(crate) fn is_stage(stage: &str) -> bool {
    [ASSEMBLER, OPTIMIZERS[0], OPTIMIZERS[1], BACK_END_22, BACK_END_23]
        .iter()
        .any(|command| command.starts_with(stage))
}

/// Where `test/install-llvm23` puts its programs.
fn llvm_23() -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target").into());
    PathBuf::from(target).join("llvm23/bin")
}

/// The output of a command line, or the start of its complaints.
pub(crate) fn run(command: &str, input: &str) -> Result<String, String> {
    let mut words = command.split(' ');
    let program = words.next().expect("a command");
    let path = if program.ends_with("-23") { llvm_23().join(program) } else { program.into() };
    let mut command = Command::new(&path);
    command.args(words).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped
        .spawn()
        .unwrap_or_else(|error| panic!("{}: {error}; `test/run` installs it", path.display()));
    // These programs read all of their input before they write.
    let sent = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
    let output = sent.and_then(|()| child.wait_with_output()).map_err(|error| error.to_string())?;
    if !output.status.success() {
        let complaints = String::from_utf8_lossy(&output.stderr);
        let lines = complaints.lines().filter(|line| !line.starts_with("PLEASE submit")).take(6);
        return Err(lines.collect::<Vec<_>>().join(" | "));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The kernel must have one of the planned sizes. The back end may add private arrays to it, unless
/// dynamic LDS follows.
pub(crate) fn check_lds(
    assembly: &str,
    kernel: &str,
    planned: [u32; 2],
    may_grow: bool,
) -> Result<(), String> {
    let descriptor = assembly
        .split_once(&format!(".amdhsa_kernel {kernel}\n"))
        .ok_or("the kernel is missing")?
        .1;
    let size = descriptor
        .split_whitespace()
        .skip_while(|word| *word != ".amdhsa_group_segment_fixed_size")
        .nth(1);
    match size.and_then(|size| size.parse::<u32>().ok()) {
        Some(size) if planned.contains(&size) || may_grow && size > planned[0] => Ok(()),
        size => Err(format!("we planned {planned:?} bytes of LDS, and the kernel has {size:?}")),
    }
}

/// A wait must stand between the direct loads into LDS and the reads of LDS that follow them.
/// The loads end in order, so the n-th read may leave all but the first n in flight.
pub(crate) fn check_waits(assembly: &str) -> Result<(), String> {
    // For each load whose words are unread: how many vector loads were issued after it, until it has ended.
    let mut unread = std::collections::VecDeque::<Option<usize>>::new();
    for line in assembly.lines().map(str::trim) {
        let mnemonic = line.split(' ').next().unwrap_or_default();
        if let Some((_, count)) = line.split_once("vmcnt(").filter(|_| mnemonic == "s_waitcnt") {
            let count: usize =
                count.split(')').next().and_then(|count| count.parse().ok()).unwrap_or(0);
            unread.iter_mut().for_each(|later| *later = later.filter(|later| *later < count));
        } else if ["global_", "buffer_", "flat_", "scratch_"]
            .iter()
            .any(|kind| mnemonic.starts_with(kind))
        {
            unread.iter_mut().flatten().for_each(|later| *later += 1);
            unread
                .extend((mnemonic.contains("_lds_") || line.ends_with(" lds")).then_some(Some(0)));
        } else if mnemonic.starts_with("ds_read") {
            let words = if mnemonic.starts_with("ds_read2") { 2 } else { 1 };
            if (0..words).filter_map(|_| unread.pop_front()).any(|later| later.is_some()) {
                return Err(format!("`{line}` does not wait for a direct load"));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{check_lds, check_waits};

    #[test]
    fn a_read_must_wait_for_its_own_load() {
        let code = |first, second| {
            let load = "global_load_lds_dword v0, s[0:1]";
            format!(
                "{load}\n{load}\ns_waitcnt {first}\nds_read_b32 v1, v0\ns_waitcnt {second}\nds_read_b32 v2, v0"
            )
        };
        assert!(check_waits(&code("vmcnt(1)", "vmcnt(0)")).is_ok());
        assert!(check_waits(&code("vmcnt(1)", "lgkmcnt(0)")).is_err());
        assert!(check_waits(&code("vmcnt(2)", "vmcnt(0)")).is_err());
    }

    #[test]
    fn lds_may_only_grow_and_only_if_allowed() {
        let assembly = ".amdhsa_kernel run\n.amdhsa_group_segment_fixed_size 32\n";
        let fits = |planned, may_grow| check_lds(assembly, "run", [planned; 2], may_grow).is_ok();
        assert_eq!(
            [fits(32, false), fits(16, true), fits(16, false), fits(48, true)],
            [true, true, false, false]
        );
    }
}
