//! `sinckit profile`

mod diff;
mod guess;

use crate::{Lab, Status, files};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinckit profile show --profile acme.yaml
  sinckit profile diff acme.yaml default
  sinckit profile guess --in in.pcap --out out.pcap -o device.yaml")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the profile in use as YAML, with every default filled in
    #[command(after_help = "Examples:
  sinckit profile show
  sinckit profile show --profile acme.yaml")]
    Show,
    /// List what two profiles disagree on, and whether that is spelling or meaning
    Diff(diff::Args),
    /// Infer a profile from captures of a device
    Guess(guess::Args),
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match args.action {
        Action::Diff(args) => return diff::run(args, lab),
        Action::Guess(args) => return guess::run(&args, lab),
        Action::Show => files::print(&lab.profile.to_yaml())?,
    }
    Ok(Status::Done)
}
