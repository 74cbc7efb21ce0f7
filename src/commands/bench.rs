//! `sinckit bench`

use super::cabling::{self, CABLED, Cabling};
use super::outputs::{self, Outputs};
use super::placement::Placement;
use super::seconds;
use super::test::status;
use crate::{Lab, Status};
use anyhow::{bail, ensure};
use serde::Serialize;
use sinckit_ops::{Operation, Operator};
use sinckit_suite::{Bench, Measurements, Runner, Wiring, render};
use sinckit_wire::text;
use sinckit_wire::units::{MILLISECOND, Rate, Share, Span};
use std::num::NonZeroU16;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinckit bench --port eth1 --port eth2 --op 'sum f32' --op fetch-add --json rates.json
  sinckit bench --port eth1 --port eth2 --device 'Acme X1' --html rates.html")]
pub struct Args {
    /// An interface that is cabled to the device; give two or more, and the last faces the destination
    #[arg(long = "port", value_name = "IF", required = true)]
    ports: Vec<String>,

    /// Measure only this operator or operation, like `sum` or 'sum f32'; repeat it for several
    #[arg(long = "op", value_name = "NAME")]
    operations: Vec<String>,

    /// How many sources send [default: 4]
    #[arg(long, value_name = "N")]
    sources: Option<NonZeroU16>,

    /// The elements of a contribution [default: 64]
    #[arg(long, value_name = "N")]
    elements: Option<NonZeroU16>,

    /// Set L, so that the results go back to the sources
    #[arg(long)]
    loopback: bool,

    /// The seed of the requests' values
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    placement: Placement,

    /// How long one trial sends [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = seconds::span, help_heading = "Search")]
    duration: Option<Span>,

    /// Try nothing faster, like 200kpps or 1Gbps [default: what the tester can send]
    #[arg(long, value_name = "RATE", help_heading = "Search")]
    max_rate: Option<Rate>,

    /// Stop when the rates that pass and fail are this near [default: 2%]
    #[arg(long, value_name = "SHARE", help_heading = "Search")]
    resolution: Option<Share>,

    #[command(flatten)]
    cabling: Cabling,

    /// How long a hook may take [default: 30s]
    #[arg(long, visible_alias = "hook-timeout", value_name = "TIME", value_parser = seconds::span, help_heading = CABLED)]
    time_limit: Option<Span>,

    #[command(flatten)]
    outputs: Outputs,
}

/// The results as they are stored, with what was sent.
#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    results: &'a Measurements,
    seed: u64,
    load: Load,
}

/// As it was asked for; the profile's limits may lower the counts.
#[derive(Serialize)]
struct Load {
    sources: u16,
    elements: u16,
    loopback: bool,
    duration: Span,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let (bench, operations) = (args.bench()?, args.select(lab)?);
    let reports = args.outputs.paths();
    outputs::check(lab, &[], &reports)?;
    args.placement.check()?;
    let mut runner = Runner::new(&lab.profile, &lab.setup);
    (runner.carrier, runner.tunnel) = (args.placement.carrier, args.placement.tunnel);
    runner.seed = Some(args.seed);
    let wiring = Wiring::new(&args.ports, &lab.setup)?;
    let mut live = cabling::open(wiring, args.cabling.options(args.time_limit)?)?;

    let show = outputs::screen(&reports);
    show(render::bench_heading());
    let mut all = bench.run(&runner, &mut live, &operations, |row| show(render::bench_row(row)));
    all.device = args.outputs.device.clone().unwrap_or(all.device);
    show(render::bench_summary(&all));
    let load = Load {
        sources: bench.sources.get(),
        elements: bench.elements.get(),
        loopback: bench.loopback,
        duration: bench.duration,
    };
    args.outputs.write("bench", &Record { results: &all, seed: args.seed, load })?;
    Ok(status(all.verdict))
}

impl Args {
    fn bench(&self) -> anyhow::Result<Bench> {
        let mut bench = Bench::default();
        bench.sources = self.sources.unwrap_or(bench.sources);
        bench.elements = self.elements.unwrap_or(bench.elements);
        bench.duration = self.duration.unwrap_or(bench.duration);
        bench.resolution = self.resolution.unwrap_or(bench.resolution);
        (bench.loopback, bench.max_rate) = (self.loopback, self.max_rate);
        ensure!(bench.duration.0 >= 10 * MILLISECOND, "--duration must be 10ms or more");
        ensure!((0.001..=0.5).contains(&bench.resolution.0), "--resolution is from 0.1% to 50%");
        Ok(bench)
    }

    fn select(&self, lab: &Lab) -> anyhow::Result<Vec<Operation>> {
        let mut all: Vec<Operation> = Vec::new();
        for (_, operation) in lab.profile.sinc.operations.iter() {
            let is_control = matches!(operation.operator(), Operator::Start | Operator::End);
            if !is_control && !all.contains(&operation) {
                all.push(operation);
            }
        }
        let names = |one: &Operation| [one.operator().name().to_owned(), one.to_string()];
        let is_named = |one: &Operation, given: &String| {
            names(one).iter().any(|name| name.eq_ignore_ascii_case(given.trim()))
        };
        let unknown = |given: &&String| !all.iter().any(|one| is_named(one, given));
        if let Some(given) = self.operations.iter().find(unknown) {
            let known: Vec<String> = all.iter().flat_map(names).collect();
            bail!(text::unknown("operation", given, known.iter().map(String::as_str)));
        }
        let given = &self.operations;
        all.retain(|one| given.is_empty() || given.iter().any(|name| is_named(one, name)));
        Ok(all)
    }
}
