//! The flags of `sinckit test` that choose the device.

use crate::Lab;
use crate::commands::cabling::{self, CABLED, Cabling};
use crate::commands::seconds;
use anyhow::anyhow;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_suite::{Device, LiveOptions, Model, Program, Wiring};
use sinckit_wire::Role;
use sinckit_wire::units::{Rate, Span};
use std::num::NonZeroU32;

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("outside").args(["exec", "ports"]).conflicts_with_all(["faults", "variations"])))]
pub struct Args {
    /// Test the device cabled to this interface; give two or more, and the last faces the destination.
    /// A CCM device has one for each of its links
    #[arg(long = "port", value_name = "IF", help_heading = "Device")]
    pub ports: Vec<String>,

    /// Test a program: a shell command with {in} and {out}, and perhaps {profile} and {setup}
    #[arg(long, value_name = "COMMAND", help_heading = "Device")]
    exec: Option<String>,

    /// What the device is: switch, ingress-proxy, egress-proxy, destination, ccm-switch, ccm-host, int-source, int-transit or int-sink
    #[arg(long, value_name = "ROLE", default_value_t, help_heading = "Device")]
    pub role: Role,

    /// How long the program may take for one case, or a hook for one run [default: 30s]
    #[arg(long, visible_alias = "hook-timeout", value_name = "TIME", value_parser = seconds::span)]
    #[arg(requires = "outside", help_heading = "Device")]
    time_limit: Option<Span>,

    /// Give the reference switch a fault (see `switch --list-faults`); repeat it for several
    #[arg(long = "fault", value_name = "NAME", value_parser = Fault::named, help_heading = "Device")]
    faults: Vec<&'static Fault>,

    /// Make the reference switch differ in a legal way; repeat it for several
    #[arg(long = "variation", value_name = "NAME", value_parser = Variation::named, help_heading = "Device")]
    variations: Vec<&'static Variation>,

    #[command(flatten)]
    pub cabling: Cabling,

    /// Send no faster than this, like 100Mbps or 50kpps [default: 1Gbps]
    #[arg(long, value_name = "RATE", requires = "ports", help_heading = CABLED)]
    rate: Option<Rate>,

    /// How often to run a case that the tester's own drops or late sends spoil [default: 5]
    #[arg(long, value_name = "N", requires = "ports", help_heading = CABLED)]
    attempts: Option<NonZeroU32>,
}

impl Args {
    pub fn open(&self, lab: &Lab, seed: Option<u64>) -> anyhow::Result<Box<dyn Device>> {
        if let Some(command) = &self.exec {
            return Ok(Box::new(Program::new(command, cabling::time_limit(self.time_limit)?)?));
        }
        if self.ports.is_empty() {
            let (faults, variations) = (self.faults.clone(), self.variations.clone());
            let behaviour = Behaviour { faults, variations, seed: seed.unwrap_or(0) };
            // A fault of another role would otherwise pass every case.
            sinckit_model::node(self.role, &lab.profile, &lab.setup, &behaviour)
                .map_err(|why| anyhow!(why))?;
            return Ok(Box::new(Model(behaviour)));
        }
        Ok(Box::new(cabling::open(self.wiring(lab)?, self.live_options()?)?))
    }

    pub fn wiring(&self, lab: &Lab) -> anyhow::Result<Wiring> {
        Ok(Wiring::for_role(self.role, &self.ports, &lab.setup)?)
    }

    pub fn live_options(&self) -> anyhow::Result<LiveOptions> {
        let mut options = self.cabling.options(self.time_limit)?;
        options.rate = self.rate.unwrap_or(options.rate);
        options.attempts = self.attempts.map_or(options.attempts, NonZeroU32::get);
        Ok(options)
    }

    /// Each flag with a value that was given.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let single = [
            ("exec", self.exec.clone()),
            ("role", (self.role != Role::default()).then(|| self.role.to_string())),
            ("time-limit", self.time_limit.map(|limit| limit.to_string())),
            ("before", self.cabling.before.clone()),
            ("after", self.cabling.after.clone()),
            ("rate", self.rate.map(|rate| rate.to_string())),
            ("attempts", self.attempts.map(|attempts| attempts.to_string())),
        ];
        (self.ports.iter().map(|port| ("port", port.clone())))
            .chain(single.into_iter().filter_map(|(flag, value)| Some((flag, value?))))
            .chain(self.faults.iter().map(|fault| ("fault", fault.name.into())))
            .chain(self.variations.iter().map(|one| ("variation", one.name.into())))
    }
}
