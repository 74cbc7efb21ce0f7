//! All ports, as time passes.

use super::pace::{self, Pace};
use super::series::Floor;
use super::{INTERVALS_AHEAD, Lesson, Model, Series};
use crate::{Cluster, PortId, Threshold, Trail};
use foldhash::HashMap;
use sinckit_wire::Nanos;
use sinckit_wire::units::SECOND;

const MOST_PORTS: usize = 8192;
const ONLINE_RATE: f32 = 0.001;
/// A forecast that was this close has nothing to teach online.
const CLOSE_ENOUGH: f32 = 0.005;
/// A time so far back is of another clock, and no late sample.
const OTHER_CLOCK: Nanos = 10 * SECOND;

pub(crate) trait Listener {
    /// A forecast's horizon has passed.
    fn settled(&mut self, _threshold: usize, _lesson: &Lesson, _exceeded: bool) {}

    /// A port has a new forecast.
    fn forecast(&mut self, _time: Nanos, _port: PortId, _series: &mut Series) {}

    fn evicted(&mut self, _time: Nanos, _port: PortId, _series: &Series) {}
}

#[derive(Clone, Debug)]
pub(crate) struct Tracker {
    pub model: Model,
    pub thresholds: Vec<Threshold>,
    pub ports: HashMap<PortId, Box<Series>>,
    pub evicted: u64,
    learns: bool,
    unit: Nanos,
    interval: Nanos,
    pace: Option<Pace>,
    /// Of the interval that is under way.
    start: Option<Nanos>,
    awake: Vec<PortId>,
    floors: HashMap<u32, Floor>,
    levels: Vec<f32>,
}

impl Tracker {
    pub fn new(cluster: &Cluster, model: Model, learns: bool) -> Self {
        Self {
            model,
            thresholds: cluster.thresholds.clone(),
            ports: HashMap::default(),
            evicted: 0,
            learns,
            unit: cluster.latency_unit.0,
            interval: (cluster.horizon)
                .map_or(pace::SHORTEST, |span| (span.0 / INTERVALS_AHEAD as Nanos).max(1)),
            pace: cluster.horizon.is_none().then(Pace::default),
            start: None,
            awake: Vec::new(),
            floors: HashMap::default(),
            levels: Vec::new(),
        }
    }

    pub fn horizon(&self) -> Nanos {
        self.interval * INTERVALS_AHEAD as Nanos
    }

    pub fn observe(&mut self, time: Nanos, trail: &Trail, listener: &mut impl Listener) {
        self.advance(time, listener);
        for hop in &trail.hops {
            let Some(port) = hop.port() else { continue };
            if self.ports.len() >= MOST_PORTS && !self.ports.contains_key(&port) {
                self.evict(time, listener);
            }
            let mut is_new = false;
            let series = self.ports.entry(port).or_insert_with(|| {
                is_new = true;
                Box::default()
            });
            if let Some(pace) = self.pace.as_mut().filter(|_| !is_new) {
                self.interval = pace.suit(time.saturating_sub(series.heard), self.interval);
            }
            if !series.is_awake {
                self.awake.push(port);
            }
            (series.heard, series.is_awake) = (time, true);
            series.add(hop, trail.congested && trail.reporter == hop.node);
        }
    }

    pub fn advance(&mut self, now: Nanos, listener: &mut impl Listener) {
        let is_same_clock = |start: &Nanos| start.saturating_sub(now) < OTHER_CLOCK;
        let mut start = self.start.filter(is_same_clock).unwrap_or(now);
        while now.saturating_sub(start) >= self.interval {
            if self.awake.is_empty() {
                start = now - now.saturating_sub(start) % self.interval;
                break;
            }
            start += self.interval;
            self.close(start, listener);
        }
        self.start = Some(start);
    }

    fn close(&mut self, time: Nanos, listener: &mut impl Listener) {
        let Self { model, ports, floors, levels, thresholds, learns, unit, .. } = self;
        self.awake.retain(|port| {
            let Some(series) = ports.get_mut(port) else { return false };
            let floor = floors.entry(port.node).or_default();
            floor.lower(series.floor);
            levels.clear();
            levels.extend(thresholds.iter().filter_map(|&one| series.level(one, *floor, *unit)));
            series.close(levels, |threshold, lesson, exceeded| {
                listener.settled(threshold, lesson, exceeded);
                if *learns && (lesson.probability - f32::from(exceeded)).abs() > CLOSE_ENOUGH {
                    model.learn(&lesson.features, exceeded, ONLINE_RATE);
                }
            });
            series.forecast(levels, model);
            listener.forecast(time, *port, series);
            series.is_awake
        });
    }

    /// Forgets the quarter that was heard of longest ago.
    fn evict(&mut self, time: Nanos, listener: &mut impl Listener) {
        let mut ports: Vec<_> = self.ports.iter().map(|(&port, one)| (one.heard, port)).collect();
        ports.sort_unstable();
        for &(_, port) in &ports[..MOST_PORTS / 4] {
            if let Some(series) = self.ports.remove(&port) {
                listener.evicted(time, port, &series);
                self.evicted += 1;
            }
        }
        self.awake.retain(|port| self.ports.contains_key(port));
        self.floors.clear();
        for (port, series) in &self.ports {
            self.floors.entry(port.node).or_default().lower(series.floor);
        }
    }
}
