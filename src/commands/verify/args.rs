//! The flags of `sinckit verify`.

use crate::commands::outputs::{self, Verdicts};
use crate::commands::seconds;
use crate::shard;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use sinckit_verify::Options;
use sinckit_wire::units::{SECOND, Share, Span};
use sinckit_wire::{Role, Setup, View};
use std::path::PathBuf;

const ONE_CAPTURE: &str = "One capture, or live";
const SIDES: [&str; 2] = ["inputs", "outputs"];

#[derive(clap::Args)]
#[command(override_usage = "sinckit verify [OPTIONS] --in <FILE>... --out <FILE>...
       sinckit verify [OPTIONS] <FILE>...
       sinckit verify [OPTIONS] -i <IF>...")]
#[command(after_help = "Examples:
  sinckit verify --in in.pcap --out out.pcap
  sinckit verify mirror.pcap                      both directions in one capture
  sinckit verify ring_*.pcapng                    rotated files, in any order
  sinckit verify fabric.pcapng --setup lab.yaml   every node of the setup's topology
  sinckit verify --in in.pcapng --out out.pcapng --role ccm-switch
  sinckit verify run.pcapng --shard 0/4 --json shard-{shard}.json
  sinckit verify -i eth1 -i eth2 --duration 8h    a soak test")]
pub struct Args {
    /// One capture of both directions: a mirror port, ERSPAN, one link or many, in one file or more
    #[arg(value_name = "FILE", conflicts_with_all = SIDES)]
    pub files: Vec<PathBuf>,

    /// What went into the switch; repeat it, one file a port
    #[arg(long = "in", value_name = "FILE", num_args = 1..)]
    #[arg(required_unless_present_any = ["files", "interfaces"])]
    pub inputs: Vec<PathBuf>,

    /// What came out of the switch; repeat it, one file a port
    #[arg(long = "out", value_name = "FILE", num_args = 1..)]
    pub outputs: Vec<PathBuf>,

    /// Judge live what crosses this interface, until Ctrl-C; repeat it for more
    #[arg(short, long = "interface", value_name = "IF")]
    #[arg(conflicts_with_all = ["files", "inputs", "outputs", "artifacts"])]
    pub interfaces: Vec<String>,

    /// What the device is meant to be, which decides the rules
    #[arg(long, default_value_t, help_heading = "Judging")]
    #[arg(value_parser = PossibleValuesParser::new(Role::ALL.iter().map(|role| role.name()))
        .try_map(|name| name.parse::<Role>()))]
    pub role: Role,

    /// The captures hold the whole run: nothing lies beyond their edges, and registers start at 0
    #[arg(long, help_heading = "Judging")]
    complete: bool,

    /// Accept each register's first value even with --complete: the device has run before
    #[arg(long, help_heading = "Judging")]
    used_registers: bool,

    /// One clock stamped all the captures, so look for no offset between them
    #[arg(long, help_heading = "Judging")]
    one_clock: bool,

    /// The Nth --in and the Nth --out, or interfaces of one name, are one port, so a packet on the
    /// wrong port is a finding [default: if the setup or the interfaces' names say so]
    #[arg(long, value_name = "yes|no", help_heading = "Judging", hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
    #[arg(value_parser = BoolishValueParser::new())]
    pub same_ports: Option<bool>,

    /// The share of an operation's requests that may be forwarded unperformed [default: 50%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_fallback: Option<Share>,

    /// The share of requests that may be lost [default: 0%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_loss: Option<Share>,

    /// Whose "in" and "out" the capture records; a mirror's say nothing [default: inferred]
    #[arg(long, help_heading = ONE_CAPTURE, conflicts_with_all = SIDES)]
    #[arg(value_parser = PossibleValuesParser::new(View::ALL.iter().map(|view| view.name()))
        .try_map(|name| name.parse::<View>()))]
    view: Option<View>,

    /// The capture sees every port in both directions, so what it lacks did not happen
    #[arg(long, help_heading = ONE_CAPTURE, conflicts_with_all = SIDES)]
    all_ports: bool,

    /// Whether the mirror may deliver a frame twice [default: inferred]
    #[arg(long, value_name = "yes|no", help_heading = ONE_CAPTURE, conflicts_with_all = SIDES)]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    duplicates: Option<bool>,

    /// With -i, end after this time, like 90s or 8h
    #[arg(long, value_name = "TIME", value_parser = seconds::span, help_heading = ONE_CAPTURE)]
    #[arg(conflicts_with_all = ["files", "inputs", "outputs"])]
    pub duration: Option<Span>,

    /// With -i, the time between two status lines; 0 for none
    #[arg(long, value_name = "TIME", value_parser = seconds::span, help_heading = ONE_CAPTURE)]
    #[arg(default_value_t = Span(10 * SECOND), conflicts_with_all = ["files", "inputs", "outputs"])]
    pub status: Span,

    /// How many findings to keep for each rule; all are counted
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Output")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    max_findings: u16,

    #[command(flatten)]
    pub verdicts: Verdicts,

    /// What to call this run's row in `sinckit report` [default: the role]
    #[arg(long, value_name = "NAME", value_parser = outputs::name, help_heading = "Output")]
    pub case: Option<String>,

    /// For each finding, save a pcapng of the frames that show it and the command that repeats it
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub artifacts: Option<PathBuf>,

    #[command(flatten)]
    sharding: shard::Flags,
}

impl Args {
    /// Finds this process's part, and puts its index into the names.
    pub fn take_part(&mut self) -> anyhow::Result<shard::Part> {
        let part = self.sharding.part()?;
        self.interfaces.iter_mut().for_each(|name| part.fill(name));
        self.verdicts.name_for(part)?;
        part.fill_output(&mut self.artifacts, "--artifacts")?;
        Ok(part)
    }

    pub fn options(&self) -> anyhow::Result<Options> {
        let mut options = Options::default();
        options.waivers = self.verdicts.read_waivers()?;
        options.role = self.role;
        options.complete = self.complete;
        options.used_registers = self.used_registers;
        options.one_clock = self.one_clock;
        options.max_fallback = self.max_fallback;
        options.max_loss = self.max_loss.unwrap_or_default();
        options.max_findings = self.max_findings.into();
        Ok(options)
    }

    /// The lab's, with the flags in place of its keys.
    pub fn setup(&self, given: &Setup) -> Setup {
        let mut setup = given.clone();
        setup.capture.view = self.view.or(given.capture.view);
        setup.capture.all_ports |= self.all_ports;
        setup.capture.duplicates = self.duplicates.or(given.capture.duplicates);
        setup
    }

    /// The flags that say how the captures were taken. Each starts with a space.
    pub fn capture_flags(&self) -> String {
        let word = |is_so| if is_so { "yes" } else { "no" };
        let given = [
            self.view.map(|view| format!(" --view {}", view.name())),
            self.all_ports.then(|| " --all-ports".into()),
            self.duplicates.map(|is_so| format!(" --duplicates {}", word(is_so))),
            self.same_ports.map(|is_so| format!(" --same-ports={}", word(is_so))),
        ];
        given.into_iter().flatten().collect()
    }
}
