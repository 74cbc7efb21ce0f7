//! What `test` and `bench` share for a device that is cabled to this machine.

use crate::tell;
use anyhow::ensure;
use sinckit_replay::Interrupt;
use sinckit_suite::{Live, LiveOptions, Wiring};
use sinckit_wire::units::{SECOND, Span};
use std::time::Duration;

pub const CABLED: &str = "A cabled device";

#[derive(clap::Args)]
pub struct Cabling {
    /// A shell command that programs the device; it reads the groups that are needed next as JSON
    #[arg(long, value_name = "COMMAND", requires = "ports", help_heading = CABLED)]
    pub before: Option<String>,

    /// The same, for when those groups are done with
    #[arg(long, value_name = "COMMAND", requires = "ports", help_heading = CABLED)]
    pub after: Option<String>,

    /// Go on although plain UDP does not cross the device; lost frames then count against it
    #[arg(long, requires = "ports", help_heading = CABLED)]
    pub no_preflight: bool,
}

impl Cabling {
    pub fn options(&self, limit: Option<Span>) -> anyhow::Result<LiveOptions> {
        let mut options = LiveOptions::default();
        (options.before, options.after) = (self.before.clone(), self.after.clone());
        options.hook_time_limit = time_limit(limit)?;
        options.preflight = !self.no_preflight;
        Ok(options)
    }
}

/// That of a user's command.
pub fn time_limit(given: Option<Span>) -> anyhow::Result<Duration> {
    let nanos = given.map_or(30 * SECOND, |span| span.0);
    ensure!(nanos > 0, "--time-limit must be above zero");
    Ok(Duration::from_nanos(nanos as u64))
}

/// From here on Ctrl-C ends the run with what it has.
pub fn open(wiring: Wiring, mut options: LiveOptions) -> anyhow::Result<Live> {
    options.interrupt = Interrupt::catch();
    let live = Live::open(wiring, options)?;
    live.preflight().into_iter().for_each(tell);
    Ok(live)
}
