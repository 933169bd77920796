//! `tpca completions`

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  tpca completions bash > ~/.local/share/bash-completion/completions/tpca
  tpca completions fish > ~/.config/fish/completions/tpca.fish";

/// Print the script that lets a shell complete tpca's commands
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "tpca", &mut script);
    outln!("{}", String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}
