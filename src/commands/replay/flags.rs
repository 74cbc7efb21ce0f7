//! The flags that `replay` and `gen -i` share. Those that tcpreplay has are spelled as there.

use super::session::{Plan, Record, find_interfaces};
use crate::commands::seconds;
use crate::shard::Part;
use crate::{Lab, files};
use anyhow::{bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, value_parser};
use sinckit_replay::{Pace, Playing, Selector, SendPath};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Nanos, text};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("pace"))]
pub struct Sending {
    /// Send on this interface; with several, sources are dealt to them by Source ID
    #[arg(short = 'i', long = "intf1", visible_alias = "interface", value_name = "IF")]
    #[arg(help_heading = "Interfaces")]
    interfaces: Vec<String>,

    /// The same as a second -i
    #[arg(short = 'I', long, value_name = "IF", help_heading = "Interfaces")]
    intf2: Option<String>,

    /// Send some sources on an interface: 0-3=eth1, 10.0.1.5=eth2, a MAC address, or port:1=eth2
    #[arg(long, value_name = "FROM=IF", value_parser = route, value_delimiter = ',')]
    #[arg(help_heading = "Interfaces")]
    map: Vec<(Selector, String)>,

    /// How frames reach the interface
    #[arg(long, default_value = "auto", help_heading = "Interfaces")]
    #[arg(value_parser = PossibleValuesParser::new(SendPath::NAMED.map(|(name, _)| name))
        .try_map(|name| name.parse::<SendPath>()))]
    path: SendPath,

    /// Send on this many threads; each flow stays on one, and so in order
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Interfaces")]
    #[arg(value_parser = value_parser!(u16).range(1..=64))]
    threads: u16,

    /// Keep the timing, but this many times as fast [default: 1]
    #[arg(short = 'x', long, visible_alias = "speed", value_name = "X", value_parser = positive)]
    #[arg(group = "pace", help_heading = "Speed")]
    multiplier: Option<f64>,

    /// Send this many frames a second
    #[arg(short, long, value_name = "N", value_parser = positive)]
    #[arg(group = "pace", help_heading = "Speed")]
    pps: Option<f64>,

    /// Send this many megabits a second, counting the frames' own bytes
    #[arg(short = 'M', long, value_name = "N", value_parser = positive)]
    #[arg(group = "pace", help_heading = "Speed")]
    mbps: Option<f64>,

    /// Send as fast as possible
    #[arg(short, long, group = "pace", help_heading = "Speed")]
    topspeed: bool,

    /// With --pps, send bursts of this many frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    #[arg(help_heading = "Speed")]
    pps_multi: Option<u64>,

    /// Shorten every longer gap to this many milliseconds
    #[arg(long, value_name = "MS", help_heading = "Speed")]
    maxsleep: Option<u32>,

    /// Have every frame in memory before the first is sent
    #[arg(short = 'K', long, help_heading = "Speed")]
    preload_pcap: bool,

    /// Send everything this many times; 0 is until Ctrl-C or a limit
    #[arg(short, long = "loop", value_name = "N", default_value_t = 1)]
    #[arg(help_heading = "What to send")]
    loops: u64,

    /// Wait this many milliseconds between loops
    #[arg(long, value_name = "MS", help_heading = "What to send")]
    loopdelay_ms: Option<u32>,

    /// Let each loop go on with the next SeqNums, so that it is new work and no repeat
    #[arg(long, help_heading = "What to send")]
    advance_seq: bool,

    /// Stop after this many frames
    #[arg(short = 'L', short_alias = 'c', long, visible_alias = "count")]
    #[arg(value_name = "N", value_parser = value_parser!(u64).range(1..))]
    #[arg(help_heading = "What to send")]
    limit: Option<u64>,

    /// Stop after this many seconds, or after a time like 500ms
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero, help_heading = "What to send")]
    duration: Option<Nanos>,

    /// Send only SINC requests: no results, and no other traffic
    #[arg(long, help_heading = "What to send")]
    requests_only: bool,

    /// Record what is sent and what comes back, as a pcapng for `verify`
    #[arg(long, value_name = "FILE", help_heading = "Answers")]
    record: Option<PathBuf>,

    /// Also record this interface, such as the one that faces the destination
    #[arg(long, value_name = "IF", requires = "record", help_heading = "Answers")]
    listen: Vec<String>,

    /// How long to record after the last frame [default: the profile's timeout and slack, and 100ms]
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero)]
    #[arg(requires = "record", help_heading = "Answers")]
    wait: Option<Nanos>,

    /// Judge the recording, and exit as `verify` does
    #[arg(long, requires = "record", help_heading = "Answers")]
    verify: bool,

    /// Tell the count and the rate every so many seconds
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero, help_heading = "Output")]
    stats: Option<Nanos>,

    /// Tell only of warnings and errors
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
}

fn positive(given: &str) -> Result<f64, String> {
    let number = given.parse::<f64>().ok().filter(|number| number.is_normal() && *number > 0.0);
    number.ok_or_else(|| "it must be a number above 0".into())
}

fn route(given: &str) -> Result<(Selector, String), String> {
    let (from, interface) = given.split_once('=').ok_or("write it like 0-3=eth1")?;
    Ok((from.parse()?, interface.into()))
}

impl Sending {
    /// Checks everything that can be checked before a socket is opened.
    pub fn plan(mut self, lab: &Lab, inputs: &[&Path], part: Part) -> anyhow::Result<Plan> {
        let names = self.interfaces.iter_mut().chain(&mut self.intf2).chain(&mut self.listen);
        names.chain(self.map.iter_mut().map(|(_, name)| name)).for_each(|name| part.fill(name));
        part.fill_output(&mut self.record, "--record")?;
        ensure!(
            !self.verify || !part.shard.is_part(),
            "one shard's recording lacks what the others sent, so --verify cannot judge it; give \
             all recordings to `sinckit verify`"
        );
        files::check_distinct(lab, inputs, self.record.as_deref().as_slice())?;
        ensure!(self.pps_multi.is_none() || self.pps.is_some(), "--pps-multi needs --pps");
        let mut playing = self.playing();
        if let Some(path) = &self.record {
            self.check_record(path)?;
            if cfg!(target_os = "linux") && self.path == SendPath::Auto {
                playing.path = SendPath::Packet;
            }
        }

        let mut names: Vec<&String> = self.interfaces.iter().chain(&self.intf2).collect();
        playing.spread = names.len();
        for (selector, name) in &self.map {
            let place = names.iter().position(|known| *known == name).unwrap_or(names.len());
            names.extend((place == names.len()).then_some(name));
            playing.routes.push((selector.clone(), place));
        }
        for port in &lab.setup.ports {
            let place = names.iter().position(|name| Some(*name) == port.interface.as_ref());
            for (network, place) in port.ipv4.iter().chain(&port.ipv6).zip(place.iter().cycle()) {
                playing.routes.push((Selector::Addresses(network.addresses), *place));
            }
        }
        let sending = names.len();
        names.extend(&self.listen);
        let interfaces = find_interfaces(&names)?;
        let record =
            self.record.clone().map(|path| Record { path, wait: self.wait, verify: self.verify });
        Ok(Plan { playing, interfaces, sending, record, is_quiet: self.quiet, part })
    }

    fn playing(&self) -> Playing {
        let milliseconds = |count: u32| Nanos::from(count) * MILLISECOND;
        let mut playing = Playing::default();
        playing.pace = match (self.pps, self.mbps) {
            _ if self.topspeed => Pace::TopSpeed,
            (Some(rate), _) => Pace::PacketsPerSecond(rate),
            (_, Some(rate)) => Pace::BitsPerSecond(rate * 1e6),
            _ => Pace::Recorded(self.multiplier.unwrap_or(1.0)),
        };
        playing.burst = self.pps_multi.unwrap_or(1);
        // 0 turns it off, as in tcpreplay.
        playing.longest_gap = self.maxsleep.filter(|&gap| gap > 0).map(milliseconds);
        playing.loops = self.loops;
        playing.loop_delay = self.loopdelay_ms.map_or(0, milliseconds);
        playing.limit = self.limit;
        playing.duration = self.duration;
        playing.preload = self.preload_pcap;
        playing.requests_only = self.requests_only;
        playing.advance_seq = self.advance_seq;
        playing.threads = self.threads.into();
        playing.path = self.path;
        playing.report_every = self.stats;
        playing
    }

    fn check_record(&self, path: &Path) -> anyhow::Result<()> {
        let shown = text::printable(&path.to_string_lossy());
        if self.path.is_unseen() {
            bail!("--record would not see what AF_XDP sends; leave out --path, or give `packet`");
        }
        if self.verify && files::is_stream(path) {
            bail!("--verify reads the recording again, so it must be a file, not {shown}");
        }
        if path.extension().is_some_and(|given| given.eq_ignore_ascii_case("pcap")) {
            bail!("{shown} would keep no ports and no directions; record to a .pcapng");
        }
        Ok(())
    }
}
