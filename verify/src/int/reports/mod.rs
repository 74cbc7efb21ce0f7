//! The rules of a reporter.

mod debts;
mod format;
mod series;

use super::checksums::{self, Sums};
use super::header::{Shim, Signal};
use super::sheet::{Rules, Sheet};
use super::{Nodes, post};
use crate::Rule;
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, End, NodeId, address};
use crate::finding::Detail;
use crate::ledger::Charge;
use debts::Debts;
use foldhash::HashMap;
use format::Report;
use series::Series;
use sinckit_wire::text::count;
use sinckit_wire::{Cause, Layer, LayerKind, Nanos, Packet};
use std::collections::BTreeSet;
use std::net::IpAddr;

#[derive(Debug, Default)]
pub(super) struct Reports {
    series: Series,
    /// The packets of two hosts that a node has yet to report.
    unreported: Debts<(NodeId, IpAddr, IpAddr)>,
    /// By node, the reports whose quote does not tell their packet.
    anonymous: HashMap<NodeId, u64>,
    /// The intermediate reports for which no stack has been taken off yet.
    intermediate: Debts<NodeId>,
    /// When each port will be idle, and the bytes of its own reports since it last was.
    bursts: HashMap<End, (Nanos, u64)>,
    /// Nodes whose own reports may have filled a queue.
    swamped: BTreeSet<NodeId>,
}

/// From the first header of the reports on.
fn layers(packet: &Packet) -> Option<&[Layer]> {
    let is_first = |layer: &Layer| {
        matches!(layer.kind, LayerKind::ReportGroup | LayerKind::ReportV1 | LayerKind::ReportV05)
    };
    packet.layers().iter().position(is_first).map(|first| &packet.layers()[first..])
}

/// Whether it is a report beyond doubt, since any datagram may go to the collector's port.
pub(super) fn is_evident(packet: &Packet) -> bool {
    layers(packet).is_some_and(|layers| {
        let has_metadata =
            |layer: &Layer| layer.kind == LayerKind::ReportMetadata && layer.items != 0;
        Signal::of(&layers[0]) == Signal::Structure
            || layers.iter().any(|layer| layer.kind.is_ip() && layer.is_quoted())
            || packet.stop.is_none() && layers.iter().any(has_metadata)
    })
}

impl Reports {
    /// Follows how long each port stays busy.
    pub fn transmit(&mut self, bench: &Bench<'_>, crossing: &Crossing) {
        if let Some(port) = crossing.from
            && let Some(rate) = bench.map.link_of(port).and_then(|link| link.rate)
        {
            let (idle_at, bytes) = self.bursts.entry(port).or_default();
            if crossing.time() > *idle_at + rate.time_for(0) {
                *bytes = 0;
            }
            *idle_at = crossing.time() + rate.time_for(crossing.frame.wire_len as usize);
        }
    }

    /// For a frame that nobody has forwarded. It left `node` with no input in sight. Says whether it
    /// is a report.
    pub fn originate(
        &mut self,
        bench: &mut Bench<'_>,
        (node, nodes): (Option<NodeId>, &Nodes),
        crossing: &Crossing,
    ) -> bool {
        let (frame, Some(flow)) = (crossing.bytes(), crossing.flow) else { return false };
        // A switch may only have passed on another's report, which the capture missed on its way in.
        let may_pass_on = node.is_some_and(|node| {
            !bench.map.is_host(node) && bench.map.by_address(flow.src) != Some(node)
        });
        let doubt = bench.edges.of_missing_input(crossing.time()).when(may_pass_on);
        let (mut sheet, blame) = (Sheet::default(), (node, doubt));
        let subject = format_args!("a report from {} to {}", flow.src, flow.dst);
        let Some(layers) = layers(&crossing.packet) else {
            let collector = bench.setup.int.as_ref().and_then(|int| int.reports.collector);
            let is_cut =
                crossing.packet.stop.is_some_and(|it| matches!(it.cause, Cause::Cut { .. }));
            let is_meant = collector == Some(flow.dst)
                && flow.dst_port == bench.profile.int.report_port
                && crossing.packet.udp().is_some();
            if let Some(first) = frame.get(crossing.body.start).filter(|_| is_meant && !is_cut) {
                let text =
                    format!("it starts with {first:#04x}, and no whole header of any version");
                sheet.fail(Rule::ReportHeader, text);
                sheet.file(bench, blame, subject, &[crossing.sent()]);
                node.into_iter().for_each(|node| *self.anonymous.entry(node).or_default() += 1);
            }
            return is_meant;
        };
        format::judge(&mut sheet, bench, crossing, layers);
        let reports = Report::all(layers, frame).count() as u32;
        self.series.judge(&mut sheet, (node, crossing), (layers, reports));
        let own = node.and_then(|node| post::id(bench, node));
        if let Some(ids) = own.zip(series::node_id(layers, frame)) {
            sheet.expect(Rule::ReportNodeId, "p4report.node_id", ids.into());
        }
        let is_sound = !sheet.broken().has(Rule::ReportIntermediate);
        sheet.file(bench, blame, subject, &[crossing.sent()]);
        for report in Report::all(layers, frame) {
            // What the capture shows on the wire has been laid at its own node.
            let known = node.map_or(nodes.seen, |node| nodes.flaws_at(node));
            judge_quote(bench, blame, known, crossing, &report);
            let Some(node) = node else { continue };
            self.account(node, crossing, &report);
            if report.is_intermediate && is_sound {
                self.intermediate.owe(node, (crossing.time(), crossing.sent(), Doubt::NONE));
            }
        }
        if let Some((node, port)) = node.zip(crossing.from)
            && let Some((_, bytes)) = self.bursts.get_mut(&port)
        {
            *bytes += u64::from(crossing.frame.wire_len);
            self.swamped.extend((2 * *bytes >= bench.setup.congestion.queue.0).then_some(node));
        }
        true
    }

    fn account(&mut self, node: NodeId, crossing: &Crossing, report: &Report<'_>) {
        let ip = report.quote().iter().find(|layer| layer.kind.is_ip());
        let Some((kind, header)) = ip.map(|ip| (ip.kind, ip.header(crossing.bytes()))) else {
            return *self.anonymous.entry(node).or_default() += 1;
        };
        let (src, dst) = if kind == LayerKind::Ipv4 { (12..16, 16..20) } else { (8..24, 24..40) };
        if !report.is_drop {
            let key = (node, address(&header[src]), address(&header[dst]));
            self.unreported.pay(key, crossing.time());
        }
    }

    /// The mode calls for a report of this packet.
    pub fn expect(&mut self, bench: &mut Bench<'_>, node: NodeId, input: &Crossing) {
        if bench.setup.int.as_ref().is_none_or(|int| int.reports.collector.is_none()) {
            let reason = "give a --setup with `int.reports.collector`, if each packet is to be \
                          reported and the capture has the reports";
            return bench.not_judged(&[Rule::ReportMissing], reason);
        }
        if let Some(flow) = input.routed_flow().filter(|_| bench.map.is_whole(node)) {
            bench.ledger.check(&[Rule::ReportMissing], 1);
            let time = input.time();
            let doubt = bench.edges.of_missing_output(time, time) & (Doubt::EDGES | Doubt::FILES);
            self.unreported.owe((node, flow.src, flow.dst), (time, input.received(), doubt));
        }
    }

    /// The node took a stack off, or may have.
    pub fn allow_intermediate(&mut self, node: NodeId, time: Nanos) {
        self.intermediate.pay(node, time);
    }

    pub fn settle(&mut self, bench: &mut Bench<'_>, now: Nanos) {
        for ((node, src, dst), (time, frame, inherited)) in self.unreported.overdue(now) {
            let anonymous = self.anonymous.get_mut(&node).filter(|count| **count > 0);
            if let Some(count) = anonymous {
                *count -= 1;
            } else if self.swamped.contains(&node) || post::may_have_dropped(bench, node, time) {
                bench.ledger.uncheck(&[Rule::ReportMissing]);
            } else {
                let doubt = bench.edges.of_missing_output(time, time) | inherited;
                bench.charge(Some(node), Charge::new(Rule::ReportMissing).doubt(doubt), || {
                    let text = format!("a packet from {src} to {dst} got no report");
                    let why = "it is this one, or an earlier one of the same hosts";
                    Detail::new(text).why(Some(why.into())).frames([frame])
                });
            }
        }
        for (node, (time, frame, _)) in self.intermediate.overdue(now) {
            let doubt =
                bench.edges.of_missing_input(time) | bench.edges.of_missing_output(time, time);
            bench.charge(Some(node), Charge::new(Rule::ReportIntermediate).doubt(doubt), || {
                Detail::new(
                    "a report has I set, and its node took no stack off a packet in transit",
                )
                .frames([frame])
            });
        }
    }

    pub fn finish(&mut self, bench: &mut Bench<'_>) {
        self.settle(bench, Nanos::MAX);
        if self.unreported.is_overrun || self.intermediate.is_overrun {
            let reason = "more reports were due at once than can be followed";
            bench.leave_open(&[Rule::ReportMissing, Rule::ReportIntermediate], reason);
        }
        if self.series.skipped > 0 {
            let datagrams = count(self.series.skipped as u64, "datagram");
            bench.note(format!("by their sequence numbers, {datagrams} of reports were lost"));
        }
    }
}

/// The INT inside a report. What `known` names came from elsewhere, or has been charged already.
fn judge_quote(
    bench: &mut Bench<'_>,
    (node, doubt): (Option<NodeId>, Doubt),
    known: Rules,
    crossing: &Crossing,
    report: &Report<'_>,
) {
    let (quote, frame) = (report.quote(), crossing.bytes());
    let shims = Shim::all(quote, frame).filter(|shim| super::counts(bench.setup, shim));
    let Some(first) = { shims }.next().filter(|_| !known.meets(Rules::GARBLING)) else { return };
    let mut sheet = Sheet::default();
    super::format::judge(&mut sheet, bench, (quote, frame), crossing.packet.stop);
    if let Some(header) = first.header() {
        checksums::judge(&mut sheet, &header, Sums::at(crossing, first.ip, bench.profile), None);
    }
    sheet.forgive(known);
    // Only a node whose inputs were all seen can be said to have made the flaw.
    let doubt = doubt | Doubt::INPUT_GAP.when(node.is_some());
    sheet.file(bench, (node, doubt), "the packet in a report", &[crossing.sent()]);
}
