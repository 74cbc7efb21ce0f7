//! Writes what a [`Listener`] hears into a capture, with what it missed.

use crate::play::rounded;
use crate::{Error, Gauge, Interface, Interrupt, Listener, Listening, Marks, Writer, now};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Direction, Frame, Nanos, Port, text};
use std::path::Path;
use std::time::Instant;

/// How often drops are noted, and the reader of a pipe gets what has gathered.
const TICK: Nanos = 50 * MILLISECOND;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recording {
    pub listening: Listening,
    /// Of frames.
    pub limit: Option<u64>,
    pub duration: Option<Nanos>,
    /// This machine is cabled to a switch, so what it sends is written as going in.
    pub switch_directions: bool,
}

pub struct Recorder {
    recording: Recording,
    listener: Listener,
    writer: Writer,
    ports: Vec<Count>,
    start: Instant,
    elapsed: Nanos,
}

struct Count {
    name: String,
    frames: u64,
    drops: u64,
}

impl Recorder {
    /// Nothing is missed from here on, while the kernel's queue has room.
    pub fn open(
        interfaces: &[Interface],
        recording: &Recording,
        path: &Path,
    ) -> Result<Self, Error> {
        let listener = Listener::open(interfaces, &recording.listening)?;
        let (start, mut writer) = (Instant::now(), Writer::create(path)?);
        writer.is_recording = true;
        writer.name_ports(&interfaces.iter().map(|one| one.name.as_str()).collect::<Vec<_>>());
        let count = |one: &Interface| Count { name: one.name.clone(), frames: 0, drops: 0 };
        let (recording, ports) = (recording.clone(), interfaces.iter().map(count).collect());
        Ok(Self { recording, listener, writer, ports, start, elapsed: 0 })
    }

    pub fn gauge(&self) -> Gauge {
        self.writer.gauge()
    }

    /// Whether the file keeps ports, directions and drops.
    pub fn keeps_ports(&self) -> bool {
        self.writer.keeps_ports()
    }

    /// Records until a limit is reached or `stop` is raised, with all that was queued by then.
    /// The inner error is an interface's, after which the file can still be finished.
    pub fn run(&mut self, stop: &Interrupt) -> Result<Result<(), Error>, Error> {
        let mut left = self.recording.limit.unwrap_or(u64::MAX);
        // On the clock of the frames, once it is known.
        let mut end = None;
        let (mut next_tick, mut outcome) = (0, Ok(()));
        while left > 0 {
            let (time, remaining) = (now(), self.remaining());
            if stop.is_raised() || remaining <= 0 {
                end.get_or_insert(time + remaining.min(0));
            }
            if !(next_tick - TICK..next_tick).contains(&time) {
                self.note_drops(false);
                self.writer.flush()?;
                next_tick = time + TICK;
            }
            let until =
                if end.is_some() { 0 } else { next_tick.min(time.saturating_add(remaining)) };
            match self.listener.next(until) {
                Ok(Some(frame)) if end.is_none_or(|end| frame.time <= end) => {
                    let direction = match frame.direction {
                        Direction::In if self.recording.switch_directions => Direction::Out,
                        Direction::Out if self.recording.switch_directions => Direction::In,
                        direction => direction,
                    };
                    self.writer.write(&Frame { direction, ..frame })?;
                    self.ports[frame.port as usize].frames += 1;
                    left -= 1;
                }
                Ok(_) if end.is_some() => break,
                Ok(_) => {}
                Err(error) => (outcome, left) = (Err(error), 0),
            }
        }
        self.elapsed = self.start.elapsed().as_nanos() as Nanos;
        self.note_drops(true);
        Ok(outcome)
    }

    fn remaining(&self) -> Nanos {
        let left = |duration| duration - self.start.elapsed().as_nanos() as Nanos;
        self.recording.duration.map_or(Nanos::MAX, left)
    }

    /// At the end even "none" is worth saying.
    fn note_drops(&mut self, is_end: bool) {
        for (count, port) in self.ports.iter_mut().zip(0 as Port..) {
            let total = self.listener.drops(port);
            if total > count.drops || is_end {
                self.writer.drops(port, total - count.drops);
                count.drops = total;
            }
        }
    }

    pub fn drops(&self) -> u64 {
        self.ports.iter().map(|count| count.drops).sum()
    }

    /// Like "3 frames (eth1 2, eth2 1) in 1.5s; 0 dropped".
    pub fn summary(&self) -> String {
        let frames = text::count(self.ports.iter().map(|count| count.frames).sum(), "frame");
        let shares = |part: fn(&Count) -> u64| {
            let each = self.ports.iter().map(|count| format!("{} {}", count.name, part(count)));
            match self.ports.len() > 1 && self.ports.iter().any(|count| part(count) > 0) {
                true => format!(" ({})", each.collect::<Vec<_>>().join(", ")),
                false => String::new(),
            }
        };
        let (kept, lost) = (shares(|count| count.frames), shares(|count| count.drops));
        format!("{frames}{kept} in {}; {} dropped{lost}", rounded(self.elapsed), self.drops())
    }

    /// `is_complete` vouches that it holds a whole run on a switch that may have been used before.
    pub fn finish(mut self, is_complete: bool) -> Result<(), Error> {
        if is_complete {
            self.writer.mark_used_registers();
        }
        let switch_directions = self.recording.switch_directions;
        self.writer.finish(Marks { complete: is_complete, switch_directions, ..Marks::default() })
    }
}
