//! The rules of In-band Network Telemetry and of Telemetry Reports.
//!
//! A packet's format is judged where the packet is first seen, and again behind each node. A node
//! answers for the flaws that a packet did not come with.

mod checksums;
mod format;
mod header;
mod losses;
mod original;
mod passage;
mod post;
mod recognition;
mod reports;
mod sheet;
mod sink;
mod source;
mod step;
mod transit;
mod unread;

use crate::Rule;
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, Judge, NodeId, PATIENCE, Passage};
use crate::recent::Recent;
use checksums::Sums;
use losses::Losses;
pub(crate) use recognition::is_evident;
use recognition::{counts, headers};
use reports::Reports;
use sheet::{Rules, Sheet};
use sinckit_wire::text::count;
use sinckit_wire::{IntMode, Nanos};
use source::Sources;
use std::rc::Rc;

const SWEEP: Nanos = PATIENCE / 4;
/// The rules that need a packet before and after a node.
const OF_PASSAGES: [Rule; 8] = [
    Rule::IntHopCount,
    Rule::IntPush,
    Rule::IntPadding,
    Rule::IntChecksumUpdate,
    Rule::IntBadChecksum,
    Rule::IntUnchanged,
    Rule::IntSinkRestores,
    Rule::IntSinkGre,
];
/// Those that need all that goes into and comes out of one node.
const OF_NODES: [Rule; 7] = [
    Rule::IntMtu,
    Rule::IntFragment,
    Rule::IntSinkDiscards,
    Rule::IntSource,
    Rule::IntLost,
    Rule::ReportNodeId,
    Rule::ReportMissing,
];

#[derive(Debug)]
pub(crate) struct Int {
    /// The setup or the role speaks of INT, or a packet has it beyond doubt.
    is_expected: bool,
    /// Whether a packet with INT was seen, at two points, and around one node.
    has_packets: bool,
    has_passages: bool,
    has_nodes: bool,
    lacks_mtu: bool,
    nodes: Nodes,
    sources: Sources,
    losses: Losses,
    reports: Reports,
    /// With no topology, by identity, the sums of packets before they got INT.
    unmarked: Recent<u64, Sums, 65_536>,
    restored: u64,
    next_sweep: Nanos,
}

/// The rules that packets on the wire have broken: anywhere, and on the way into and out of each
/// node.
#[derive(Debug)]
struct Nodes {
    seen: Rules,
    entered: Vec<Rules>,
    left: Vec<Rules>,
}

impl Nodes {
    fn flaws_at(&self, node: NodeId) -> Rules {
        let mut rules = self.entered[node];
        rules.add(self.left[node]);
        rules
    }
}

/// Whether the run has put one of these rules to the test, be it only by a lack of INT.
pub(crate) fn was_tested(bench: &Bench<'_>) -> bool {
    bench.ledger.checked[Rule::IntType as usize..=Rule::ReportMissing as usize]
        .iter()
        .any(|&it| it > 0)
}

/// The rules of one packet's INT, but for its checksums.
fn examine(bench: &mut Bench<'_>, crossing: &Crossing) -> Sheet {
    let mut sheet = Sheet::default();
    let (layers, bytes) = (crossing.own_layers(), crossing.bytes());
    if !unread::judge(&mut sheet, bench.profile, crossing) {
        format::judge(&mut sheet, bench, (layers, bytes), crossing.packet.stop);
    }
    sheet
}

fn subject(crossing: &Crossing) -> impl std::fmt::Display {
    struct Subject(Option<crate::fabric::Flow>);
    impl std::fmt::Display for Subject {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a packet")?;
            self.0.iter().try_for_each(|flow| write!(f, " of {flow}"))
        }
    }
    Subject(crossing.flow)
}

impl Int {
    pub fn new(bench: &Bench<'_>) -> Self {
        Self {
            is_expected: bench.setup.int.is_some() || post::has_role(bench),
            has_packets: false,
            has_passages: false,
            has_nodes: false,
            lacks_mtu: false,
            nodes: Nodes {
                seen: Rules::default(),
                entered: vec![Rules::default(); bench.map.graph.len()],
                left: vec![Rules::default(); bench.map.graph.len()],
            },
            sources: Sources::default(),
            losses: Losses::default(),
            reports: Reports::default(),
            unmarked: Recent::default(),
            restored: 0,
            next_sweep: 0,
        }
    }

    /// A packet that nobody has forwarded, as far as the capture shows. `node` is sure to have
    /// made it, or to have changed it past recognition.
    fn originate(&mut self, bench: &mut Bench<'_>, node: Option<NodeId>, sent: &Crossing) {
        if self.reports.originate(bench, (node, &self.nodes), sent) {
            return;
        }
        let mut sheet = examine(bench, sent);
        let switch = node.filter(|&node| !bench.map.is_host(node));
        for header in headers(bench.setup, sent) {
            let sums = Sums::at(sent, header.shim.ip, bench.profile);
            checksums::judge(&mut sheet, &header, sums, None);
            self.sources.judge_port(&mut sheet, sent, &header);
        }
        let mut doubt = Doubt::NONE;
        if let Some(node) = switch {
            let entered = self.nodes.entered[node];
            let is_excused = entered.meets(Rules::GARBLING);
            self.losses.appear(bench, node, sent, is_excused || !sheet.broken().is_empty());
            // A node may make anything of a packet that it cannot read.
            if is_excused && !is_evident(&sent.packet, sent.bytes()) {
                return;
            } else if is_excused {
                sheet.forgive(entered);
                sheet.forgive(Rules::GARBLING);
                sheet.forgive(Rules::of(&[Rule::IntChecksum]));
            }
            // It may only have passed on what the capture missed.
            doubt = bench.edges.of_missing_input(sent.time());
        }
        sheet.file(bench, (node, doubt), subject(sent), &[sent.sent()]);
    }

    /// A packet ends in a node whose links were all captured.
    fn end(&mut self, bench: &mut Bench<'_>, node: NodeId, input: &Crossing) {
        // A SINC node uses requests up, and its own rules say when one is lost.
        if input.has_sinc() && crate::fabric::serves_sinc(bench, node) {
            return;
        }
        let duty = post::duty(bench, node, input, None);
        let (came, at_sink) = (headers(bench.setup, input), duty.is_some_and(|duty| duty.sink));
        let broken = examine(bench, input).broken();
        let is_watched = self.is_to_get_int(bench, node, input);
        if !came.is_empty() && !at_sink {
            self.reports.allow_intermediate(node, input.time());
        }

        if !broken.is_empty() || Sums::of(input, bench.profile).damage().is_some() {
            return;
        }
        match came.first() {
            Some(header) if header.is_copy() && at_sink => {
                bench.ledger.check(&[Rule::IntSinkDiscards], 1);
                self.reports.expect(bench, node, input);
            }
            // Nothing says that the node is not its sink.
            Some(header) if header.is_copy() && duty.is_none() => {}
            Some(_) => self.losses.vanish(bench, node, input, at_sink),
            None if is_watched => self.losses.vanish(bench, node, input, false),
            None => {}
        }
    }

    fn is_to_get_int(&self, bench: &Bench<'_>, node: NodeId, input: &Crossing) -> bool {
        bench.setup.int.as_ref().is_some_and(|int| int.mode != IntMode::Xd)
            && self.sources.takes_from(bench, input, post::duty(bench, node, input, None))
            && post::is_watched(bench, input)
    }

    fn tell_limits(&self, bench: &mut Bench<'_>) {
        if !self.has_passages {
            let reason = "capture the same packets before and after a node, and give both files";
            bench.not_judged(&OF_PASSAGES, reason);
        }
        if !self.has_nodes {
            let reason = "capture all links of a node, and give a --setup with the `topology`, or \
                          give its two sides with --in, --out and --role";
            bench.not_judged(&OF_NODES, reason);
        } else if bench.setup.int.is_none() {
            let reason = "give a --setup with `int`, which tells what the source is to add, and \
                          the role and the ID of each node";
            bench.not_judged(&[Rule::IntSource, Rule::IntSignal, Rule::ReportNodeId], reason);
        }
        if self.lacks_mtu {
            let reason =
                "give each link's `mtu` in the setup's topology or, for one device, `int.mtu`";
            bench.not_judged(&[Rule::IntMtu], reason);
        }
    }
}

impl Judge for Int {
    fn crossing(&mut self, bench: &mut Bench<'_>, crossing: &Rc<Crossing>) {
        self.is_expected = self.is_expected || is_evident(&crossing.packet, crossing.bytes());
        if !self.is_expected {
            return;
        }
        if bench.setup.int.as_ref().is_some_and(|int| int.reports.collector.is_some()) {
            self.reports.transmit(bench, crossing);
        }
        let has_int = crossing.has_int();
        self.has_packets |= has_int || reports::is_evident(&crossing.packet);
        let mut broken = examine(bench, crossing).broken();
        if crossing.packet.ip().is_some_and(|_| has_int) && passage::has_wrong_ip_checksum(crossing)
        {
            broken.add(Rules::of(&[Rule::IntChecksum]));
        }
        self.nodes.seen.add(broken);
        crossing.receiver().into_iter().for_each(|node| self.nodes.entered[node].add(broken));
        crossing.sender().into_iter().for_each(|node| self.nodes.left[node].add(broken));
        if let Some(node) = crossing.receiver().filter(|&node| !bench.map.is_host(node))
            && (has_int || !broken.is_empty() || self.is_to_get_int(bench, node, crossing))
        {
            self.losses.enter(node, crossing);
            if broken.has(Rule::IntGreProtocol)
                && post::duty(bench, node, crossing, None).is_some_and(|duty| duty.sink)
            {
                self.losses.condemn(bench, node, crossing);
            }
        }
    }

    fn passage(&mut self, bench: &mut Bench<'_>, passage: &Passage<'_>) {
        match (passage.input, passage.output, passage.node) {
            _ if !self.is_expected => {}
            (Some(input), Some(output), _) => self.pass(bench, passage, [input, output]),
            (None, Some(output), node) => self.originate(bench, node, output),
            (Some(input), None, Some(node)) if !bench.map.is_host(node) => {
                self.end(bench, node, input);
            }
            _ => {}
        }
    }

    fn first_seen(&mut self, bench: &mut Bench<'_>, crossing: &Rc<Crossing>) {
        if let Some(node) = crossing.sender() {
            self.losses.judge_condemned(bench, node, crossing);
        }
        // Around one device, all else is the tester's.
        if self.is_expected && bench.map.device.is_none() {
            let host = crossing.sender().filter(|&node| bench.map.is_host(node));
            self.originate(bench, host, crossing);
        }
    }

    fn tick(&mut self, bench: &mut Bench<'_>, now: Nanos) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP;
            self.reports.settle(bench, now);
        }
    }

    fn finish(&mut self, bench: &mut Bench<'_>) {
        self.sources.finish(bench);
        self.reports.finish(bench);
        if self.has_packets {
            self.tell_limits(bench);
        }
        if self.restored > 0 {
            let packets = count(self.restored, "packet");
            bench.note(format!("restored after the sink, as before the source: {packets}"));
        }
    }
}
