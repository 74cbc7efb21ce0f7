//! Hands each SINC node's packets to a verifier of its own.

use super::{Bench, Crossing, End, NodeId};
use crate::clock::Clock;
use crate::edges::Doubt;
use crate::lanes::Overlap;
use crate::placement::bits;
use crate::sides::Feed;
use crate::{Evidence, Finding, Report, Rule, Side};
use sinckit_wire::text::count;
use sinckit_wire::{FrameBuf, Layer, LayerKind, Nanos, Role, Within};
use std::collections::{BTreeMap, VecDeque};

/// Pauses can hold a queue for this many times as long as it takes to drain.
const PAUSED: Nanos = 16;
const MOST_IN_FLIGHT: usize = 1 << 14;

#[derive(Debug, Default)]
pub(super) struct SincNodes<'a> {
    nodes: BTreeMap<NodeId, Node<'a>>,
    /// Frames with SINC, whoever they were for.
    pub seen: u64,
    /// Those at a node that serves SINC, but not all of whose links were captured.
    unjudged: BTreeMap<NodeId, u64>,
}

#[derive(Debug)]
struct Node<'a> {
    feed: Feed<'a>,
    /// Inputs that are still on their link, in order of arrival.
    in_flight: VecDeque<FrameBuf>,
    /// Up to when the feed has been told of failures.
    told_until: Nanos,
    /// Since the links last changed, whether some host is out of reach.
    is_cut_off: Option<bool>,
    /// The time that all files cover, as the feed knows it.
    overlap: [Nanos; 2],
}

pub(crate) fn serves(bench: &Bench<'_>, node: NodeId) -> bool {
    let map = &bench.map;
    !map.is_host(node)
        && (map.device == Some(node) && bench.options.role == Role::Switch
            || bench.setup.serves_sinc(map.name(node)))
}

impl<'a> SincNodes<'a> {
    pub fn confirmed(&self) -> u64 {
        self.nodes.values().map(|node| node.feed.confirmed()).sum()
    }

    pub fn crossing(&mut self, bench: &mut Bench<'a>, crossing: &Crossing) {
        if !crossing.has_sinc() {
            return;
        }
        self.seen += 1;
        let is_judged = |bench: &Bench<'_>, end: &End| {
            bench.options.role == Role::Switch
                && bench.map.is_judged(end.node)
                && serves(bench, end.node)
        };
        let receiver = crossing.to.filter(|_| !crossing.is_lost);
        for (side, end) in [(Side::Out, crossing.from), (Side::In, receiver)] {
            let Some(End { node: id, port }) = end.filter(|end| is_judged(bench, end)) else {
                continue;
            };
            if !bench.map.is_whole(id) {
                *self.unjudged.entry(id).or_default() += 1;
                continue;
            }
            let node = self.nodes.entry(id).or_insert_with(|| Node::new(bench, id));
            node.tell_of_drops(bench, id, crossing.arrives);
            let frame = FrameBuf { port, ..bare(crossing) };
            node.land(crossing.time());
            if side == Side::Out {
                node.feed.add(side, frame.time + bench.skew, frame);
            } else {
                let at = node.in_flight.partition_point(|other| other.time <= crossing.arrives);
                node.in_flight.insert(at, FrameBuf { time: crossing.arrives, ..frame });
            }
            node.feed.spare.clear();
        }
    }

    /// The findings that have become certain by `now`. Missing outputs wait for the end, which
    /// tells whether a queue can have dropped them.
    pub fn confirm(&mut self, bench: &mut Bench<'_>, now: Nanos, has_drops: bool) -> Vec<Finding> {
        let later = [crate::Limit::gap(false, true, String::new())];
        let mut news = Vec::new();
        for (&id, node) in &mut self.nodes {
            node.tell_of_drops(bench, id, now);
            node.land(now);
            node.feed.tick(now);
            let found = node.feed.confirm(has_drops, &later).into_iter();
            news.extend(found.map(|it| Finding { node: Some(bench.map.name(id).into()), ..it }));
        }
        news
    }

    /// A report for each node, by its name.
    pub fn finish(
        self,
        bench: &mut Bench<'_>,
        drops: u64,
        evidence: &Evidence,
    ) -> Vec<(String, Report)> {
        for (&node, &frames) in &self.unjudged {
            let (name, frames) = (bench.map.name(node), count(frames, "frame"));
            let reason = format!("{name} serves SINC ({frames}); capture all of its links");
            bench.not_judged(&[Rule::BatchValue, Rule::AtomicOrder], reason);
        }
        let end = bench.edges.last[0];
        let mut reports = Vec::new();
        for (id, mut node) in self.nodes {
            node.tell_of_drops(bench, id, end);
            node.land(Nanos::MAX);
            node.feed.end(end);
            let mut evidence = evidence.clone();
            evidence.excused = Doubt::DROPPED.when(node.feed.doubts_outputs());
            reports.push((bench.map.name(id).to_owned(), node.feed.finish(drops, &evidence)));
        }
        reports
    }
}

impl<'a> Node<'a> {
    fn new(bench: &Bench<'a>, node: NodeId) -> Self {
        let (map, congestion) = (&bench.map, &bench.setup.congestion);
        let rates = map.graph.ports(node).iter().filter_map(|to| map.topology.links[to.link].rate);
        let drain = rates.min().map_or(0, |rate| rate.time_for(congestion.queue.0 as usize));
        let wait = drain.saturating_mul(if congestion.pfc.is_some() { PAUSED } else { 2 });
        let clock = Clock::blurred(wait.min(super::PATIENCE), bench.skew);
        let lab = (bench.profile, bench.setup, bench.options);
        let name = bench.setup.topology.nodes.keys().nth(node).map_or("", String::as_str);
        let start = bench.edges.first[0].min(bench.edges.first[1]);
        let feed = Feed::new(lab, clock, start).at_node(name);
        let told_until = start.saturating_sub(bench.profile.sinc.slack.0);
        Self {
            feed,
            in_flight: VecDeque::new(),
            told_until,
            is_cut_off: None,
            overlap: Overlap::ALL,
        }
    }

    /// Tells the feed when, up to `now`, the fabric may have taken the node's outputs, or a file
    /// have missed its frames.
    fn tell_of_drops(&mut self, bench: &mut Bench<'_>, id: NodeId, now: Nanos) {
        let [inputs, outputs] = bench.edges.overlap;
        let overlap = Overlap::of(inputs, outputs);
        if std::mem::replace(&mut self.overlap, overlap) != overlap {
            self.feed.cover(overlap);
        }
        let (load, map) = (bench.queues.load(id), &mut bench.map);
        let (since, now) = (self.told_until, now.max(self.told_until));
        let (changes, slack) = (map.changes_within(since..=now), bench.profile.sinc.slack.0);
        if let Some((&first, &last)) = changes.first().zip(changes.last()) {
            // Routes take a while to follow.
            self.feed.doubt_outputs([first, last.saturating_add(slack)]);
            self.is_cut_off = None;
        }
        self.told_until = now;
        let is_cut_off = *self.is_cut_off.get_or_insert_with(|| map.is_cut_off(id, now));
        // A pause can hold an output for any time.
        if is_cut_off || load.was_paused {
            self.feed.doubt_outputs([since, now]);
        }
        load.full.into_iter().for_each(|time| self.feed.doubt_outputs(time));
    }

    fn land(&mut self, now: Nanos) {
        while self.in_flight.front().is_some_and(|first| first.time <= now)
            || self.in_flight.len() > MOST_IN_FLIGHT
        {
            self.in_flight.pop_front().into_iter().for_each(|frame| {
                self.feed.add(Side::In, frame.time, frame);
            });
        }
    }
}

/// The frame without the C-tag and the INT that the fabric has put into it.
fn bare(crossing: &Crossing) -> FrameBuf {
    let mut frame = crossing.frame.clone();
    remove_int(crossing, &mut frame.bytes);
    let is_link_tag = |layer: &&Layer| layer.kind == LayerKind::CcmTag && layer.items != 0;
    if let Some(tag) = crossing.own_layers().iter().find(is_link_tag) {
        // Its EtherType goes, and the one at its end takes that place.
        frame.bytes.drain(tag.start().saturating_sub(2)..tag.payload() - 2);
    }
    let removed = crossing.bytes().len() - frame.bytes.len();
    frame.wire_len = frame.wire_len.saturating_sub(removed as u32);
    frame
}

/// Only INT over UDP. The verifier says so where it finds SINC behind any other.
fn remove_int(crossing: &Crossing, bytes: &mut Vec<u8>) -> Option<()> {
    let layers = crossing.own_layers();
    let first = layers.iter().position(|layer| layer.kind.is_int())?;
    let end = layers[first..].iter().take_while(|layer| layer.kind.is_int()).last()?.payload();
    let (host, start) = (first.checked_sub(1)?, layers[first].start());
    let udp = Some(layers[host]).filter(|layer| layer.kind == LayerKind::Udp)?;
    let shim = crossing.layer(LayerKind::IntShim)?.header(crossing.bytes());
    let mut packet = crossing.packet.clone();
    let outcome = match bits!("p4int.shim.npt").get(shim) {
        2 => {
            let ip = layers[..host].iter().rposition(|layer| layer.kind.is_ip())?;
            let before = layers[ip..host].iter().rfind(|it| it.kind.protocol() != "ccm")?;
            let protocol_at = before.start()
                + match before.kind {
                    LayerKind::Ipv4 => 9,
                    LayerKind::Ipv6 => 6,
                    _ => 0,
                };
            packet.splice(bytes, Within::Payload(ip), udp.start()..end, &[], |bytes| {
                bytes[protocol_at] = bits!("p4int.shim.proto").get(shim) as u8;
            })
        }
        npt => packet.splice(bytes, Within::Payload(host), start..end, &[], |bytes| {
            if npt == 1 {
                let port = bits!("p4int.shim.port").get(shim);
                bits!("udp.dstport").set(&mut bytes[udp.start()..], port);
            }
        }),
    };
    outcome.ok()
}
