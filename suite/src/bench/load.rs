//! The requests of one operation, crafted once for all trials.

use super::Bench;
use crate::live::wire_time;
use crate::prepare::{Fitting, MOST_BYTES, MOST_FRAMES, Prepared, Skip};
use crate::seen::Seen;
use crate::{Case, CaseVerdict, Device, Exchange, Runner, Trial};
use sinckit_ops::{Mode, Operation, Operator};
use sinckit_report::Latency;
use sinckit_wire::FrameBuf;
use sinckit_wire::units::{Rate, SECOND};
use std::collections::HashMap;

/// Room for the headers of any carrier and tunnel.
const HEADERS_LEN: usize = 200;

pub(super) struct Load {
    pub operation: Operation,
    pub case: Case,
    prepared: Prepared,
    sources: usize,
}

impl Load {
    /// Of `requests` or a little more, unless those would not fit in memory.
    pub fn craft(
        bench: &Bench,
        runner: &Runner<'_>,
        device: &dyn Device,
        operation: Operation,
        requests: usize,
    ) -> Result<Self, Skip> {
        let limits = &runner.profile.limits;
        let sources =
            usize::from(limits.sources.map_or(bench.sources, |most| most.min(bench.sources)).get());
        let elements = limits.elements.map_or(u32::MAX, u32::from).min(bench.elements.get().into());
        let room = MOST_BYTES / (HEADERS_LEN + elements as usize * operation.element_size());
        let rounds = (requests + super::FEWEST_REQUESTS as usize + sources)
            .min(room)
            .min(MOST_FRAMES as usize)
            / sources;
        let (operator, count) = (operation.operator(), rounds.max(1) * sources);
        let (workload, keys) = match operator {
            Operator::Cas => ("lock", format!("requests: {rounds}, keys: 16, shared: 0%")),
            Operator::FetchAdd => ("sequencer", format!("requests: {rounds}")),
            _ => ("packet", format!("op: {operator}, count: {count}, elements: {elements}")),
        };
        let element = operation.element().map(|one| format!(", type: {one}")).unwrap_or_default();
        let (id, loopback) = (operation.to_string().replace(' ', "-"), bench.loopback);
        let text = format!(
            "{{id: bench-{id}, title: bench, rules: [sinc.lost], scenario: {{traffic: \
             [{workload}: {{sources: {sources}, loopback: {loopback}, {keys}{element}}}]}}}}"
        );
        let case = Case::parse("the load", text.as_bytes());
        let case = case.map_err(|error| Skip(CaseVerdict::Error, error.to_string()))?;
        // A hook programs the device once for all trials, so it cannot set registers for each.
        let fitting = Fitting { wiring: device.wiring(), refuses_setup: Some("") };
        Ok(Self { operation, prepared: runner.prepare(&case, fitting)?, case, sources })
    }

    /// The first so many requests.
    pub fn trial(&self, requests: usize) -> Trial<'_> {
        let whole = self.prepared.trial(&self.case);
        Trial { frames: &whole.frames[..requests.min(whole.frames.len())], ..whole }
    }

    /// One request from each source.
    pub fn round_len(&self) -> usize {
        self.sources
    }

    pub fn batch_len(&self) -> usize {
        if self.operation.operator().mode() == Mode::Batch { self.sources } else { 1 }
    }

    /// As near to `requests` as whole rounds and the load allow.
    pub fn whole_rounds(&self, requests: f64) -> usize {
        self.trial((requests as usize).max(2).next_multiple_of(self.sources)).frames.len()
    }

    pub fn frame_bytes(&self) -> usize {
        self.trial(1).frames.first().map_or(0, |frame| frame.bytes.len())
    }

    pub fn requests_per_second(&self, rate: Rate) -> f64 {
        SECOND as f64 / wire_time(rate, self.frame_bytes())
    }

    /// From the last request that a result needed to that result.
    pub fn latency(&self, exchange: &Exchange) -> Option<Latency> {
        let profile = self.trial(0).profile;
        let name = |frame: &FrameBuf, is_result: bool| {
            let header = Seen::find(&frame.frame(), profile)?.header;
            let source = if self.batch_len() > 1 { 0 } else { header.source };
            (header.done == is_result).then_some((header.seq, source))
        };
        let inputs = exchange.inputs.iter().flatten();
        let sent: HashMap<_, _> =
            inputs.filter_map(|one| Some((name(one, false)?, one.time))).collect();
        let delay = |output: &FrameBuf| Some(output.time - sent.get(&name(output, true)?)?);
        Latency::of(exchange.outputs.iter().filter_map(delay).collect())
    }
}
