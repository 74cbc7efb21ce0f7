//! `sinckit capture`

use super::replay::{find_interfaces, warn_of_drops};
use super::seconds;
use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use clap::value_parser;
use sinckit_replay::{Interrupt, Recorder, Recording};
use sinckit_wire::Nanos;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  sinckit capture -i eth1 -i eth2 -o run.pcapng
  sinckit capture -i eth1 --filter udp --duration 10 -o - | sinckit decode -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An interface to record; repeat it, one for each port
    #[arg(short, long = "interface", value_name = "IF", required = true, num_args = 1..)]
    interfaces: Vec<String>,

    /// The capture to write: .pcapng or .pcap, or `-` for standard output
    #[arg(short, long, short_alias = 'w', value_name = "FILE")]
    output: PathBuf,

    /// Keep only the frames that match, in tcpdump's language
    #[arg(short, long, value_name = "EXPRESSION")]
    filter: Option<String>,

    /// Stop after this many frames
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,

    /// Stop after this many seconds, or after a time like 500ms
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero)]
    duration: Option<Nanos>,

    /// Keep only so many bytes of each frame; 0 keeps all
    #[arg(short, long, alias = "snapshot-length", value_name = "BYTES", default_value_t = 0)]
    snaplen: usize,

    /// Do not make the interfaces take frames for other MAC addresses
    #[arg(short = 'p', long)]
    no_promiscuous_mode: bool,

    /// How frames come from the interface: AF_PACKET, which is Linux's default, or libpcap
    #[arg(long, value_parser = ["packet", "portable"])]
    path: Option<String>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    files::check_distinct(lab, &[], &[&args.output])?;
    let interfaces = find_interfaces(&args.interfaces.iter().collect::<Vec<_>>())?;
    let (recording, interrupt) = (args.recording()?, Interrupt::catch());
    let mut recorder = Recorder::open(&interfaces, &recording, &args.output)?;
    if !recorder.keeps_ports() && interfaces.len() > 1 {
        tell("warning: a pcap keeps no interfaces, directions or drops; a .pcapng does");
    }
    let path = if recording.listening.portable { "libpcap" } else { "AF_PACKET" };
    tell(format_args!("listening on {}, through {path}", args.interfaces.join(", ")));

    let progress = Progress::start("capturing", [recorder.gauge()]);
    let recorded = recorder.run(&interrupt);
    drop(progress);
    let summary = recorder.summary();
    warn_of_drops(&recorder);
    match recorded.and_then(|heard| recorder.finish(false).map(|()| heard)) {
        Err(error) if error.is_broken_pipe() => {}
        finished => {
            let heard = finished?;
            tell(format_args!("captured {summary}"));
            heard?;
        }
    }
    Ok(Status::Done)
}

impl Args {
    fn recording(&self) -> anyhow::Result<Recording> {
        let mut recording = Recording::default();
        (recording.limit, recording.duration) = (self.count, self.duration);
        let listening = &mut recording.listening;
        anyhow::ensure!(
            !listening.portable || self.path.as_deref() != Some("packet"),
            "that path needs Linux; this system has only `portable`"
        );
        listening.portable |= self.path.as_deref() == Some("portable");
        listening.promiscuous = !self.no_promiscuous_mode;
        listening.filter = self.filter.clone();
        if self.snaplen > 0 {
            listening.snap_len = self.snaplen;
        }
        Ok(recording)
    }
}
