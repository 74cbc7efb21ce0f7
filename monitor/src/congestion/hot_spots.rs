//! Where the congestion is, and whether other paths could help.

use super::signals::QUIET;
use crate::bounded::{Cache, table};
use crate::names::Node;
use crate::scene::Scene;
use crate::selector::{self, MARKED};
use crate::{EventKind, HotSpot, HotSpotKind, PortKey, Selector, Sighting, Table};
use sinckit_wire::Nanos;
use std::net::IpAddr;

const MOST_SPOTS: usize = 1024;
const MOST_SENDERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Place {
    /// On the way to this host.
    Host(IpAddr),
    Switch(IpAddr),
    /// With the capture's port.
    Link([Node; 2], u32),
    Port(PortKey),
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    Marks,
    Queue,
    MarksBetweenSwitches,
    MarksTowardsHost,
    QueueBetweenSwitches,
    QueueTowardsHost,
    UpstreamAr,
    Cc,
}

impl Sign {
    fn meaning(self) -> (HotSpotKind, &'static str) {
        use HotSpotKind::*;
        match self {
            Self::Marks => {
                (Unknown, "packets arrive marked CE, and the capture does not show where")
            }
            Self::Queue => (Unknown, "INT shows a long queue, but not what is behind the port"),
            Self::MarksBetweenSwitches => (InNetwork, "packets are marked CE between switches"),
            Self::MarksTowardsHost => (Incast, "packets are marked CE on the host's link"),
            Self::QueueBetweenSwitches => (InNetwork, "INT shows a long queue towards a switch"),
            Self::QueueTowardsHost => (Incast, "INT shows a long queue at the last hop"),
            Self::UpstreamAr => (InNetwork, "it asks switches upstream to reroute"),
            Self::Cc => (Incast, "its senders get CC notifications"),
        }
    }
}

#[derive(Debug)]
struct Spot {
    sign: Sign,
    senders: Vec<IpAddr>,
    signals: u64,
    is_active: bool,
    first: Sighting,
    last: Sighting,
}

#[derive(Debug)]
pub(crate) struct HotSpots {
    spots: Cache<Place, Spot>,
    /// No spot cools before this.
    next_check: Nanos,
}

impl HotSpots {
    pub(super) fn new() -> Self {
        Self { spots: Cache::new(MOST_SPOTS), next_check: Nanos::MAX }
    }

    pub fn add(
        &mut self,
        place: Place,
        sign: Sign,
        sender: IpAddr,
        at: Sighting,
        scene: &mut Scene,
    ) {
        let new = || Spot {
            sign,
            senders: Vec::new(),
            signals: 0,
            is_active: false,
            first: at,
            last: at,
        };
        let spot = self.spots.entry(place, new);
        (spot.sign, spot.signals, spot.last) = (spot.sign.max(sign), spot.signals + 1, at);
        if spot.senders.len() < MOST_SENDERS && !spot.senders.contains(&sender) {
            spot.senders.push(sender);
        }
        if !std::mem::replace(&mut spot.is_active, true) {
            self.next_check = self.next_check.min(at.time + QUIET);
            scene.tell(|scene| EventKind::HotSpot(Box::new(spot.row(place, scene))));
        }
    }

    pub fn revise(&mut self, place: Place, sign: Sign) {
        self.spots.get_mut(&place).into_iter().for_each(|spot| spot.sign = sign);
    }

    #[inline]
    pub fn advance(&mut self, scene: &mut Scene) {
        if scene.clock.now > self.next_check {
            self.cool(scene);
        }
    }

    #[inline(never)]
    fn cool(&mut self, scene: &mut Scene) {
        self.next_check = Nanos::MAX;
        for (&place, spot) in self.spots.iter_mut().filter(|(_, spot)| spot.is_active) {
            spot.is_active = (scene.clock.now - spot.last.time).abs() <= QUIET;
            if spot.is_active {
                self.next_check = scene.clock.now + QUIET / 8;
            } else {
                scene.tell(|scene| EventKind::HotSpotCleared(Box::new(spot.row(place, scene))));
            }
        }
    }

    pub(super) fn table(&self, scene: &Scene) -> Table<HotSpot> {
        let rank = |spot: &&Spot| (spot.is_active, spot.signals);
        table(self.spots.iter(), scene.config.rows, rank, |&place, spot| spot.row(place, scene))
    }
}

impl Spot {
    fn row(&self, place: Place, scene: &Scene) -> HotSpot {
        let names = &scene.names;
        let (place, selector) = match place {
            Place::Host(host) => {
                let six = if host.is_ipv4() { "" } else { "6" };
                let to_host = selector::address("dst", host);
                let filter =
                    format!("({to_host} && ({MARKED} || p4int)) || ccm.notify.dst{six} == {host}");
                (format!("towards {}", names.address(host)), Selector::new(filter))
            }
            Place::Switch(switch) => {
                let filter =
                    format!("{} && ccm.notify.type == 3", selector::address("src", switch));
                (format!("at {}", names.address(switch)), Selector::new(filter))
            }
            Place::Link([from, to], port) => {
                let selector = names.select_on(port, MARKED.trim_matches(['(', ')']));
                (format!("{} → {}", names.node(from), names.node(to)), selector)
            }
            Place::Port(key) => (names.port_of_switch(key), Selector::new(selector::port(key))),
        };
        let (kind, evidence) = self.sign.meaning();
        HotSpot {
            place,
            kind,
            evidence: evidence.into(),
            senders: self.senders.len() as u32,
            signals: self.signals,
            active: self.is_active,
            first: self.first,
            last: self.last,
            duration: self.last.time - self.first.time,
            selector,
        }
    }
}
