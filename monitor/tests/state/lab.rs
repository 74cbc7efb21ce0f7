//! Traffic, and the ways of capturing it.

use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, switch};
use sinckit_monitor::{Config, Event, GroupRow, Monitor, Selector, Sieve, Snapshot};
use sinckit_sim::{Options, Recording};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Direction, Frame, FrameBuf, Packet, Profile, Setup, Source};

/// How long the reference switch takes here.
pub const DELAY: i64 = 700;

pub fn generate(scenario: &str) -> Vec<FrameBuf> {
    let scenario = Scenario::parse("test", scenario.as_bytes(), &Profile::default()).unwrap();
    let (mut source, mut frames) = (scenario.frames(None), Vec::new());
    while source.advance().unwrap() {
        frames.push(FrameBuf::from(&source.frame()));
    }
    frames
}

pub fn header(frame: &FrameBuf) -> Option<Header> {
    Packet::walk(&frame.frame(), &Profile::default()).leading_header(&frame.bytes)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    Inputs,
    /// Every port, with directions. Source N is on port N + 1.
    Ports,
    /// Everything on one interface, unmarked.
    Mirror,
}

pub const TAPS: [Tap; 3] = [Tap::Inputs, Tap::Ports, Tap::Mirror];

/// Around the reference switch.
pub fn capture(inputs: &[FrameBuf], tap: Tap) -> Vec<FrameBuf> {
    let mut node = switch(&Profile::default(), &Setup::default(), &Behaviour::default());
    let (mut frames, mut outputs) = (inputs.to_vec(), Vec::new());
    let mut sink = |frame: &Frame<'_>| {
        outputs.push(FrameBuf {
            time: frame.time + DELAY,
            direction: Direction::Out,
            ..frame.into()
        });
    };
    for frame in &mut frames {
        frame.port = header(frame).map_or(frame.port, |header| u32::from(header.source) + 1);
        frame.direction = Direction::In;
        node.run_until(frame.time, &mut sink);
        node.receive(&frame.frame(), &mut sink);
    }
    node.run_until(Frame::LATEST, &mut sink);
    frames.extend(outputs.into_iter().filter(|_| tap != Tap::Inputs));
    if tap != Tap::Ports {
        frames.iter_mut().for_each(|it| (it.port, it.direction) = (0, Direction::Unknown));
    }
    numbered(frames)
}

pub fn numbered(mut frames: Vec<FrameBuf>) -> Vec<FrameBuf> {
    frames.sort_by_key(|frame| frame.time);
    frames.iter_mut().zip(1..).for_each(|(frame, number)| frame.origin.number = number);
    frames
}

/// The inputs without the packets that `is_lost` picks.
pub fn without(scenario: &str, is_lost: impl Fn(&Header) -> bool) -> Vec<FrameBuf> {
    generate(scenario)
        .into_iter()
        .filter(|frame| !header(frame).is_some_and(|it| is_lost(&it)))
        .collect()
}

pub fn monitor(setup: &Setup) -> Monitor {
    let mut config = Config::default();
    config.events = true;
    Monitor::new(&Profile::default(), setup, config)
}

pub fn feed(monitor: &mut Monitor, frames: &[FrameBuf]) {
    frames.iter().for_each(|frame| monitor.frame(&frame.frame()));
}

/// Of a whole run.
pub fn finished(mut monitor: Monitor, frames: &[FrameBuf]) -> (Snapshot, Vec<Event>) {
    feed(&mut monitor, frames);
    monitor.mark_complete();
    monitor.finish();
    (monitor.snapshot(), monitor.events())
}

pub fn watch(frames: &[FrameBuf]) -> Snapshot {
    finished(monitor(&Setup::default()), frames).0
}

pub fn simulate(scenario: &str) -> Recording {
    sinckit_sim::record(scenario, &Profile::default(), &Options::default()).unwrap()
}

pub fn watch_fabric(recording: &Recording, setup: &Setup) -> (Snapshot, Vec<Event>) {
    let mut monitor = monitor(setup);
    recording.interfaces.iter().zip(0..).for_each(|(name, port)| monitor.describe(port, name));
    finished(monitor, &recording.frames)
}

pub fn group(snapshot: &Snapshot, id: u32) -> &GroupRow {
    snapshot.groups.rows.iter().find(|row| row.group == id).expect("the group has a row")
}

pub fn selected<'f>(selector: &Selector, frames: &'f [FrameBuf]) -> Vec<&'f FrameBuf> {
    let mut sieve = Sieve::new(selector, &Profile::default());
    frames.iter().filter(|frame| sieve.matches(&frame.frame())).collect()
}

/// Each of the snapshot's filters parses, and picks some of the frames.
pub fn assert_selectors_select(snapshot: &Snapshot, frames: &[FrameBuf]) {
    let Snapshot { groups, stalls, congestion, fabric, .. } = snapshot;
    macro_rules! selectors {
        ($($table:expr),*) => { [].into_iter()$(.chain($table.rows.iter().take(4).map(|row| &row.selector)))* };
    }
    let all = selectors!(
        groups,
        stalls,
        congestion.flows,
        congestion.notifications,
        congestion.signals,
        congestion.hot_spots,
        fabric.nodes,
        fabric.links,
        fabric.paths,
        fabric.ports,
        fabric.costs
    );
    let inner = groups.rows.iter().flat_map(|it| selectors!(it.sources, it.locks, it.sequencers));
    for selector in all.chain(inner) {
        let mut sieve = Sieve::new(selector, &Profile::default());
        assert!(frames.iter().any(|frame| sieve.matches(&frame.frame())), "{}", selector.filter());
    }
}
