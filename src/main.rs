//! The command line: parse, call, print.

mod commands;
mod dialects;
mod files;
mod progress;
mod reel;
mod shard;
mod terminal;
mod watch;

use clap::Parser;
use commands::Command;
use dialects::Dialects;
use sinckit_replay::Unfinished;
use sinckit_wire::{Profile, Setup, text};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// The test kit for switches that compute: craft, run and judge SINC traffic.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 pass or done, 1 a rule failed, 2 bad usage or unreadable input, \
                  3 inconclusive."
)]
struct Cli {
    /// The device's dialect: port, codes, arithmetic and timers (see `profile show`)
    #[arg(long, global = true, value_name = "FILE", help_heading = "Lab")]
    profile: Option<PathBuf>,

    /// The lab's groups, their sources and their registers
    #[arg(long, global = true, value_name = "FILE", help_heading = "Lab")]
    setup: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

/// What every command works under.
#[derive(Clone)]
pub struct Lab {
    pub profile: Profile,
    pub setup: Setup,
    pub profile_file: Option<PathBuf>,
    pub setup_file: Option<PathBuf>,
    /// Of the setup's ports that have a profile of their own.
    pub dialects: Dialects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    Error = 2,
    Inconclusive = 3,
}

/// Tells the user something on standard error, which may be closed.
pub fn tell(message: impl std::fmt::Display) {
    // In one write, so that the lines of several shards do not run into each other.
    let line = format!("sinckit: {}\n", text::printable(&message.to_string()));
    let _ = progress::aside(|| io::stderr().write_all(line.as_bytes()));
}

fn main() -> ExitCode {
    let ending = match terminal::parse_arguments() {
        Ok(cli) => run(cli),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => files::printed(help.print()).map(|()| Status::Done),
    };
    let status = ending.unwrap_or_else(|error| {
        tell(format_args!("error: {error:#}"));
        Status::Error
    });
    ExitCode::from(status as u8)
}

fn tell_of_interrupt(unwritten: Vec<PathBuf>) {
    let outputs = unwritten.iter().map(|path| format!("; {} is not written", path.display()));
    tell(format_args!("interrupted{}", outputs.collect::<String>()));
}

fn run(cli: Cli) -> anyhow::Result<Status> {
    Unfinished::remove_on_interrupt(tell_of_interrupt);
    let profile = cli.profile.as_deref().map(dialects::read_profile);
    let setup = cli.setup.as_deref().map(|path| files::read_yaml(path, Setup::parse));
    let profile = profile.transpose()?.unwrap_or_default();
    let setup = setup.transpose()?.unwrap_or_default();
    let profile = profile.in_lab(&setup);
    let lab = Lab {
        dialects: Dialects::load(&profile, &setup, cli.setup.as_deref())?,
        profile,
        setup,
        profile_file: cli.profile,
        setup_file: cli.setup,
    };
    files::check_distinct(&lab, &[], &[])?;
    cli.command.run(&lab).inspect(|_| lab.dialects.sum_up())
}
