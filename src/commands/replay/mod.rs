//! `sinckit replay`

mod captures;
mod console;
mod flags;
mod session;
mod translated;

pub use flags::Sending;
pub use session::{find_interfaces, warn_of_drops};

use crate::dialects::Target;
use crate::{Lab, Status, files, shard};
use anyhow::ensure;
use captures::Captures;
use sinckit_replay::{Interface, Pace};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sinckit replay -i eth1 job.pcapng
  sinckit replay -i eth1 --to-profile acme.yaml job.pcapng
  sinckit replay -i eth1 --topspeed --threads 2 --loop 1000 --advance-seq job.pcapng
  sinckit replay -i eth1 --shard 0/4 --start-at 2026-01-31T12:00:00Z job.pcapng
  sinckit replay -i eth1 --listen eth2 --requests-only --record run.pcapng --verify job.pcapng";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("interfaces", |arg| arg.required_unless_present("listnics")))]
pub struct Args {
    /// The captures to send, one after the other
    #[arg(value_name = "FILE", required_unless_present = "listnics")]
    captures: Vec<PathBuf>,

    #[command(flatten)]
    sending: Sending,

    #[command(flatten)]
    sharding: shard::Flags,

    /// Wait for Enter before each frame; a number sends that many
    #[arg(short = 'o', long, visible_alias = "step", group = "pace", help_heading = "Speed")]
    oneatatime: bool,

    /// Fill frames that the capture cut short with zeros, up to their length on the wire
    #[arg(long, help_heading = "What to send")]
    pktlen: bool,

    #[command(flatten)]
    target: Target,

    /// List this machine's interfaces
    #[arg(long, exclusive = true, help_heading = "Interfaces")]
    listnics: bool,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    if args.listnics {
        files::print(&(Interface::list().join("\n") + "\n"))?;
        return Ok(Status::Done);
    }
    let paths: Vec<&Path> = args.captures.iter().map(AsRef::as_ref).collect();
    ensure!(
        !args.oneatatime || !paths.iter().any(|path| files::is_standard(path)),
        "--oneatatime reads its steps from standard input, so the capture cannot come from there"
    );
    let inputs: Vec<&Path> =
        paths.iter().copied().chain(args.target.to_profile.as_deref()).collect();
    let mut plan = args.sending.plan(lab, &inputs, args.sharding.part()?)?;
    plan.playing.pad = args.pktlen;
    if args.oneatatime {
        plan.playing.pace = Pace::Stepwise;
    }
    let captures = Captures::open(&paths, plan.playing.requests_only, &lab.dialects)?;
    plan.replay(&captures, &args.target, lab)
}
