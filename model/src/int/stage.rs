//! A packet's way through an INT node.

use super::reporter::{EVENTS, Reporter};
use super::sampler::Sampler;
use super::{Deed, Editor, Outgoing, Passage, ROLES, variations};
use crate::design::{Design, Hooks};
use crate::fabric::{DropReason, EgressStage, Extra, Fate, Hop};
use crate::{Behaviour, Fault};
use foldhash::HashMap;
use sinckit_wire::craft::telemetry::{Carried, Metadata, Report, Segment};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Duty, FieldTable, Frame, Graph, IntSetup, Nanos, Packet, Port, Profile, Setup};
use std::net::IpAddr;

/// Network control, which is never watched.
pub(super) const CONTROL_DSCP: u8 = 48;
/// Between the reports that say nothing but that one queue is congested.
const QUEUE_REPORT_GAP: Nanos = 100 * MICROSECOND;
/// Ports and the ingress timestamp; for a queue, its depth too.
const OF_DROP: u16 = 0x4800;
const OF_QUEUE: u16 = 0x5800;

/// What decides a node's roles.
pub(super) enum Post {
    Device(Duty),
    /// Its name, by which the setup gives them.
    Fabric(String),
}

/// The INT functions of one switch.
pub struct Stage {
    pub(super) profile: Profile,
    pub(super) int: IntSetup,
    pub(super) id: u32,
    post: Post,
    hooks: Hooks,
    /// Only for hooks.
    table: Option<FieldTable>,
    reporter: Option<Reporter>,
    pub(super) sampler: Sampler,
    queue_reports: HashMap<Option<Port>, Nanos>,
    /// Of the packet at hand: the bytes that a snap length took, and whether its queue is
    /// congested and no report has said so yet.
    pub(super) missing: usize,
    is_congested: bool,
    /// The frames that it gave rise to.
    pub(super) reports: Vec<Vec<u8>>,
    pub(super) following: Vec<Vec<u8>>,
}

impl Stage {
    /// That of a fabric's switch, with the faults and variations of all three roles. `None` if the
    /// setup has no INT. The setup must have passed [`IntSetup::check_profile`].
    pub fn in_fabric(
        profile: &Profile,
        setup: &Setup,
        graph: &Graph,
        node: usize,
        behaviour: &Behaviour,
    ) -> Option<Self> {
        let (int, post) = (setup.int.clone()?, Post::Fabric(graph.name(node).into()));
        Some(Self::new(profile, int, post, (graph.id(node), graph.addresses(node)), behaviour))
    }

    pub(super) fn new(
        profile: &Profile,
        int: IntSetup,
        post: Post,
        (id, addresses): (u32, &[IpAddr]),
        behaviour: &Behaviour,
    ) -> Self {
        let mut design = Design::new(profile, &Setup::default(), behaviour.seed);
        design.setup.int = Some(int);
        // A node goes by the signal alone, lest it change a payload that only looks like INT.
        design.profile.int.by_structure = false;
        let variations = variations::ALL.iter().map(|one| (one.name, one.install));
        let faults = ROLES.into_iter().flat_map(Fault::of).map(|one| (one.name, one.install));
        let mut chosen: Vec<&str> = behaviour.variations.iter().map(|one| one.name).collect();
        chosen.extend(behaviour.faults.iter().map(|one| one.name));
        let mut has_hooks = false;
        for (name, install) in variations.chain(faults) {
            if chosen.contains(&name) {
                chosen.retain(|other| *other != name);
                install(&mut design);
                has_hooks = true;
            }
        }
        let int = design.setup.int.take().unwrap_or_default();
        Self {
            reporter: Reporter::new(&int.reports, addresses, profile),
            sampler: Sampler::new(int.sample, design.random(0)),
            table: has_hooks.then(|| FieldTable::compile(profile)),
            profile: design.profile,
            hooks: design.hooks,
            queue_reports: HashMap::default(),
            missing: 0,
            is_congested: false,
            reports: Vec::new(),
            following: Vec::new(),
            int,
            id,
            post,
        }
    }

    pub(super) fn duty(&self, hop: &Hop) -> Duty {
        match &self.post {
            Post::Device(duty) => *duty,
            Post::Fabric(name) => self.int.duty(name, hop.from_host, hop.to_host),
        }
    }

    pub(super) fn pass(&mut self, hop: &Hop, duty: Duty, bytes: &mut Vec<u8>) -> Fate {
        let packet = self.walk(bytes);
        let mut passage = self.passage(hop, duty, &packet, bytes);
        self.hooks.int_passage(&mut passage);
        let threshold = self.int.reports.queue.filter(|_| duty.transit);
        self.is_congested = threshold.is_some_and(|threshold| hop.queue_depth >= threshold.0);
        let before = (self.table.is_some() || self.is_congested).then(|| bytes.clone());
        let deed = self.act(&passage, &packet, bytes);
        let Some(mut before) = before else {
            return if deed == Deed::Discarded { Fate::Consume } else { Fate::Send };
        };
        self.report_queue(&passage, &packet, &before);
        if deed == Deed::Discarded {
            return Fate::Consume;
        }
        if let Some(table) = &self.table {
            // What a clone's source gets wrong, it gets wrong in the clone.
            let mut clone = self.following.pop();
            let editor = |bytes| Editor { bytes, profile: &self.profile, table };
            let (before, after) = (editor(&mut before), editor(clone.as_mut().unwrap_or(bytes)));
            let (mtu, following) = (hop.mtu as usize, &mut self.following);
            self.hooks.int_output(&mut Outgoing { deed, before, after, mtu, following });
            self.following.splice(..0, clone);
        }
        if bytes.is_empty() { Fate::Consume } else { Fate::Send }
    }

    fn passage(&self, hop: &Hop, duty: Duty, packet: &Packet, bytes: &[u8]) -> Passage {
        let mut metadata = Metadata::default();
        metadata.node = self.id;
        metadata.ingress_port = hop.ingress_port.unwrap_or_default();
        metadata.egress_port = hop.egress_port;
        (metadata.ingress_time, metadata.egress_time) = (hop.ingress_time, hop.egress_time);
        (metadata.queue, metadata.queue_occupancy) = (hop.queue, hop.queue_depth);
        metadata.buffer_occupancy = hop.buffer_depth;
        metadata.utilisation = (100.0 * hop.utilisation).round() as u32;
        Passage {
            duty,
            carried: Carried::find(packet, bytes),
            metadata,
            mtu: hop.mtu as usize,
            by_complement: true,
            stacks_at_sink: false,
            guards_dscp: true,
            checks_payload: true,
        }
    }

    pub(super) fn walk(&self, bytes: &[u8]) -> Packet {
        let wire_len = (bytes.len() + self.missing) as u32;
        Packet::walk(&Frame { wire_len, ..Frame::ethernet(0, bytes) }, &self.profile)
    }

    /// In a fabric SINC is left alone, since its nodes do not look behind INT.
    pub(super) fn watches(&self, segment: &Segment, packet: &Packet) -> bool {
        let Segment { ends, protocol, dscp, .. } = *segment;
        let is_report = packet.udp().is_some() && ends.dst_port == self.profile.int.report_port;
        let is_computed_on = matches!(self.post, Post::Fabric(_)) && packet.sinc().is_some();
        !(is_report || is_computed_on || dscp == CONTROL_DSCP)
            && self.int.watches(ends.src, ends.dst, protocol, Some((ends.src_port, ends.dst_port)))
    }

    fn is_of_interest(&self, passage: &Passage, packet: &Packet, bytes: &[u8]) -> bool {
        passage.carried.is_some()
            || Segment::find(packet, bytes).is_some_and(|segment| self.watches(&segment, packet))
    }

    pub(super) fn has_collector(&self) -> bool {
        self.reporter.is_some()
    }

    /// That of a tracked flow, with the node's answers to `instructions`.
    pub(super) fn draft(&self, passage: &Passage, instructions: Option<u16>) -> Report {
        let mut report = Report::default();
        (report.metadata, report.instructions) = (passage.metadata, instructions);
        report.domain = passage.carried.as_ref().map_or(0, |carried| carried.domain);
        (report.quote, report.mtu) = (self.int.reports.quote.into(), passage.mtu);
        report.is_tracked = true;
        report
    }

    pub(super) fn report(&mut self, mut report: Report, packet: &Packet, bytes: &[u8]) {
        let Some(reporter) = &mut self.reporter else { return };
        report.sequence = reporter.next_sequence(report.hw_id);
        report.is_congested = std::mem::take(&mut self.is_congested);
        self.hooks.int_report(&mut report);
        let Some(mut frame) = reporter.frame(&report, packet, bytes, &self.profile) else { return };
        if let Some(table) = &self.table {
            self.hooks.int_datagram(&mut Editor {
                bytes: &mut frame,
                profile: &self.profile,
                table,
            });
        }
        if !frame.is_empty() {
            self.reports.push(frame);
        }
    }

    fn report_queue(&mut self, passage: &Passage, packet: &Packet, bytes: &[u8]) {
        let Metadata { egress_port: port, egress_time: now, .. } = passage.metadata;
        let is_due =
            self.queue_reports.get(&port).is_none_or(|last| now - last >= QUEUE_REPORT_GAP);
        if self.is_congested && is_due && self.is_of_interest(passage, packet, bytes) {
            self.queue_reports.insert(port, now);
            self.report_event(passage, OF_QUEUE, false, packet, bytes);
        }
    }

    /// Of a packet with INT, a report gives only what the packet asks for.
    fn report_event(
        &mut self,
        passage: &Passage,
        instructions: u16,
        is_drop: bool,
        packet: &Packet,
        bytes: &[u8],
    ) {
        let asked = passage.carried.as_ref().map_or(instructions, super::roles::reportable);
        let mut report = self.draft(passage, Some(asked));
        report.hw_id = EVENTS;
        (report.is_drop, report.is_tracked) = (is_drop, passage.carried.is_some());
        self.report(report, packet, bytes);
    }
}

impl EgressStage for Stage {
    fn depart(&mut self, hop: &Hop, frame: &mut Vec<u8>, extra: &mut Extra) -> Fate {
        if hop.ingress_port.is_none() {
            return Fate::Send;
        }
        let fate = self.pass(hop, self.duty(hop), frame);
        self.following.drain(..).for_each(|frame| extra.follow(&frame));
        self.reports.drain(..).for_each(|frame| extra.route(&frame));
        fate
    }

    fn dropped(&mut self, hop: &Hop, frame: &[u8], reason: DropReason, extra: &mut Extra) {
        let duty = self.duty(hop);
        if !(self.int.reports.drops && duty.transit && self.has_collector()) {
            return;
        }
        let packet = self.walk(frame);
        let mut passage = self.passage(hop, duty, &packet, frame);
        // The numbers are not standardised. These are SD-Fabric's, where 0 is any other reason.
        passage.metadata.drop_reason = match reason {
            DropReason::TtlExpired => 26,
            DropReason::NoRoute => 29,
            DropReason::QueueFull => 71,
            DropReason::TooLong | DropReason::LinkDown => 0,
        };
        self.hooks.int_passage(&mut passage);
        if self.is_of_interest(&passage, &packet, frame) {
            self.is_congested = reason == DropReason::QueueFull && self.int.reports.queue.is_some();
            self.report_event(&passage, OF_DROP, true, &packet, frame);
            self.reports.drain(..).for_each(|frame| extra.route(&frame));
        }
    }
}
