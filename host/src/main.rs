//! The `tpca` command.

fn main() -> std::process::ExitCode {
    tpca_host::cli::run(std::env::args_os())
}
