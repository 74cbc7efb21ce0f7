//! `sinckit monitor`

mod advice;
mod courier;
mod metrics;
mod overview;
mod pages;
mod recipients;
mod server;
mod watcher;

use super::outputs;
use super::seconds;
use crate::progress;
use crate::watch::Inputs;
use crate::{Lab, Status, files};
use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use courier::{Courier, Patience, Recipient};
use recipients::{Log, Program, Webhook};
use sinckit_monitor::EventKind;
use sinckit_replay::Interrupt;
use sinckit_wire::Nanos;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::http::Uri;
use watcher::Watcher;

const EXAMPLES: &str = "\
Examples:
  sinckit monitor run.pcapng --json state.json
  sinckit monitor --demo --events - --kind stall,resumed
  sinckit monitor -i eth1 -i eth2 --duration 60 --kind stall --exec 'logger \"$SINCKIT_TEXT\"'
  sinckit monitor --collect 192.0.2.1:32766 --cluster cluster.yaml --listen 9464 \\
      --kind latency --webhook http://192.0.2.9:8080/latency

Ctrl-C ends it with a whole summary. The exit status is 0 whatever it saw; `verify` is the one to
fail a run.";

const EVENTS: &str = "Events";
const OUTPUT: &str = "Output";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("recipients").multiple(true))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// Stop after this many seconds, or after a time like 500ms
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero)]
    duration: Option<Nanos>,

    /// Write the last state as JSON
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    json: Option<PathBuf>,

    /// Write the last state as Prometheus metrics
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    metrics: Option<PathBuf>,

    /// Serve /metrics, /state, /costs and /advice over HTTP, until Ctrl-C; a port alone is on
    /// loopback
    #[arg(long, value_name = "ADDRESS", value_parser = Inputs::address, help_heading = OUTPUT)]
    listen: Option<SocketAddr>,

    /// Write each event as a line of JSON, as it happens
    #[arg(long, value_name = "FILE", group = "recipients", help_heading = EVENTS)]
    events: Option<PathBuf>,

    /// Run this shell command for each event. It has the JSON on standard input, the kind in
    /// SINCKIT_EVENT and a sentence in SINCKIT_TEXT
    #[arg(long, value_name = "COMMAND", group = "recipients", help_heading = EVENTS)]
    exec: Option<String>,

    /// POST each event's JSON to this http:// URL
    #[arg(long, value_name = "URL", value_parser = Webhook::url)]
    #[arg(group = "recipients", help_heading = EVENTS)]
    webhook: Option<Uri>,

    /// Pass on only these kinds of event
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', requires = "recipients")]
    #[arg(value_parser = PossibleValuesParser::new(EventKind::NAMES), help_heading = EVENTS)]
    kinds: Vec<String>,

    /// How long the command or the webhook may take for one event, and for the rest at the end
    #[arg(long, value_name = "TIME", value_parser = seconds::above_zero, default_value = "5s")]
    #[arg(help_heading = EVENTS)]
    hook_timeout: Nanos,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let outputs = [&args.json, &args.metrics, &args.events].into_iter().flatten();
    let outputs: Vec<&Path> = outputs.map(AsRef::as_ref).collect();
    outputs::check(lab, &args.inputs.paths(), &outputs)?;
    let mut plan = args.inputs.plan(lab)?;
    plan.config.events = true;
    let is_recorded = plan.supply.is_recorded();
    ensure!(
        args.duration.is_none() || !is_recorded || args.listen.is_some(),
        "--duration is for a live input or for --listen; {} is read to its end",
        plan.title
    );

    let interrupt = Interrupt::catch();
    let mut watcher = Watcher::open(plan, &args, &interrupt)?;
    watcher.couriers = args.couriers(is_recorded, &interrupt)?;
    let (overview, reading) = watcher.run();

    files::all_of([
        args.json
            .iter()
            .try_for_each(|path| files::write_text(path, &sinckit_report::json(&overview))),
        args.metrics.iter().try_for_each(|path| files::write_text(path, &metrics::text(&overview))),
        progress::aside(|| super::outputs::print(&outputs, &overview.to_string())),
        reading,
    ])?;
    let log = overview.deliveries.iter().find(|delivery| delivery.to == Log::NAME);
    match log.and_then(|log| log.first_failure.clone()) {
        Some(failure) => Err(anyhow::anyhow!(failure)),
        None => Ok(Status::Done),
    }
}

impl Args {
    fn couriers(&self, is_recorded: bool, interrupt: &Interrupt) -> anyhow::Result<Vec<Courier>> {
        let timeout = Duration::from_nanos(self.hook_timeout as u64);
        let [for_log, for_hooks] = match is_recorded {
            true => [Patience::Endless, Patience::WhileItWorks],
            false => [Patience::None; 2],
        };
        let mut couriers = Vec::new();
        if let Some(path) = &self.events {
            couriers.push(Courier::start(Log::create(path)?, for_log, timeout, interrupt)?);
        }
        if let Some(command) = self.exec.clone() {
            let program = Program { command, timeout };
            couriers.push(Courier::start(program, for_hooks, timeout, interrupt)?);
        }
        if let Some(url) = self.webhook.clone() {
            let webhook = Webhook::new(url, timeout);
            couriers.push(Courier::start(webhook, for_hooks, timeout, interrupt)?);
        }
        Ok(couriers)
    }
}
