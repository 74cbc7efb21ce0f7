//! A scenario as an Open Traffic Generator configuration.
//!
//! The export is inferred from the crafted frames, not from the scenario's keys, so that it is
//! exact for every workload: frames are sorted into evenly spaced runs, and each run's bytes are
//! described in OTG's headers and patterns.

mod caveats;
mod document;
mod headers;
mod layout;
mod pattern;
mod runs;

use crate::Scenario;
use crate::entry::Entry;
use caveats::Caveats;
use document::Flow;
use layout::Layout;
use runs::{Run, Stream};
use sinckit_wire::{Nanos, Profile};

/// Ixia-c's documented limit.
pub const DEFAULT_PATTERNS: usize = 4;
const MOST_FLOWS: usize = 100_000;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Replaces the scenario's.
    pub seed: Option<u64>,
    /// How many fields may vary in one flow.
    pub most_patterns: usize,
    /// Of the tester's ports: those that send, then the one that faces the destination. Or none.
    pub locations: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: None, most_patterns: DEFAULT_PATTERNS, locations: Vec::new() }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    pub json: String,
    pub flows: usize,
    pub frames: u64,
    /// What the configuration does not express, a sentence each.
    pub caveats: Vec<String>,
}

/// Why a scenario has no export.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Inexpressible(String);

impl Inexpressible {
    fn of(entry: &Entry, why: impl std::fmt::Display) -> Self {
        Self(format!("{}: {why}", entry.path))
    }
}

/// `profile` is the one that the scenario is bound to.
pub fn export(
    scenario: &Scenario,
    profile: &Profile,
    options: &Options,
) -> Result<Export, Inexpressible> {
    let seed = options.seed.unwrap_or(scenario.seed());
    let origin = runs::first_time(scenario, seed).ok_or_else(|| {
        Inexpressible("every packet is lost, so there is nothing to export".into())
    })?;
    let mut exporter = Exporter {
        origin,
        most_patterns: options.most_patterns,
        flows: Vec::new(),
        caveats: Caveats::default(),
    };
    let mut room = runs::MOST_BYTES;
    for entry in scenario.entries() {
        exporter.add_entry(entry, &runs::gather(entry, seed, profile, &mut room)?)?;
    }
    let Exporter { flows, caveats, .. } = exporter;
    Ok(Export {
        json: document::write(&flows, &options.locations)?,
        flows: flows.len(),
        frames: flows.iter().map(|flow| flow.packets as u64).sum(),
        caveats: caveats.tell(&flows, options),
    })
}

struct Exporter {
    /// The time of the scenario's first frame.
    origin: Nanos,
    most_patterns: usize,
    flows: Vec<Flow>,
    caveats: Caveats,
}

impl Exporter {
    fn add_entry(&mut self, entry: &Entry, streams: &[Stream]) -> Result<(), Inexpressible> {
        let first = self.flows.len();
        self.caveats.note_entry(entry);
        for stream in streams {
            self.caveats.note_stream(entry, stream);
            for run in stream.runs() {
                self.add_run(entry, &run)?;
            }
        }
        let flows = &mut self.flows[first..];
        flows.sort_by_key(|flow| flow.delay);
        let prefix = entry.path.to_string().replace(['[', ']'], "").replace('.', "-");
        for (number, flow) in flows.iter_mut().enumerate() {
            flow.name = format!("{prefix}-{number}");
        }
        Ok(())
    }

    fn add_run(&mut self, entry: &Entry, run: &Run<'_>) -> Result<(), Inexpressible> {
        let Some(layout) = Layout::describe(run, self.most_patterns) else {
            // A lone frame needs no pattern, so this goes one level deep.
            self.caveats.note_spelled_out(entry, run);
            return run.singly().try_for_each(|single| self.add_run(entry, &single));
        };
        if self.flows.len() == MOST_FLOWS {
            let why = format!(
                "the export would have over {MOST_FLOWS} flows, since irregular frames need one \
                 each; send fewer, give `values` that repeat in each packet, or raise \
                 --otg-patterns"
            );
            return Err(Inexpressible::of(entry, why));
        }
        let flow = Flow::new(entry.port, run, &layout, self.origin);
        self.caveats.note_flow(entry, run, &layout, flow.timing_error(run, self.origin));
        self.flows.push(flow);
        Ok(())
    }
}
