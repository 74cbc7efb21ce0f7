//! The places where frames were captured, and what is known of each one's direction.

use crate::Side;
use foldhash::HashMap;
use sinckit_wire::{CaptureSetup, Direction, Port, View};
use std::collections::BTreeSet;
use wildmatch::WildMatch;

/// Beyond this many, ERSPAN sessions and the interfaces of a cooked capture are not told apart.
const MOST_POINTS: usize = 1 << 16;

/// One file, or one interface of a file or of this machine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CapturePort {
    /// What the setup may call it: its file's name and its interface's.
    pub names: Vec<String>,
    /// Whose directions its frames have, if its file says so.
    pub view: Option<View>,
    /// Its place in [`crate::Options::port_names`], if that is not its own number.
    pub device_port: Option<Port>,
    /// It would show both directions, so it is not one half of a tap even if it shows only one.
    pub is_two_way: bool,
}

/// What a frame says of its place, besides its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tap {
    Plain,
    /// A Linux cooked capture, and the interface's index if it has one.
    Cooked(Option<u32>),
    /// The session's ID, and a number that tells senders apart too.
    Erspan(u32, Port),
}

/// Where a side comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Basis {
    Setup,
    /// Direction flags or an ERSPAN header, whose view is given or inferred.
    Flags {
        is_erspan: bool,
        is_reversed: bool,
        is_inferred: bool,
    },
    Traffic,
}

impl Basis {
    pub fn is_given(self) -> bool {
        match self {
            Self::Flags { is_erspan, is_reversed, is_inferred } => {
                !is_inferred || is_erspan && !is_reversed
            }
            _ => self == Self::Setup,
        }
    }
}

#[derive(Debug)]
pub(super) struct Point {
    /// Its number for the verifier.
    pub port: Port,
    pub tap: Tap,
    pub flag: Direction,
    listed: Option<Side>,
    view: Option<View>,
    is_two_way: bool,
    pub has_sinc: bool,
    /// It has shown a request and also that request's result going onward, as no link does.
    pub sees_through: bool,
}

#[derive(Debug)]
pub(super) struct Points<'a> {
    setup: &'a CaptureSetup,
    ports: HashMap<Port, CapturePort>,
    index: HashMap<(Port, Tap, u8), usize>,
    pub all: Vec<Point>,
    with_sinc: usize,
    /// Of direction flags, and of ERSPAN's direction bit.
    pub inferred_views: [Option<View>; 2],
}

impl<'a> Points<'a> {
    pub fn new(setup: &'a CaptureSetup) -> Self {
        let (ports, index) = Default::default();
        Self { setup, ports, index, all: Vec::new(), with_sinc: 0, inferred_views: [None; 2] }
    }

    pub fn describe(&mut self, port: Port, about: CapturePort) {
        self.ports.insert(port, about);
    }

    /// Undoes what a reading has learned.
    pub fn forget_inferences(&mut self) {
        self.inferred_views = [None; 2];
        self.all.iter_mut().for_each(|point| point.sees_through = false);
    }

    #[inline]
    pub fn find(&mut self, port: Port, tap: Tap, flag: Direction, is_sinc: bool) -> usize {
        let index = match self.index.get(&(port, tap, flag as u8)) {
            Some(&index) => index,
            None if self.all.len() >= MOST_POINTS && tap != Tap::Plain => {
                return self.find(port, Tap::Plain, Direction::Unknown, is_sinc);
            }
            None => self.add(port, tap, flag),
        };
        if is_sinc && !std::mem::replace(&mut self.all[index].has_sinc, true) {
            self.with_sinc += 1;
        }
        index
    }

    #[cold]
    fn add(&mut self, port: Port, tap: Tap, flag: Direction) -> usize {
        let about = self.ports.get(&port);
        let session =
            if let Tap::Erspan(id, _) = tap { Some(format!("erspan-{id}")) } else { None };
        let names = session.iter().chain(about.into_iter().flat_map(|about| &about.names));
        let is_in = |list: &[String], name: &str| {
            list.iter().any(|pattern| WildMatch::new(pattern).matches(name))
        };
        let listed = names.into_iter().find_map(|name| {
            let input = is_in(&self.setup.inputs, name).then_some(Side::In);
            input.or(is_in(&self.setup.outputs, name).then_some(Side::Out))
        });
        // A collector's own view says nothing of what ERSPAN brings it.
        let view = self.setup.view.or(about.and_then(|about| about.view));
        let view = view.filter(|_| session.is_none());
        let index = self.all.len();
        self.index.insert((port, tap, flag as u8), index);
        self.all.push(Point {
            port: match tap {
                Tap::Erspan(_, own) => own,
                Tap::Cooked(Some(interface)) => 1 << 31 | interface,
                _ => about.and_then(|about| about.device_port).unwrap_or(port),
            },
            tap,
            flag,
            listed,
            view,
            is_two_way: about.is_some_and(|about| about.is_two_way),
            has_sinc: false,
            sees_through: false,
        });
        index
    }

    #[inline]
    pub fn side(&self, index: usize) -> (Option<Side>, Basis) {
        let point = &self.all[index];
        if point.listed.is_some() {
            return (point.listed, Basis::Setup);
        }
        let is_erspan = point.is_erspan();
        let view = point.view.or(self.inferred_views[usize::from(is_erspan)]);
        if point.flag == Direction::Unknown || matches!(view, None | Some(View::Mirror)) {
            return (None, Basis::Traffic);
        }
        let is_reversed = view == Some(View::Tester);
        let side = if (point.flag == Direction::In) != is_reversed { Side::In } else { Side::Out };
        (Some(side), Basis::Flags { is_erspan, is_reversed, is_inferred: point.view.is_none() })
    }

    /// A link between two switches, such as `leaf1-spine2`: it is seen both ways, and both of its
    /// ends have other links too. A setup that says how the capture was taken overrules the names.
    /// Without SINC it does not matter, and is not looked for.
    pub fn trunk(&self) -> Option<&str> {
        if self.with_sinc == 0 || self.setup.view.is_some() || !self.setup.inputs.is_empty() {
            return None;
        }
        let links = self.ports.iter().filter_map(|(&port, about)| {
            let name = about.names.last()?;
            Some((port, name.as_str(), <[&str; 2]>::from(name.split_once('-')?)))
        });
        let mut degrees: HashMap<&str, usize> = HashMap::default();
        // Each section of a pcapng names the links again.
        let distinct: BTreeSet<[&str; 2]> = links.clone().map(|link| link.2).collect();
        distinct.into_iter().flatten().for_each(|end| *degrees.entry(end).or_default() += 1);
        let is_trunk = |&(port, _, ends): &(Port, &str, [&str; 2])| {
            let shows = |flag: Direction| self.index.contains_key(&(port, Tap::Plain, flag as u8));
            ends.iter().all(|end| degrees[end] > 1) && shows(Direction::In) && shows(Direction::Out)
        };
        links.filter(is_trunk).map(|(_, name, _)| name).min()
    }

    /// Whether a packet may be seen here both on its way in and on its way out.
    #[inline]
    pub fn is_mirror(&self, index: usize) -> bool {
        let point = &self.all[index];
        self.side(index).0.is_none()
            && (self.with_sinc <= 1 || point.sees_through || point.view == Some(View::Mirror))
    }

    /// Whether copies may be doubled here, or out of order.
    #[inline]
    pub fn is_indirect(&self, index: usize) -> bool {
        let point = &self.all[index];
        self.is_mirror(index)
            || self.setup.duplicates == Some(true)
            || matches!(point.tap, Tap::Erspan(..) | Tap::Cooked(None))
    }

    /// Whether there are several files or interfaces, and every SINC frame has a direction flag.
    pub fn may_be_ports(&self) -> bool {
        let mut used = self.all.iter().zip(0..).filter(|(point, _)| point.has_sinc);
        self.ports.len() > 1
            && self.with_sinc > 0
            && used.all(|(point, index)| {
                point.tap == Tap::Plain && matches!(self.side(index).1, Basis::Flags { .. })
            })
    }

    /// Whether each point with SINC is one direction of one of the device's ports.
    pub fn are_ports(&self) -> bool {
        let used = || self.all.iter().filter(|point| point.has_sinc);
        // A tap has an interface or a file for each direction.
        let has_both_ways = |point: &Point| {
            used().any(|other| other.port == point.port && other.flag != point.flag)
        };
        self.may_be_ports() && used().any(|point| point.is_two_way || has_both_ways(point))
    }
}

impl Point {
    #[inline]
    pub fn is_erspan(&self) -> bool {
        matches!(self.tap, Tap::Erspan(..))
    }
}
