//! `sinckit completions`

use crate::{Cli, Lab, Status, files};
use clap::CommandFactory;
use clap_complete::Shell;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  sinckit completions bash -o ~/.local/share/bash-completion/completions/sinckit
  sinckit completions fish -o ~/.config/fish/completions/sinckit.fish
  sinckit completions zsh -o _sinckit";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that the script is for
    shell: Shell,

    /// Where the script goes
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    files::check_distinct(lab, &[], &[&args.output])?;
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sinckit", &mut script);
    files::write_text(&args.output, &String::from_utf8(script)?)?;
    Ok(Status::Done)
}
