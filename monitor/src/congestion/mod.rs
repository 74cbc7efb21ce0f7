//! Flows, the signals that slow or move them, and the hot spots behind those.

mod flow;
mod hot_spots;
mod order;
mod signals;

pub(crate) use hot_spots::{HotSpots, Place, Sign};
pub(crate) use signals::Signals;

use crate::bounded::{Cache, table};
use crate::history::Series;
use crate::scene::{Scene, Seen};
use crate::{FlowKey, FlowRow, NotificationKind, Selector, Sighting, Timeline, selector};
use flow::Flow;
use sinckit_wire::{ArIndicator, Layer};

#[derive(Debug)]
pub(crate) struct Congestion {
    flows: Cache<FlowKey, Flow>,
    pub signals: Signals,
    pub hot_spots: HotSpots,
    reroutes: Series,
    marks: Series,
}

impl Congestion {
    pub fn new(capacity: usize) -> Self {
        let (flows, signals) = (Cache::new(capacity), Signals::new(capacity));
        let (reroutes, marks) = Default::default();
        Self { flows, signals, hot_spots: HotSpots::new(), reroutes, marks }
    }

    pub fn evicted(&self) -> u64 {
        self.flows.evicted
    }

    /// A packet of a flow that takes part in congestion management, or carries INT.
    pub fn packet(&mut self, seen: &Seen<'_>, tag: Option<&Layer>, scene: &mut Scene) {
        let bytes = seen.frame.bytes;
        let Some(key) = scene.fields.flow(seen.packet.layers(), bytes) else { return };
        let (flow, hold) = (self.flows.entry(key, Flow::default), scene.profile.ccm.hold.0);
        flow.last = seen.at;
        let tag = tag.map(|tag| tag.header(bytes));
        if flow.home.counts(seen, hold) {
            (flow.packets, flow.bytes) =
                (flow.packets + 1, flow.bytes + u64::from(seen.frame.wire_len));
            flow.series.add(&scene.clock, seen.frame.wire_len.into());
            flow.cc = tag.and_then(|tag| scene.fields.cc.get(tag)).map(|cc| cc == 1).or(flow.cc);
        }
        // The furthest link has the last reroute point.
        let is_furthest =
            flow.ar.is_none_or(|(_, ttl, time)| seen.ttl <= ttl || seen.at.time - time > hold);
        if let Some(indicator) = tag.filter(|_| is_furthest).and_then(|tag| indicator(tag, scene)) {
            flow.ar = Some((indicator, seen.ttl, seen.at.time));
        }

        let way = scene.names.way(seen.frame);
        let [is_moved, is_marked_here] = match way {
            Some(way) => flow.cross(key, way, seen, scene),
            None => [false, seen.is_marked && flow.marks.counts(seen, hold)],
        };
        if is_moved {
            self.reroutes.add(&scene.clock, 1);
        }
        if seen.is_marked {
            self.signals.port(seen).ecn += 1;
        }
        if is_marked_here {
            flow.ecn += 1;
            self.marks.add(&scene.clock, 1);
            let (place, sign) = match way.filter(|way| flow.is_seen_before(way[0])) {
                Some([_, to]) if scene.names.is_host(to) => {
                    (Place::Host(key.dst), Sign::MarksTowardsHost)
                }
                Some(way) => (Place::Link(way, seen.frame.port), Sign::MarksBetweenSwitches),
                None => (Place::Host(key.dst), Sign::Marks),
            };
            self.hot_spots.add(place, sign, key.src, seen.at, scene);
        }
    }

    /// The nodes that INT says a packet of the flow has crossed.
    pub fn path(
        &mut self,
        key: FlowKey,
        nodes: &[u32],
        is_whole: bool,
        (at, position): (Sighting, Option<u32>),
        scene: &mut Scene,
    ) {
        let flow = self.flows.entry(key, Flow::default);
        flow.last = at;
        if flow.follow(key, nodes, is_whole, (at, position), scene) {
            self.reroutes.add(&scene.clock, 1);
        }
    }

    pub fn notification(&mut self, seen: &Seen<'_>, layer: &Layer, scene: &mut Scene) {
        let (header, fields) = (layer.header(seen.frame.bytes), &scene.fields);
        let kind = match fields.notify_type.get(header) {
            Some(1) => NotificationKind::Cc,
            Some(2) => NotificationKind::Release,
            Some(3) => NotificationKind::UpstreamAr,
            _ => return,
        };
        let Some(own) = fields.flow(seen.packet.layers(), seen.frame.bytes) else { return };
        let named = fields.notified(header);
        let counts = self.signals.addressed(seen, (kind, [own.src, own.dst], named), scene);
        let Some(key) = named.filter(|_| counts) else { return };
        let flow = self.flows.entry(key, Flow::default);
        (flow.notifications, flow.last) = (flow.notifications + 1, seen.at);
        let (place, sign) = match kind {
            NotificationKind::Cc => (Place::Host(key.dst), Sign::Cc),
            NotificationKind::UpstreamAr => (Place::Switch(own.src), Sign::UpstreamAr),
            _ => return,
        };
        self.hot_spots.add(place, sign, key.src, seen.at, scene);
    }

    pub fn cnp(&mut self, seen: &Seen<'_>, scene: &mut Scene) {
        self.signals.port(seen).cnps += 1;
        if let Some(own) = scene.fields.flow(seen.packet.layers(), seen.frame.bytes) {
            self.signals.addressed(seen, (NotificationKind::Cnp, [own.src, own.dst], None), scene);
        }
    }

    pub fn snapshot(&self, scene: &Scene) -> crate::Congestion {
        let history =
            |kind: NotificationKind| self.signals.series[kind as usize].history(&scene.clock);
        let rank =
            |flow: &&Flow| (flow.notifications + flow.reroutes + flow.ecn > 0, flow.last.time);
        crate::Congestion {
            flows: table(self.flows.iter(), scene.config.rows, rank, |key, flow| {
                self.row(key, flow, scene)
            }),
            notifications: self.signals.notifications(scene),
            timeline: Timeline {
                cc: history(NotificationKind::Cc),
                release: history(NotificationKind::Release),
                upstream_ar: history(NotificationKind::UpstreamAr),
                reroutes: self.reroutes.history(&scene.clock),
                ecn: self.marks.history(&scene.clock),
                cnp: history(NotificationKind::Cnp),
                pfc: history(NotificationKind::Pause),
            },
            signals: self.signals.ports(scene),
            hot_spots: self.hot_spots.table(scene),
        }
    }

    fn row(&self, key: &FlowKey, flow: &Flow, scene: &Scene) -> FlowRow {
        FlowRow {
            flow: *key,
            packets: flow.packets,
            bytes: flow.bytes,
            rate: 8.0 * flow.series.rate(&scene.clock),
            cc: flow.cc,
            ar: flow.ar.map(|(indicator, ..)| match indicator {
                ArIndicator::Id(id) => scene.names.switch(id),
                ArIndicator::Address(address) => scene.names.address(address),
            }),
            path: flow.path(scene),
            reroutes: flow.reroutes,
            ecn: flow.ecn,
            cnps: self.signals.cnps_for(key),
            notifications: flow.notifications,
            last: flow.last,
            selector: Selector::new(selector::flow(key)),
        }
    }
}

/// `None` for all zeros, which means no reroute point.
fn indicator(tag: &[u8], scene: &Scene) -> Option<ArIndicator> {
    Some(scene.profile.ccm.tag.read(tag)?.indicator).filter(|indicator| !indicator.is_blank())
}
