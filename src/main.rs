//! The `scriptdbg` command.

fn main() -> std::process::ExitCode {
    scriptdbg::cli::main()
}
