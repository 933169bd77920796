//! The `tpca` command.

fn main() -> std::process::ExitCode {
    tpca_host::cli::run()
}
