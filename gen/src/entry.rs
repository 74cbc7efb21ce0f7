//! One entry of `traffic`, checked and ready.

use crate::clock::{Clock, Load};
use crate::impair::Impairment;
use crate::overrides::{Overrides, Target};
use crate::problem::{Problem, Result};
use crate::script::{self, Common, Control};
use crate::template::Template;
use crate::workload::{self, Batch, Plan, Site, Work};
use crate::wrapping::Wrapping;
use sinckit_ops::Operator;
use sinckit_wire::units::Span;
use sinckit_wire::yaml::Path;
use sinckit_wire::{FieldTable, Nanos, Port, Profile, Topology};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: Path,
    /// Keys the entry's random streams.
    pub identity: String,
    /// One for each hop of a pipeline, and none if it is not SINC.
    pub groups: Range<u32>,
    pub port: Port,
    pub first_seq: u32,
    pub senders: Vec<u16>,
    pub templates: Vec<Template>,
    pub clock: Clock,
    pub impairments: Vec<Impairment>,
    pub work: Work,
    /// Without the control messages.
    requests: u64,
    pub window: u64,
    pub seqs_per_round: u64,
    /// The templates of the control messages.
    pub opening: Option<usize>,
    pub closing: Option<usize>,
    pub overrides: Overrides,
}

impl Entry {
    /// `path` is that of the workload's keys.
    pub fn compile(
        written: &script::Entry,
        keys: Common<'_>,
        profile: &Profile,
        table: &FieldTable,
        topology: &Topology,
        path: Path,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self> {
        let wrapping = Wrapping::new(&keys, profile, table, &path)?;
        let port = keys.port.map_or(0, |&port| port.into());
        let mut site = Site { keys, profile, table, path, wrapping, topology, port };
        let mut plan = match written {
            script::Entry::Reduce(keys) => workload::plan_reduce(keys, &site)?,
            script::Entry::Lock(keys) => workload::plan_lock(keys, &site)?,
            script::Entry::Sequencer(keys) => workload::plan_sequencer(keys, &site)?,
            script::Entry::Erasure(keys) => workload::plan_erasure(keys, &site)?,
            script::Entry::Packet(keys) => workload::plan_packet(keys, &mut site)?,
            script::Entry::Flow(keys) => workload::plan_flow(keys, &mut site)?,
            script::Entry::Notify(keys) => workload::plan_notify(keys, &mut site)?,
            script::Entry::Read(keys) => workload::plan_read(keys, &mut site)?,
            script::Entry::Int(keys) => workload::plan_int(keys, &mut site)?,
        };
        let opening = add_control(&mut plan, &site, Control::Start, Operator::Start)?;
        let closing = add_control(&mut plan, &site, Control::End, Operator::End)?;
        let load = Load {
            packets: plan.packets + 2,
            longest_frame: plan.templates.iter().map(|one| one.bytes.len()).max().unwrap_or(0),
            batch_spread: plan.batch.map_or(0, |batch| (batch.sources as u64 - 1) * plan.window),
            rate: plan.rate,
        };
        let clock = Clock::new(&site, &load)?;
        if let Some(duration) = plan.duration {
            let turns = duration as f64 / clock.interval(load.longest_frame) / plan.packets as f64;
            plan.packets = site.packets(&[plan.packets, (turns.ceil() as u64).max(1)])?;
        }
        let spread = Span((clock.interval(load.longest_frame) * load.batch_spread as f64) as Nanos);
        warnings.extend(doubts(&plan, &site, spread).map(|doubt| Problem::new(&site.path, doubt)));
        let first = &plan.templates[0];
        let is_sinc = !first.is_raw && first.packet.sinc().is_some();
        let (group, hops) = (site.group()?, plan.work.hop(plan.senders.len() - 1) as u32 + 1);
        Ok(Self {
            overrides: overrides(&plan, &site)?,
            identity: String::new(),
            groups: if is_sinc { group..group + hops } else { 0..0 },
            port: site.port,
            first_seq: site.keys.seq.copied().unwrap_or(0),
            path: site.path,
            senders: plan.senders,
            templates: plan.templates,
            clock,
            impairments: Vec::new(),
            work: plan.work,
            requests: plan.packets,
            window: plan.window,
            seqs_per_round: plan.seqs_per_round,
            opening,
            closing,
        })
    }

    pub fn packets(&self) -> u64 {
        self.requests + self.controls()
    }

    pub fn rounds(&self) -> u64 {
        self.request_seqs() / self.seqs_per_round
    }

    pub fn seqs(&self) -> u64 {
        self.request_seqs() + self.controls()
    }

    pub fn shares_a_group_with(&self, other: &Self) -> bool {
        self.groups.start.max(other.groups.start) < self.groups.end.min(other.groups.end)
    }

    pub fn request_seqs(&self) -> u64 {
        self.requests.div_ceil(self.senders.len() as u64)
    }

    fn controls(&self) -> u64 {
        u64::from(self.opening.is_some()) + u64::from(self.closing.is_some())
    }
}

fn add_control(
    plan: &mut Plan<'_>,
    site: &Site<'_>,
    control: Control,
    operator: Operator,
) -> Result<Option<usize>> {
    if !site.keys.control.is_some_and(|asked| asked.contains(&control)) {
        return Ok(None);
    }
    plan.templates.push(site.control(operator, plan.senders.len())?);
    Ok(Some(plan.templates.len() - 1))
}

fn overrides(plan: &Plan<'_>, site: &Site<'_>) -> Result<Overrides> {
    let operands = (plan.operands.iter())
        .map(|&(key, pattern)| (format!("sinc.{key}"), pattern, site.path.key(key)));
    let fields = (site.keys.fields.into_iter().flatten())
        .map(|(name, pattern)| (name.clone(), pattern, site.path.key("fields").key(name)));
    let is_given = |name: &str| site.keys.fields.is_some_and(|given| given.contains_key(name));
    let implied = (plan.implied.iter().filter(|(name, _)| !is_given(name)))
        .map(|(name, pattern)| (name.to_string(), pattern, site.path.clone()));
    let mut overrides = Overrides::default();
    for (name, pattern, path) in operands.chain(implied).chain(fields) {
        let target = Target::find(&name, &plan.templates, site.table, &path)?;
        overrides.add(target, &plan.templates, pattern, &path)?;
    }
    Ok(overrides)
}

/// What was asked for, but keeps a correct switch from computing.
fn doubts(plan: &Plan<'_>, site: &Site<'_>, spread: Span) -> impl Iterator<Item = String> {
    let Profile { sinc, limits, .. } = site.profile;
    let late = (spread.0 > 0 && spread >= sinc.timeout).then(|| {
        let timeout = sinc.timeout;
        format!(
            "a batch takes {spread} to arrive, so a switch gives it up at its {timeout} timeout"
        )
    });
    let within = plan.batch.is_none_or(|Batch { sources, elements }| {
        limits.allows_batch(sources, elements as usize)
            && limits.batches.is_none_or(|most| plan.window <= most.get().into())
    });
    let beyond = "these batches are beyond the profile's `limits`, so a switch forwards them";
    let packet = &plan.templates[0].packet;
    let is_served = packet.carrier().is_none_or(|carrier| limits.allows_carrier(carrier))
        && packet.tunnel_kind().is_none_or(|tunnel| limits.allows_tunnel(tunnel));
    let unserved =
        "the profile's `limits` leave out this carrier or tunnel, so a switch forwards it";
    (late.into_iter().chain((!within).then(|| beyond.into())))
        .chain((!is_served).then(|| unserved.into()))
}
