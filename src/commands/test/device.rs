//! The flags of `sinckit test` that choose the device.

use crate::{Lab, tell};
use anyhow::{anyhow, ensure};
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_replay::Interrupt;
use sinckit_suite::{Device, Live, LiveOptions, Model, Program, Wiring};
use sinckit_wire::Role;
use sinckit_wire::units::{Rate, SECOND, Span};
use std::num::NonZeroU32;
use std::time::Duration;

const TIME_LIMIT: Span = Span(30 * SECOND);
const CABLED: &str = "A cabled device";

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("outside").args(["exec", "ports"]).conflicts_with_all(["faults", "variations"])))]
pub struct Args {
    /// Test the device cabled to this interface; give two or more, and the last faces the destination
    #[arg(long = "port", value_name = "IF", help_heading = "Device")]
    pub ports: Vec<String>,

    /// Test a program: a shell command with {in} and {out}, and perhaps {profile} and {setup}
    #[arg(long, value_name = "COMMAND", help_heading = "Device")]
    exec: Option<String>,

    /// What the device is: switch, ingress-proxy, egress-proxy or destination
    #[arg(long, value_name = "ROLE", default_value_t, help_heading = "Device")]
    pub role: Role,

    /// How long the program may take for one case, or a hook for one run [default: 30s]
    #[arg(long, value_name = "TIME", requires = "outside", help_heading = "Device")]
    time_limit: Option<Span>,

    /// Give the reference switch a fault (see `switch --list-faults`); repeat it for several
    #[arg(long = "fault", value_name = "NAME", value_parser = Fault::named, help_heading = "Device")]
    faults: Vec<&'static Fault>,

    /// Make the reference switch differ in a legal way; repeat it for several
    #[arg(long = "variation", value_name = "NAME", value_parser = Variation::named, help_heading = "Device")]
    variations: Vec<&'static Variation>,

    /// A shell command that programs the device for each case; it reads the case's groups as JSON
    #[arg(long, value_name = "COMMAND", requires = "ports", help_heading = CABLED)]
    before: Option<String>,

    /// The same, after each case
    #[arg(long, value_name = "COMMAND", requires = "ports", help_heading = CABLED)]
    after: Option<String>,

    /// Send no faster than this, like 100Mbps or 50kpps [default: 1Gbps]
    #[arg(long, value_name = "RATE", requires = "ports", help_heading = CABLED)]
    rate: Option<Rate>,

    /// How often to run a case that the tester's own drops or late sends spoil [default: 5]
    #[arg(long, value_name = "N", requires = "ports", help_heading = CABLED)]
    attempts: Option<NonZeroU32>,

    /// Go on although plain UDP does not cross the device; lost frames then count against it
    #[arg(long, requires = "ports", help_heading = CABLED)]
    pub no_preflight: bool,
}

impl Args {
    pub fn open(&self, lab: &Lab, seed: Option<u64>) -> anyhow::Result<Box<dyn Device>> {
        if let Some(command) = &self.exec {
            return Ok(Box::new(Program::new(command, self.time_limit()?)?));
        }
        if self.ports.is_empty() {
            let (faults, variations) = (self.faults.clone(), self.variations.clone());
            let behaviour = Behaviour { faults, variations, seed: seed.unwrap_or(0) };
            // A fault of another role would otherwise pass every case.
            sinckit_model::node(self.role, &lab.profile, &lab.setup, &behaviour)
                .map_err(|why| anyhow!(why))?;
            return Ok(Box::new(Model(behaviour)));
        }
        let mut options = self.live_options()?;
        options.interrupt = Interrupt::catch();
        let live = Live::open(Wiring::new(&self.ports, &lab.setup)?, options)?;
        live.preflight().into_iter().for_each(tell);
        Ok(Box::new(live))
    }

    pub fn live_options(&self) -> anyhow::Result<LiveOptions> {
        let mut options = LiveOptions::default();
        (options.before, options.after) = (self.before.clone(), self.after.clone());
        options.hook_time_limit = self.time_limit()?;
        options.rate = self.rate.unwrap_or(options.rate);
        options.attempts = self.attempts.map_or(options.attempts, NonZeroU32::get);
        options.preflight = !self.no_preflight;
        Ok(options)
    }

    fn time_limit(&self) -> anyhow::Result<Duration> {
        let Span(nanos) = self.time_limit.unwrap_or(TIME_LIMIT);
        ensure!(nanos > 0, "--time-limit must be above zero");
        Ok(Duration::from_nanos(nanos as u64))
    }

    /// Each flag with a value that was given.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let single = [
            ("exec", self.exec.clone()),
            ("role", (self.role != Role::default()).then(|| self.role.to_string())),
            ("time-limit", self.time_limit.map(|limit| limit.to_string())),
            ("before", self.before.clone()),
            ("after", self.after.clone()),
            ("rate", self.rate.map(|rate| rate.to_string())),
            ("attempts", self.attempts.map(|attempts| attempts.to_string())),
        ];
        (self.ports.iter().map(|port| ("port", port.clone())))
            .chain(single.into_iter().filter_map(|(flag, value)| Some((flag, value?))))
            .chain(self.faults.iter().map(|fault| ("fault", fault.name.into())))
            .chain(self.variations.iter().map(|one| ("variation", one.name.into())))
    }
}
