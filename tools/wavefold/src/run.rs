//! The command line of `wavefold-run`.

/// Runs `wavefold-run` with the process's arguments.
pub fn simulator_main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
