//! Sends frames at a steady rate on a thread of their own, and records what comes back.

use super::Live;
use super::play::{MOST_BYTES, SPIN};
use crate::{Error, Exchange, Trial};
use sinckit_replay::{Interrupt, Sender, now};
use sinckit_wire::units::{MILLISECOND, SECOND};
use sinckit_wire::{Frame, FrameBuf, Nanos, Packet, text};
use std::thread;
use std::time::Duration;

/// Frames that leave in one call share one time, which adds to their latency.
const BURST: usize = 16;
/// A longer stall is not made up for, since the device would see a higher rate.
const CATCH_UP: Nanos = MILLISECOND;

pub(crate) struct Stream {
    pub exchange: Exchange,
    /// In frames a second.
    pub reached: f64,
    /// The most by which a frame may have reached the kernel after its time.
    pub stall: Nanos,
}

impl Live {
    /// `rate` is in frames a second, and may be infinite.
    pub(crate) fn stream(&mut self, trial: &Trial<'_>, rate: f64) -> Result<Stream, Error> {
        let Self { tester, past, options, .. } = self;
        tester.hear_itself(false)?;
        let clearing = past.clear(tester, trial)?;
        let senders = tester.interfaces.iter().map(Sender::open);
        let mut senders = senders.collect::<Result<Vec<_>, _>>()?;
        let (drops, mut outputs, mut bytes) = (tester.drops(), Vec::new(), 0);
        let mut record = |frame: &Frame<'_>| {
            bytes += frame.bytes.len() + size_of::<FrameBuf>();
            if bytes <= MOST_BYTES {
                outputs.push(FrameBuf::from(frame));
            }
        };
        let interrupt = &options.interrupt;
        let (times, stall, unsent) = thread::scope(|scope| {
            let sending = scope.spawn(|| -> Result<_, Error> {
                let (times, stall) = send(&mut senders, trial.frames, rate, interrupt)?;
                Ok((times, stall, senders.iter_mut().map(Sender::lost).sum::<Result<u64, _>>()?))
            });
            while !sending.is_finished() {
                // Napping lets frames gather, and spares the sender a wake-up for each.
                thread::sleep(Duration::from_micros(200));
                while tester.hear(0, &mut record)? && !sending.is_finished() {}
            }
            sending.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        tester.drain(trial, |frame| {
            record(frame);
            Packet::walk_served(frame, trial.profile).sinc().is_some()
        })?;
        clearing.sift(&mut outputs, trial);
        past.note_use(&Trial { frames: &trial.frames[..1], ..*trial });
        let spoilt = match tester.drops() - drops {
            _ if bytes > MOST_BYTES => Some("more came back than the tester can hold".into()),
            0 if unsent > 0 => {
                Some(format!("the tester's own queue dropped {}", text::count(unsent, "frame")))
            }
            0 => None,
            drops => {
                Some(format!("the tester's own capture dropped {}", text::count(drops, "frame")))
            }
        };
        let span = times.last().zip(times.first()).map_or(0, |(last, first)| last - first);
        let timed = trial
            .frames
            .iter()
            .zip(&times)
            .map(|(frame, &time)| FrameBuf { time, ..frame.clone() });
        let exchange = Exchange {
            inputs: Some(timed.collect()),
            outputs,
            ports: tester.wiring.names.clone(),
            used_registers: clearing.used_registers,
            spoilt,
            surrender: None,
        };
        Ok(Stream {
            exchange,
            reached: (times.len().max(2) - 1) as f64 * SECOND as f64 / span.max(1) as f64,
            stall,
        })
    }
}

/// Gives the time at which each frame was handed to the kernel, and the longest that this took.
fn send(
    senders: &mut [Sender],
    frames: &[FrameBuf],
    rate: f64,
    interrupt: &Interrupt,
) -> Result<(Vec<Nanos>, Nanos), Error> {
    let (mut start, mut times) = (now(), Vec::with_capacity(frames.len()));
    let offset = |index: usize| (index as f64 * SECOND as f64 / rate) as Nanos;
    let (mut burst, mut stall) = (Vec::with_capacity(BURST), 0);
    while let Some(first) = frames.get(times.len()) {
        let (next, time) = (times.len(), now());
        start = start.max(time - CATCH_UP - offset(next));
        match start + offset(next) - time {
            _ if interrupt.is_raised() => return Err(Error::Interrupted),
            wait if wait > SPIN => {
                thread::sleep(Duration::from_nanos((wait - SPIN).min(100 * MILLISECOND) as u64))
            }
            1.. => std::hint::spin_loop(),
            _ => {
                let due = frames[next..].iter().zip(next..).take(BURST);
                let due = due.take_while(|(frame, index)| {
                    frame.port == first.port && start + offset(*index) <= time
                });
                burst.clear();
                burst.extend(due.map(|(frame, _)| &frame.bytes[..]));
                senders[first.port as usize].send_all(&burst)?;
                times.resize(next + burst.len(), time);
                stall = stall.max(now() - time);
            }
        }
    }
    Ok((times, stall))
}
