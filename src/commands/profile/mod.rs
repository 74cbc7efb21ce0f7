//! `sinckit profile`

mod diff;

use crate::{Lab, Status, files};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the profile in use as YAML, with every default filled in
    Show,
    /// List what two profiles disagree on, and whether that is spelling or meaning
    Diff(diff::Args),
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match args.action {
        Action::Diff(args) => return diff::run(args, lab),
        Action::Show => files::print(&lab.profile.to_yaml())?,
    }
    Ok(Status::Done)
}
