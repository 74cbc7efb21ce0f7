//! The parts of the state, and which of them a frame goes to.

use crate::congestion::Congestion;
use crate::emptiness::BusyPorts;
use crate::fabric::Fabric;
use crate::fields::Fields;
use crate::groups::Groups;
use crate::history::{Clock, Series};
use crate::names::Names;
use crate::scene::{Scene, Seen};
use crate::{Config, Evicted, Totals};
use sinckit_latency::TrailReader;
use sinckit_wire::{Cause, FieldTable, Frame, LayerKind, Nanos, Profile, Setup};

#[derive(Debug)]
pub(crate) struct State {
    pub scene: Scene,
    pub groups: Groups,
    pub congestion: Congestion,
    pub fabric: Fabric,
    pub trails: TrailReader,
    pub totals: Totals,
    pub series: Series,
    pub busy_ports: BusyPorts,
}

impl State {
    pub fn new(profile: &Profile, setup: &Setup, config: Config) -> Self {
        let profile = profile.in_lab(setup);
        let table = FieldTable::compile(&profile);
        Self {
            groups: Groups::new(config.capacity, config.rows),
            congestion: Congestion::new(config.capacity),
            fabric: Fabric::new(&config),
            trails: TrailReader::new(&table),
            totals: Totals::default(),
            series: Series::default(),
            busy_ports: BusyPorts::default(),
            scene: Scene {
                profile,
                setup: setup.clone(),
                config,
                fields: Fields::new(&table),
                names: Names::new(setup),
                clock: Clock::default(),
                last_drop: None,
                events: Vec::new(),
                lost_events: 0,
            },
        }
    }

    #[inline]
    pub fn advance(&mut self, time: Nanos) {
        let time = time.clamp(0, Frame::LATEST);
        if self.scene.clock.starts_over(time) {
            self.settle(false);
            self.scene.last_drop = None;
        }
        self.scene.clock.advance(time);
        self.groups.advance(&mut self.scene, &self.congestion.signals);
        self.congestion.hot_spots.advance(&mut self.scene);
        self.fabric.advance(false, &mut self.congestion, &mut self.scene);
    }

    #[cold]
    pub fn settle(&mut self, is_whole: bool) {
        self.groups.finish(is_whole, &mut self.scene, &self.congestion.signals);
        self.fabric.advance(true, &mut self.congestion, &mut self.scene);
    }

    /// Hands each of a frame's own headers to the part that knows it. Those that a report quotes
    /// belong to another packet.
    #[inline]
    pub fn look(&mut self, seen: &Seen<'_>) {
        use LayerKind::*;
        let Self { scene, totals, congestion, .. } = self;
        let (mut tag, mut has_int, mut is_report, mut is_known) = (None, false, false, false);
        let mut is_signal = false;
        for layer in seen.packet.layers().iter().take_while(|layer| !layer.is_quoted()) {
            match layer.kind {
                Sinc => {
                    (totals.sinc, is_known) = (totals.sinc + 1, true);
                    self.groups.packet(seen, layer, scene);
                }
                CcmTag => tag = tag.or(Some(layer)),
                CcmNotification => {
                    (totals.notifications, is_signal) = (totals.notifications + 1, true);
                    congestion.notification(seen, layer, scene);
                }
                Cnp => {
                    (totals.cnps, is_signal) = (totals.cnps + 1, true);
                    congestion.cnp(seen, scene);
                }
                MacControl => {
                    if let Some(priorities) = scene.fields.paused(layer.header(seen.frame.bytes)) {
                        (totals.pauses, is_signal) = (totals.pauses + 1, true);
                        congestion.signals.pause(seen, priorities, scene);
                    }
                }
                IntMd | IntMx | IntV1 | IntV05 => has_int = true,
                ReportGroup | ReportV1 | ReportV05 => is_report = true,
                _ => {}
            }
        }
        totals.tagged += u64::from(tag.is_some());
        if (tag.is_some() || has_int || seen.has_ecn) && !is_signal && !is_report {
            congestion.packet(seen, tag, scene);
        }
        if has_int || is_report {
            *if is_report { &mut totals.reports } else { &mut totals.int } += 1;
            let visit = |trail: &_| self.fabric.trail(trail, seen, congestion, scene);
            self.trails.read(seen.packet, seen.frame.bytes, visit);
        } else if !is_known && !is_signal && tag.is_none() {
            totals.other += 1;
            let ends = seen.packet.udp().and_then(|_| seen.packet.endpoints(seen.frame.bytes));
            ends.into_iter().for_each(|ends| self.busy_ports.add(ends.dst_port));
        }
        match seen.packet.stop.map(|stop| stop.cause) {
            None => {}
            Some(Cause::Cut { .. }) => totals.cut += 1,
            Some(_) => totals.malformed += 1,
        }
    }

    pub fn evicted(&self) -> Evicted {
        let mut evicted = Evicted { flows: self.congestion.evicted(), ..Evicted::default() };
        self.groups.count_evicted(&mut evicted);
        self.fabric.count_evicted(&mut evicted);
        evicted
    }
}
