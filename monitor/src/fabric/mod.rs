//! The fabric that INT shows, in packets and in reports, and the latency controller that it feeds.

mod map;
mod postcards;
mod rows;

use crate::congestion::{Congestion, Place, Sign};
use crate::scene::{Scene, Seen};
use crate::{Config, EventKind, PortKey, PortState};
use map::{Map, Port, Reading};
use postcards::{Journey, Postcards};
use sinckit_latency::{Controller, Hop, NotificationKind, Trail};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Layer, LayerKind, Nanos};
use std::hash::BuildHasher;

/// After so long without one, a node's report of a drop is news again.
const QUIET: Nanos = 10 * MILLISECOND;
/// So many bytes of a packet's payload tell it from the next.
const TELLING: usize = 32;

#[derive(Debug)]
pub(crate) struct Fabric {
    map: Map,
    postcards: Postcards,
    pub controller: Controller,
    has_trails: bool,
    has_stacks: bool,
    unread_hops: u64,
    drop_reports: u64,
}

impl Fabric {
    pub fn new(config: &Config) -> Self {
        Self {
            map: Map::new(config.capacity),
            postcards: Postcards::default(),
            controller: Controller::new(&config.cluster, config.model.clone()),
            has_trails: false,
            has_stacks: false,
            unread_hops: 0,
            drop_reports: 0,
        }
    }

    pub fn trail(
        &mut self,
        trail: &Trail,
        seen: &Seen<'_>,
        congestion: &mut Congestion,
        scene: &mut Scene,
    ) {
        let (at, bytes) = (seen.at, seen.frame.bytes);
        // A report may cross several links of the capture.
        let reporter = trail.reporter.filter(|_| trail.is_report);
        if reporter.is_some_and(|node| {
            !self.map.reporters.entry(node, Default::default).counts(seen, MILLISECOND)
        }) {
            return;
        }
        self.has_trails = true;
        self.controller.observe(at.time, trail);
        let layers = &seen.packet.layers()[trail.layers.clone()];
        let flow = scene.fields.flow(layers, bytes);
        let has = |kinds: &[LayerKind]| layers.iter().any(|layer| kinds.contains(&layer.kind));
        let has_stack = has(&[LayerKind::IntMd, LayerKind::IntV1, LayerKind::IntV05]);
        self.has_stacks |= has_stack;
        if trail.unknown_layout {
            let unknown = layers.iter().filter(|layer| layer.kind == LayerKind::IntHopUnknown);
            self.unread_hops += unknown.count() as u64;
        }
        if trail.dropped
            && let Some(node) = trail.reporter
        {
            self.drop_reports += 1;
            let (count, last) = self.map.drops.entry(node, Default::default);
            if std::mem::replace(last, at.time) + QUIET < at.time || *count == 0 {
                let reason = scene.fields.drop_reason(seen.packet, trail.layers.clone(), bytes);
                scene.tell(|_| EventKind::DropReport { node, reason, flow, at });
            }
            *count += 1;
        }

        let reading = |behind: usize| match trail.is_report {
            true => Reading(Reading::REPORT, 0),
            false => Reading(behind.min(254) as u8, seen.frame.port),
        };
        let is_postcard = trail.is_report && !has_stack && trail.hops.len() == 1;
        let is_whole = trail.is_report
            && has_stack
            && !trail.dropped
            && !scene.fields.is_intermediate(layers, bytes);
        for (hop, behind) in trail.hops.iter().zip((0..trail.hops.len()).rev()) {
            let Some(key) = map::egress(hop) else { continue };
            let port = self.map.ports.entry(key, Port::default);
            if !port.nearest.counts(reading(behind), at.time) {
                continue;
            }
            port.sample(hop, seen, scene);
            let is_long = port.is_congested
                || hop.queue >= Some(scene.profile.ccm.high.0)
                || trail.congested && behind == 0;
            if let Some(flow) = flow.filter(|_| is_long) {
                let (place, sign) = match port.towards {
                    Some(_) => (Place::Port(key), Sign::QueueBetweenSwitches),
                    None if behind > 0 => (Place::Port(key), Sign::QueueBetweenSwitches),
                    None if port.is_edge && is_postcard => {
                        (Place::Port(key), Sign::QueueTowardsHost)
                    }
                    None if port.is_edge || is_whole => {
                        (Place::Host(flow.dst), Sign::QueueTowardsHost)
                    }
                    None => (Place::Port(key), Sign::Queue),
                };
                congestion.hot_spots.add(place, sign, flow.src, at, scene);
            }
        }
        match flow {
            Some(flow) if is_postcard => {
                let (ttl, mark) = identify(layers, bytes, scene);
                let mark = foldhash::fast::FixedState::default().hash_one((flow, mark));
                let at = (at, scene.fields.position(layers, bytes));
                self.postcards.add(mark, flow, (ttl, trail.hops[0]), trail.dropped, at);
            }
            _ => {
                let nodes = self.map.route(trail.hops.iter(), reading(0), is_whole, at);
                if let Some((flow, nodes)) = flow.zip(nodes) {
                    let position = scene.fields.position(layers, bytes);
                    congestion.path(flow, &nodes, is_whole, (at, position), scene);
                }
            }
        }
    }

    /// With `is_last`, nothing more is waited for.
    #[inline]
    pub fn advance(&mut self, is_last: bool, congestion: &mut Congestion, scene: &mut Scene) {
        if !self.has_trails {
            return;
        }
        let most = if is_last { 0 } else { scene.config.capacity };
        while let Some(journey) = self.postcards.take(scene.clock.now, most) {
            self.join(&journey, congestion, scene);
        }
        self.controller.advance(scene.clock.now);
        while let Some(notification) = self.controller.next_notification() {
            let port = PortKey { node: notification.port.node, port: Some(notification.port.port) };
            let state = match notification.kind {
                NotificationKind::Congested => PortState::Congested,
                NotificationKind::Predicted => PortState::Predicted,
                _ => PortState::Clear,
            };
            if let Some(port) = self.map.ports.get_mut(&port) {
                port.is_congested = state == PortState::Congested;
            }
            scene.tell(|_| EventKind::Latency {
                port,
                state,
                notification: Box::new(notification),
            });
        }
    }

    /// Nodes may sample on their own, so a journey is cut where its TTL shows a missing one.
    fn join(&mut self, journey: &Journey, congestion: &mut Congestion, scene: &mut Scene) {
        for stretch in journey.hops.chunk_by(|before, after| before.0 - after.0 <= 1) {
            let hops = stretch.iter().map(|(_, hop)| hop);
            let nodes = self.map.route(hops, Reading(Reading::REPORT, 0), false, journey.at);
            if let Some(nodes) =
                nodes.filter(|_| stretch.len() == journey.hops.len() && !journey.is_dropped)
            {
                congestion.path(journey.flow, &nodes, false, (journey.at, journey.position), scene);
            }
        }
        // A long queue is seen before the journey that shows what is behind its port.
        let is_through = journey.hops.len() > 1 && !journey.is_dropped;
        for ((_, hop), behind) in journey.hops.iter().zip((0..journey.hops.len()).rev()) {
            let Some(key) = map::egress(hop) else { continue };
            let Some(port) = self.map.ports.get_mut(&key) else { continue };
            port.is_edge |= is_through && behind == 0;
            let sign = match port.towards {
                Some(_) => Sign::QueueBetweenSwitches,
                None if port.is_edge => Sign::QueueTowardsHost,
                None => continue,
            };
            congestion.hot_spots.revise(Place::Port(key), sign);
        }
    }
}

impl Port {
    fn sample(&mut self, hop: &Hop, seen: &Seen<'_>, scene: &Scene) {
        (self.samples, self.last) = (self.samples + 1, seen.at);
        if let Some(queue) = hop.queue {
            (self.queue, self.queue_max) = (hop.queue, self.queue_max.max(hop.queue));
            self.queues.add(&scene.clock, queue);
        }
        if let Some(latency) = map::latency(hop) {
            self.latency = Some(latency);
            self.latencies.record(latency);
            self.peaks.add(&scene.clock, latency as u64);
        }
    }
}

/// The TTL of a quoted packet, and what no hop changes in it: its IP ID, its TCP or BTH header's
/// numbers, and the start of its payload.
fn identify<'a>(
    layers: &[Layer],
    bytes: &'a [u8],
    scene: &Scene,
) -> (u8, (Option<u64>, u64, &'a [u8])) {
    let ip = layers.iter().find(|layer| layer.kind.is_ip());
    let ttl = ip.and_then(|ip| scene.fields.ip(ip).ttl.get(ip.header(bytes)));
    let id = ip
        .filter(|ip| ip.kind == LayerKind::Ipv4)
        .and_then(|ip| scene.fields.ip_id.get(ip.header(bytes)));
    let payload =
        layers.iter().rfind(|layer| layer.kind != LayerKind::Icrc).map_or(&[][..], |layer| {
            layer.bytes(bytes).get(layer.payload() - layer.start()..).unwrap_or_default()
        });
    let number = scene.fields.sequence_number(layers, bytes);
    // A quote may end anywhere, so a payload tells packets apart only where nothing else does.
    let payload = if number.is_some() { &[] } else { &payload[..payload.len().min(TELLING)] };
    (ttl.unwrap_or(0) as u8, (id, number.unwrap_or(0), payload))
}
