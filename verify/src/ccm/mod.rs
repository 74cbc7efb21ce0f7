//! The rules of coordinated congestion management.
//!
//! What waited in a queue is known only once it has left, so a rule that rests on a queue keeps a
//! suspicion, and judges it when nothing more can come to light.

mod flows;
mod hosts;
mod incast;
mod marks;
mod message;
mod moves;
mod notices;
mod tags;

pub(crate) use message::is_notification;

use crate::Rule;
use crate::fabric::{Bench, Crossing, End, Judge, NodeId, PATIENCE, Passage};
use flows::{Flows, Key};
use hosts::Hosts;
use message::{Kind, Notice};
use sinckit_wire::{CTag, CongestionMode, LayerKind, Nanos, Port, Role};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// After this, the fate of every packet of a moment is known.
const SETTLED: Nanos = PATIENCE + PATIENCE / 10;
const SWEEP: Nanos = PATIENCE / 4;

const NEEDS_TOPOLOGY: &str = "give a --setup with the `topology`, which tells where a switch has \
                              a choice of paths and which ports lead to hosts";
const NEEDS_LINKS: &str = "capture all links of a node, and give a --setup with the `topology`, \
                           or give its two sides with --in, --out and --role";

#[derive(Debug)]
pub(crate) struct Ccm {
    flows: Flows,
    hosts: Hosts,
    /// By node, when it last moved a flow or asked upstream.
    last_try: Vec<Option<Nanos>>,
    /// By node, whether it has been sent a tag that cannot be read.
    has_garbled: Vec<bool>,
    has_tags: bool,
    next_sweep: Nanos,
}

impl Ccm {
    pub fn new(bench: &Bench<'_>) -> Self {
        Self {
            flows: Flows::default(),
            hosts: Hosts::default(),
            last_try: vec![None; bench.map.graph.len()],
            has_garbled: vec![false; bench.map.graph.len()],
            has_tags: false,
            next_sweep: 0,
        }
    }

    /// A packet that nobody has forwarded, as far as the capture shows. `node` is sure to have
    /// made it.
    fn originate(&mut self, bench: &mut Bench<'_>, node: Option<NodeId>, sent: &Crossing) {
        let is_host = |node: NodeId| bench.map.is_host(node);
        let host = sent.sender().filter(|&node| is_host(node));
        let notice = Notice::of(sent, bench.profile);
        // Any datagram may go to that port, so it takes more to call one a notification.
        let is_chance = sent.layer(LayerKind::CcmTag).is_none()
            && match (host, node) {
                (Some(_), _) => true,
                (_, Some(_)) => false,
                _ => notice.is_none() && !self.has_tags && bench.options.role == Role::Switch,
            };
        let is_tag_cut = sent.packet.stop.is_some_and(|stop| stop.layer == LayerKind::CcmTag);
        if is_chance && !is_tag_cut && sent.layer(LayerKind::CcmOption).is_none() {
            return;
        }
        tags::judge_format(bench, node.or(host), None, sent);
        if !is_coordinated(bench) {
            return;
        }
        if host.is_some() && node.is_some() || is_lone_host(bench) {
            self.hosts.send(bench, node, sent);
        }
        let Some(notice) = notice.filter(|_| host.is_none()) else { return };
        notices::judge(bench, &mut self.flows, node, (sent, notice));
        let Some(key) = node.map(|node| (node, notice.flow)) else { return };
        match (notice.kind, self.flows.get(key)) {
            (_, None) => {}
            (Kind::Upstream, Some(record)) => {
                (record.last_upstream, self.last_try[key.0]) =
                    (Some(sent.time()), Some(sent.time()));
                marks::note_try(bench, key, record, sent.time());
            }
            (kind, Some(record)) => record.incast.notify(bench, sent, kind),
        }
    }

    fn receive(&mut self, bench: &mut Bench<'_>, came: &Crossing, notice: Notice) {
        let (map, node) = (&bench.map, came.receiver());
        let is_for_it = |node| map.by_address(notice.to) == Some(node) || !map.has_links();
        let is_sound = !came.is_lost && message::flaw(&bench.fields, came).is_none();
        match (notice.kind, node) {
            (Kind::Upstream, Some(node)) if is_sound && map.has_links() && is_for_it(node) => {
                self.flows.get((node, notice.flow)).into_iter().for_each(|it| it.path.ask(came));
            }
            (Kind::Upstream, _) => {}
            _ if node.map_or(is_lone_host(bench), |node| map.is_host(node)) => {
                let is_sound = is_sound && notice.to == notice.flow.src;
                self.hosts.notify(node, came, notice, is_sound);
            }
            _ => {}
        }
    }

    /// A tagged packet leaves a switch whose links were all captured, or is dropped there.
    fn follow(&mut self, bench: &mut Bench<'_>, key: Key, passage: &Passage<'_>, tag: CTag) {
        let Some(record) = self.flows.get(key) else { return };
        if let Some(moved) = record.path.pass(bench, key, passage) {
            self.last_try[key.0] = self.last_try[key.0].max(record.path.moved_at);
            marks::note_try(bench, key, record, moved);
        }
        let (Some(input), Some(output)) = (passage.input, passage.output) else { return };
        if !bench.profile.ccm.notification.holds(key.1.src) {
            let reason = "the profile's `ccm.notification` cannot name flows of one IP version";
            return bench.not_judged(&[Rule::CcmIncast, Rule::CcmRerouteFirst], reason);
        }
        match (output.receiver().map(|next| bench.map.is_host(next)), passage.ahead) {
            (Some(true), Some(ahead)) => record.incast.pass(bench, [input, output], ahead, tag.cc),
            (Some(false), Some(_)) if !tag.cc => {
                marks::pass(bench, (key, record), [input, output], (tag, self.last_try[key.0]));
            }
            _ => {}
        }
    }

    fn settle(&mut self, bench: &mut Bench<'_>, now: Nanos) {
        self.flows.sweep(now, |key @ (node, _), record| {
            if let Some(moved) = record.path.read(bench, key, now) {
                marks::note_try(bench, key, record, moved);
            }
            record.path.settle(bench, key, now);
            marks::settle(bench, key, record, now);
            let port = record.path.port().map(|port| End { node, port });
            record.incast.settle(bench, key, port, now);
        });
        self.hosts.sweep(now);
    }

    fn tell_limits(&self, bench: &mut Bench<'_>) {
        let map = &bench.map;
        let judged = || (0..map.graph.len()).filter(|&node| map.is_judged(node));
        let has = |is_host| judged().any(|node| map.is_whole(node) && map.is_host(node) == is_host);
        let (has_switch, has_host) = (has(false), has(true) || is_lone_host(bench));
        let (has_links, has_device) = (map.has_links(), map.device.is_some());
        if !is_coordinated(bench) {
            let mode = bench.setup.congestion.mode;
            let reason = format!("the setup's `congestion.mode` is {mode}, not coordinated");
            return bench.not_judged(&Rule::OF_CCM_FLOWS, reason);
        }
        if !has_switch && !has_device {
            bench.not_judged(&Rule::OF_CCM_FLOWS, NEEDS_LINKS);
        } else if has_switch && !has_links {
            let rules = [Rule::CcmReroutes, Rule::CcmRerouteFirst, Rule::CcmIncast];
            bench.not_judged(&rules, NEEDS_TOPOLOGY);
        }
        if !has_host && !has_device {
            bench.not_judged(&[Rule::CcmHostFollows], NEEDS_LINKS);
        }
    }
}

impl Judge for Ccm {
    fn crossing(&mut self, bench: &mut Bench<'_>, crossing: &Rc<Crossing>) {
        let tag = crossing.tag;
        self.has_tags |= tag.is_some();
        if !is_coordinated(bench) {
            return;
        }
        if let Some(notice) = Notice::of(crossing, bench.profile) {
            self.receive(bench, crossing, notice);
        }
        if let Some(node) = crossing.receiver().filter(|&node| is_followed(bench, node))
            && let Some(flow) = crossing.routed_flow().filter(|_| !crossing.is_lost)
        {
            self.flows.arrive(bench, (node, flow), crossing, tag);
        }
    }

    fn passage(&mut self, bench: &mut Bench<'_>, passage: &Passage<'_>) {
        let Some(input) = passage.input else {
            return passage
                .output
                .into_iter()
                .for_each(|it| self.originate(bench, passage.node, it));
        };
        if passage.is_copy {
            return;
        }
        if let Some(output) = passage.output {
            tags::judge_format(bench, passage.node, Some(input), output);
            tags::judge_passage(bench, passage);
        }
        if let Some(node) = passage.node.filter(|&node| is_followed(bench, node))
            && let (Some(tag), Some(flow)) = (input.tag, input.routed_flow())
            && is_coordinated(bench)
        {
            self.follow(bench, (node, flow), passage, tag);
        }
    }

    fn first_seen(&mut self, bench: &mut Bench<'_>, crossing: &Rc<Crossing>) {
        match crossing.sender() {
            Some(node) if !bench.map.is_judged(node) => {}
            None if bench.map.device.is_some() => {}
            // Its tag hides the rest of it, so it cannot be followed through the switch.
            Some(node) if crossing.flow.is_none() && !bench.map.is_host(node) => {
                if !self.has_garbled[node] {
                    let maker = Some(node).filter(|&node| bench.map.is_whole(node));
                    tags::judge_format(bench, maker, None, crossing);
                }
            }
            _ => self.originate(bench, None, crossing),
        }
        if let Some(node) = crossing.receiver().filter(|_| crossing.flow.is_none())
            && message::has_ccm(crossing)
        {
            self.has_garbled[node] = true;
        }
    }

    fn tick(&mut self, bench: &mut Bench<'_>, now: Nanos) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP;
            self.settle(bench, now);
        }
    }

    fn finish(&mut self, bench: &mut Bench<'_>) {
        self.settle(bench, Nanos::MAX);
        if self.has_tags {
            self.tell_limits(bench);
        }
    }
}

fn is_coordinated(bench: &Bench<'_>) -> bool {
    bench.setup.congestion.mode == CongestionMode::Coordinated
}

/// With no other word on the nodes, the role says that the capture is of hosts' own links.
fn is_lone_host(bench: &Bench<'_>) -> bool {
    bench.options.role == Role::CcmHost && bench.map.graph.is_empty()
}

/// A switch of which the capture shows everything.
fn is_followed(bench: &Bench<'_>, node: NodeId) -> bool {
    let map = &bench.map;
    map.is_judged(node) && map.is_whole(node) && !map.is_host(node)
}

/// How long a switch may take to act: `react`, and what it is seen to need for a packet.
fn leeway(bench: &Bench<'_>, node: NodeId) -> Nanos {
    bench.profile.ccm.react.0 + 2 * bench.queues.load(node).latency
}

/// Whether a flow on `port` had another shortest path that was surely not congested in this time.
fn has_free_path(
    bench: &mut Bench<'_>,
    (node, flow): Key,
    port: Port,
    time: RangeInclusive<Nanos>,
) -> bool {
    let eras = bench.map.eras(time.start() - bench.profile.sinc.slack.0..=*time.end());
    let Some(target) = bench.map.by_address(flow.dst).filter(|_| eras.start() == eras.end()) else {
        return false;
    };
    let Bench { map, queues, .. } = bench;
    let ports = map.next_hops(*eras.start(), node, target);
    let is_free = |&other: &Port| queues.was_calm(End { node, port: other }, time.clone());
    ports.contains(&port) && ports.iter().filter(|&&other| other != port).any(is_free)
}
