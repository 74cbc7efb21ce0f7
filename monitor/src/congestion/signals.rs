//! Notifications, CNPs and pauses: who was told to slow down, and when.

use crate::bounded::{Cache, push_within, table};
use crate::history::Series;
use crate::scene::{Home, Scene, Seen};
use crate::selector::{CNP, MARKED, PAUSE};
use crate::{EventKind, FlowKey, Notification, NotificationKind, Selector, Sighting};
use crate::{SignalRow, Table};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Nanos, Port};
use std::collections::VecDeque;
use std::net::IpAddr;

/// After so long without one, a pause or a CNP is news again.
pub(super) const QUIET: Nanos = 10 * MILLISECOND;
const MOST_TARGETS: usize = 4096;
const MOST_SPELLS: usize = 32;

/// Signals of one kind, from one address to another, about one flow.
type Stream = (NotificationKind, [IpAddr; 2], Option<FlowKey>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum End {
    Address(IpAddr),
    Mac(u64),
    Port(Port),
}

#[derive(Clone, Copy, Debug)]
struct Notice {
    at: Sighting,
    kind: NotificationKind,
    ends: [End; 2],
    flow: Option<FlowKey>,
}

/// A time in which one target was held back.
#[derive(Debug)]
struct Spell {
    first: Notice,
    until: Nanos,
    is_over: bool,
}

#[derive(Debug, Default)]
struct PortSignals {
    row: SignalRow,
    last_news: Option<Nanos>,
}

#[derive(Debug)]
pub(crate) struct Signals {
    recent: VecDeque<Notice>,
    total: u64,
    streams: Cache<Stream, (Home, u64)>,
    spells: Cache<End, VecDeque<Spell>>,
    ports: Cache<Port, PortSignals>,
    /// By kind.
    pub(super) series: [Series; 6],
}

impl Signals {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            recent: VecDeque::new(),
            total: 0,
            streams: Cache::new(capacity),
            spells: Cache::new(MOST_TARGETS),
            ports: Cache::new(MOST_TARGETS),
            series: Default::default(),
        }
    }

    pub(super) fn port(&mut self, seen: &Seen<'_>) -> &mut SignalRow {
        let row = &mut self.ports.entry(seen.frame.port, PortSignals::default).row;
        row.last = seen.at;
        row
    }

    pub fn pause(&mut self, seen: &Seen<'_>, priorities: u8, scene: &mut Scene) {
        let row = self.port(seen);
        (row.pauses, row.priorities) =
            (row.pauses + u64::from(priorities != 0), row.priorities | priorities);
        let kind = if priorities == 0 { NotificationKind::Resume } else { NotificationKind::Pause };
        let ends = [End::Mac(seen.src_mac), End::Port(seen.frame.port)];
        self.note(Notice { at: seen.at, kind, ends, flow: None }, seen, scene);
    }

    /// Says whether it counts, which it does on the first of its links.
    pub(super) fn addressed(
        &mut self,
        seen: &Seen<'_>,
        (kind, ends, flow): Stream,
        scene: &mut Scene,
    ) -> bool {
        let (home, count) = self.streams.entry((kind, ends, flow), Default::default);
        let counts = home.counts(seen, scene.profile.ccm.hold.0 / 2);
        if counts {
            *count += 1;
            self.note(
                Notice { at: seen.at, kind, ends: ends.map(End::Address), flow },
                seen,
                scene,
            );
        }
        counts
    }

    fn note(&mut self, notice: Notice, seen: &Seen<'_>, scene: &mut Scene) {
        use NotificationKind::*;
        let Notice { kind, at: Sighting { time, .. }, .. } = notice;
        self.total += 1;
        self.series[kind as usize].add(&scene.clock, 1);
        push_within(&mut self.recent, scene.config.rows.max(1), notice);
        if kind != UpstreamAr {
            let spells = self.spells.entry(notice.ends[1], VecDeque::new);
            let is_end = matches!(kind, Release | Resume);
            let goes_on = |spell: &&mut Spell| {
                !spell.is_over && spell.first.ends == notice.ends && time - spell.until < QUIET
            };
            match spells.back_mut().filter(goes_on) {
                Some(spell) => (spell.until, spell.is_over) = (time, is_end),
                None if is_end => {}
                None => push_within(
                    spells,
                    MOST_SPELLS,
                    Spell { first: notice, until: time, is_over: false },
                ),
            }
        }
        let is_news = match kind {
            Cc | Release | UpstreamAr => true,
            Resume => false,
            Cnp | Pause => {
                let port = self.ports.entry(seen.frame.port, PortSignals::default);
                port.last_news.replace(time).is_none_or(|last| time - last > QUIET)
            }
        };
        if is_news {
            scene.tell(|scene| EventKind::Notification(Box::new(notice.row(scene))));
        }
    }

    pub(super) fn cnps_for(&self, flow: &FlowKey) -> u64 {
        self.streams.get(&(NotificationKind::Cnp, [flow.dst, flow.src], None)).map_or(0, |it| it.1)
    }

    /// What held a host back within the timeout around `time`. A pause counts for more than a
    /// notification, and one that the host itself sent does not count.
    pub fn near(
        &self,
        port: Port,
        mac: u64,
        address: Option<IpAddr>,
        time: Nanos,
        scene: &Scene,
    ) -> Option<Notification> {
        let reach = scene.profile.sinc.timeout.0;
        let nearest = |target: End| {
            let spells = self.spells.get(&target)?.iter().filter(|spell| {
                let until = if spell.is_over { spell.until } else { spell.until + reach };
                spell.first.ends[0] != End::Mac(mac)
                    && (spell.first.at.time - reach..=until).contains(&time)
            });
            spells.min_by_key(|spell| (spell.first.at.time - time).abs())
        };
        let spell = nearest(End::Port(port)).or_else(|| nearest(End::Address(address?)))?;
        Some(spell.first.row(scene))
    }

    pub(super) fn notifications(&self, scene: &Scene) -> Table<Notification> {
        Table {
            rows: self.recent.iter().map(|notice| notice.row(scene)).collect(),
            total: self.total,
        }
    }

    pub(super) fn ports(&self, scene: &Scene) -> Table<SignalRow> {
        table(
            self.ports.iter(),
            scene.config.rows,
            |it| it.row.last.time,
            |&port, it| {
                let selector =
                    scene.names.select_on(port, &format!("{MARKED} || {CNP} || {PAUSE}"));
                SignalRow { port, name: scene.names.port(port), selector, ..it.row.clone() }
            },
        )
    }
}

impl Notice {
    fn row(&self, scene: &Scene) -> Notification {
        let [from, to] = self.ends.map(|end| match end {
            End::Address(address) => scene.names.address(address),
            End::Mac(mac) => scene.names.mac(mac),
            End::Port(port) => scene.names.port(port),
        });
        let Self { at, kind, flow, .. } = *self;
        Notification { at, kind, from, to, flow, selector: Selector::of_frames([at.origin()]) }
    }
}
