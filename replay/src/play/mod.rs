//! Sends frames on a schedule. The caller's thread reads ahead, other threads send, and one more
//! watches the links.

mod batch;
mod clock;
mod encore;
mod feeder;
mod lane;
mod options;
mod outcome;
mod pacer;
mod route;
mod sequence;
mod sieve;
#[cfg(test)]
mod tests;
mod watch;

pub use options::{Audience, Pace, Playing, Reel};
pub use outcome::Played;
pub(crate) use outcome::rounded;
pub use route::Selector;

use crate::link::{Losses, Needs, Outlet, open_outlets, take_share};
use crate::{Error, Gauge, Interface, Interrupt};
use clock::Stopwatch;
use feeder::Feeder;
use lane::Lane;
use outcome::Tally;
use sinckit_wire::{Origin, Profile};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{panic, thread};
use watch::Watch;

/// How many batches wait for a thread.
const READ_AHEAD: usize = 4;

/// What stays the same throughout a replay.
#[derive(Clone, Copy)]
struct Stage<'a> {
    reel: &'a dyn Reel,
    playing: &'a Playing,
    profile: &'a Profile,
    interfaces: &'a [Interface],
    audience: &'a dyn Audience,
    watch: &'a Watch,
}

pub struct Player {
    interfaces: Vec<Interface>,
    playing: Playing,
    /// By thread, and then by interface.
    outlets: Vec<Vec<Box<dyn Outlet>>>,
    paths: Vec<String>,
    gauge: Gauge,
    start: Option<Instant>,
}

impl Player {
    /// Sends nothing yet.
    pub fn open(interfaces: &[Interface], playing: &Playing) -> Result<Self, Error> {
        /// An interface that was just brought up needs a moment.
        const LINK_PATIENCE: Duration = Duration::from_secs(2);
        let is_listed = |place: usize| place < interfaces.len();
        if !(1..=u16::MAX.into()).contains(&playing.threads)
            || !is_listed(playing.spread.wrapping_sub(1))
            || !playing.routes.iter().all(|&(_, place)| is_listed(place))
        {
            return Err(Error::plain(
                "a replay needs a thread, and each interface that it names".into(),
            ));
        }
        let Playing { path, threads, .. } = *playing;
        let needs = Needs { path, threads, top_speed: playing.pace == Pace::TopSpeed };
        let (mut outlets, mut paths) = (Vec::new(), Vec::new());
        outlets.resize_with(threads, Vec::new);
        for interface in interfaces {
            let (opened, path) = open_outlets(interface, needs)?;
            interface.check_link(LINK_PATIENCE)?;
            outlets.iter_mut().zip(opened).for_each(|(own, outlet)| own.push(outlet));
            paths.push(path);
        }
        let (interfaces, playing) = (interfaces.to_vec(), playing.clone());
        Ok(Self { interfaces, playing, outlets, paths, gauge: Gauge::default(), start: None })
    }

    /// Has the first frame leave at this moment.
    pub fn starting_at(mut self, start: Option<Instant>) -> Self {
        self.start = start;
        self
    }

    /// In words, for each interface.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    pub fn play(
        self,
        reel: &dyn Reel,
        profile: &Profile,
        interrupt: &Interrupt,
        audience: &dyn Audience,
    ) -> Played {
        let Self { interfaces, playing, outlets, gauge, start, .. } = self;
        let (playing, interfaces) = (&playing, interfaces.as_slice());
        let (watch, clock) = (&Watch::new(interrupt, gauge), &Stopwatch::new(playing.pace, start));
        let stage = Stage { reel, playing, profile, interfaces, audience, watch };
        thread::scope(|scope| {
            let (watching, ended) = mpsc::channel();
            let watcher =
                scope.spawn(move || watch.run(interfaces, playing.report_every, audience, ended));
            let (mut belts, mut threads) = (Vec::new(), Vec::new());
            for (place, outlets) in outlets.into_iter().enumerate() {
                let ((fill, filled), (spend, spent)) =
                    (mpsc::sync_channel(READ_AHEAD), mpsc::channel());
                let lane = Lane::new(outlets, playing, watch);
                threads.push(scope.spawn(move || {
                    take_share(place, playing.threads);
                    lane.run(filled, spend, clock)
                }));
                belts.push((fill, spent));
            }
            let mut deliver = |thread: usize, batch| {
                let (fill, spent) = &belts[thread];
                fill.send(batch).ok().map(|()| spent.try_recv().unwrap_or_default())
            };
            let mut feeder = Feeder::new(stage, &mut deliver);
            let (read, unsendable) = (feeder.run(), feeder.unsendable);
            drop(belts);
            let lanes: Vec<_> = threads.into_iter().map(join).collect();
            drop(watching);
            let mut played = stage.conclude(lanes);
            played.unsendable = unsendable;
            played.error = join(watcher).err().or(played.error.take()).or(read.err());
            played
        })
    }
}

fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

impl Stage<'_> {
    fn name(&self, origin: Origin) -> String {
        format!("frame {} of {}", origin.number, self.reel.name(origin.file))
    }

    fn conclude(&self, lanes: Vec<Lane<'_>>) -> Played {
        let mut tally = Tally::new(self.interfaces.len());
        lanes.iter().for_each(|lane| tally.merge(&lane.tally));
        let interfaces = self.interfaces.iter().enumerate().map(|(place, interface)| {
            let losses: Vec<_> = lanes.iter().map(|lane| lane.outlets[place].losses()).collect();
            let given = tally.frames[place];
            (interface.name.clone(), given, Losses::total(&losses).min(given))
        });
        let error = lanes.iter().find_map(|lane| lane.failure.as_ref()).map(|failure| {
            let doing = match failure.frame {
                Some(origin) => format!("send {} on", self.name(origin)),
                None => "send the last frames on".into(),
            };
            self.interfaces[failure.outlet].error(&doing, &failure.cause)
        });
        Played::new(&tally, interfaces.collect(), error)
    }
}
