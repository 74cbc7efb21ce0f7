//! Lets the hosts of a case run in real time, and records both directions.

use super::lateness::Departure;
use super::probe;
use super::tester::Tester;
use crate::hosts::Hosts;
use crate::{Error, Trial};
use sinckit_replay::now;
use sinckit_wire::units::{MICROSECOND, Rate, SECOND};
use sinckit_wire::{Direction, Frame, FrameBuf, Nanos};
use std::collections::VecDeque;

/// A sleep may overrun by this much, so the rest of a wait is spent awake.
pub(super) const SPIN: Nanos = 300 * MICROSECOND;
/// Frames that are due within it leave together.
const GRAIN: Nanos = 50 * MICROSECOND;
/// An answer may cancel a retransmission, so what has arrived goes first, but only for this long.
const HEARING: Nanos = 250 * MICROSECOND;
const BURST_BYTES: usize = 32 << 10;
/// Preamble, FCS and inter-frame gap.
const FRAME_OVERHEAD: usize = 24;
/// Of what is heard in one case, which a storm would exceed.
pub(super) const MOST_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Recording {
    /// As the kernel saw them leave.
    pub inputs: Vec<FrameBuf>,
    pub outputs: Vec<FrameBuf>,
    pub departures: Vec<Departure>,
    /// Sent, but not yet seen to leave: the index of the departure, and the frame.
    unseen: VecDeque<(usize, FrameBuf)>,
    bytes: usize,
}

impl Recording {
    pub fn unseen(&self) -> usize {
        self.unseen.len()
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    fn add(&mut self, frame: &Frame<'_>) {
        if self.is_full() || probe::serials(frame.bytes).next().is_some() {
            return;
        }
        self.bytes += frame.bytes.len() + size_of::<FrameBuf>();
        if frame.direction == Direction::In {
            return self.outputs.push((&Frame { direction: Direction::Out, ..*frame }).into());
        }
        let is_it =
            |(_, sent): &(_, FrameBuf)| sent.port == frame.port && sent.bytes == frame.bytes;
        if let Some((index, _)) =
            self.unseen.iter().position(is_it).and_then(|at| self.unseen.remove(at))
        {
            self.departures[index].actual = frame.time;
        }
        self.inputs.push((&Frame { direction: Direction::In, ..*frame }).into());
    }
}

/// In nanoseconds.
pub(crate) fn wire_time(rate: Rate, len: usize) -> f64 {
    match rate {
        Rate::PacketsPerSecond(packets) => SECOND as f64 / packets,
        Rate::BitsPerSecond(bits) => (8 * (len + FRAME_OVERHEAD)) as f64 * SECOND as f64 / bits,
    }
}

impl Tester {
    /// The hosts' clock stands still while the tester is late, so no pause of a case shrinks.
    pub fn play(
        &mut self,
        hosts: &mut dyn Hosts,
        trial: &Trial<'_>,
        rate: Rate,
    ) -> Result<Recording, Error> {
        let profile = trial.profile;
        let mut recording = Recording::default();
        let mut offset = now() - hosts.deadline().unwrap_or(0);
        let (mut ready, mut link_free) = (VecDeque::<FrameBuf>::new(), 0);
        let (mut held, mut hear_until) = (0, None);
        while let Some(due) = ready.front().map(|frame| frame.time).or(hosts.deadline()) {
            let moment = (due + offset).max(link_free);
            let has_heard = self.hear(moment - SPIN, |frame| {
                recording.add(frame);
                if frame.direction == Direction::In {
                    hosts.receive(&Frame { time: frame.time - offset, ..*frame }, &mut |_| ());
                }
            })?;
            if recording.is_full() {
                break;
            }
            if now() < moment {
                hear_until = None;
                continue;
            }
            if has_heard && now() < *hear_until.get_or_insert(now() + HEARING) {
                continue;
            }
            hear_until = None;
            if ready.is_empty() {
                offset = offset.max(now() - due - GRAIN);
                hosts.expire((now() - offset).max(due), &mut |frame| ready.push_back(frame.into()));
            }
            let burst = take_burst(&mut ready, rate);
            let Some(first) = burst.first() else { continue };
            let start = now();
            self.send(first.port, &burst.iter().map(|frame| &frame.bytes[..]).collect::<Vec<_>>())?;
            let span: f64 = burst.iter().map(|frame| wire_time(rate, frame.bytes.len())).sum();
            for frame in burst {
                recording.departures.push(Departure::new(
                    &frame,
                    std::mem::take(&mut held),
                    profile,
                ));
                recording.unseen.push_back((recording.departures.len() - 1, frame));
            }
            held = (span as Nanos).min(3600 * SECOND);
            link_free = start + held;
        }
        self.drain(trial, |frame| {
            recording.add(frame);
            trial.is_placed()
        })?;
        Ok(recording)
    }
}

/// The frames at the front that leave one port back to back.
fn take_burst(ready: &mut VecDeque<FrameBuf>, rate: Rate) -> Vec<FrameBuf> {
    let (port, mut bytes, mut span) = (ready.front().map(|frame| frame.port), 0, 0.0);
    let count = ready.iter().take_while(|frame| {
        let has_room = bytes < BURST_BYTES && span < GRAIN as f64;
        bytes += frame.bytes.len();
        span += wire_time(rate, frame.bytes.len());
        has_room && Some(frame.port) == port
    });
    let count = count.count();
    ready.drain(..count).collect()
}
