//! An entry's frames, sorted into what one flow can send: one size, one pace, one stack of headers.

use super::Inexpressible;
use crate::entry::Entry;
use crate::{Frames, Scenario};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, LayerKind, Nanos, Packet, Profile, Source};
use std::collections::BTreeMap;

/// Of frames, in one export.
pub(super) const MOST_BYTES: usize = 256_000_000;
/// Ethernet's, without the FCS.
pub(super) const SHORTEST_FRAME: usize = 60;
/// The largest MTU that OTG's model lets a port have, and an Ethernet header.
const LONGEST_FRAME: usize = 14_000 + 14;
/// How many interleaved runs are looked for in a stream, as a `window` makes them.
const MOST_PHASES: usize = 64;
const SOURCE_MAC: std::ops::Range<usize> = 6..12;

/// One source's frames of one length and one stack of headers, padded as on the wire.
pub(super) struct Stream {
    /// The walk of each of them.
    pub packet: Packet,
    pub is_padded: bool,
    pub len: usize,
    bytes: Vec<u8>,
    times: Vec<Nanos>,
}

/// Frames of a stream that are evenly spaced in time.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub stream: &'a Stream,
    first: usize,
    stride: usize,
    pub count: usize,
}

pub(super) fn first_time(scenario: &Scenario, seed: u64) -> Option<Nanos> {
    let mut frames = scenario.frames(Some(seed));
    (frames.advance() == Ok(true)).then(|| frames.frame().time)
}

/// `room` is the bytes that may still be taken.
pub(super) fn gather(
    entry: &Entry,
    seed: u64,
    profile: &Profile,
    room: &mut usize,
) -> Result<Vec<Stream>, Inexpressible> {
    let mut frames = Frames::new(std::slice::from_ref(entry), seed);
    let (mut streams, mut indices) = (Vec::new(), BTreeMap::new());
    let mut padded = Vec::new();
    while frames.advance() == Ok(true) {
        let Frame { bytes, time, .. } = frames.frame();
        let len = bytes.len().max(SHORTEST_FRAME);
        take_room(entry, len, room)?;
        padded.clear();
        padded.extend_from_slice(bytes);
        padded.resize(len, 0);
        let packet = Packet::walk(&Frame::ethernet(time, &padded), profile);
        let source = (entry.senders.len() > 1).then(|| padded[SOURCE_MAC].to_vec());
        let index = *indices.entry((source, bytes.len(), shape(&packet))).or_insert(streams.len());
        if index == streams.len() {
            let is_padded = len > bytes.len();
            streams.push(Stream { packet, is_padded, len, bytes: Vec::new(), times: Vec::new() });
        }
        streams[index].bytes.extend_from_slice(&padded);
        streams[index].times.push(time);
    }
    Ok(streams)
}

fn take_room(entry: &Entry, len: usize, room: &mut usize) -> Result<(), Inexpressible> {
    if len > LONGEST_FRAME {
        let why = format!("a frame has {len} bytes, and an OTG port sends at most {LONGEST_FRAME}");
        return Err(Inexpressible::of(entry, why));
    }
    *room = room.checked_sub(len).ok_or_else(|| {
        let why = format!(
            "the scenario has over {} MB of frames, which is the most for an export; export fewer, \
             and raise `packets` and the counters' `count` in the result",
            MOST_BYTES / 1_000_000
        );
        Inexpressible::of(entry, why)
    })?;
    Ok(())
}

/// Where the headers lie that a tester may fill in.
fn shape(packet: &Packet) -> Vec<[usize; 4]> {
    (packet.layers().iter())
        .filter(|layer| layer.kind.is_ip() || layer.kind == LayerKind::Udp)
        .map(|layer| [layer.kind as usize, layer.start(), layer.payload(), layer.end()])
        .collect()
}

impl Stream {
    /// As few as a simple search finds.
    pub fn runs(&self) -> Vec<Run<'_>> {
        let total = self.times.len();
        let successive = self.successive_runs();
        let interleaved = (2..successive.len().min(MOST_PHASES + 1)).find_map(|phases| {
            let phase = |first| {
                let run = self.longest_run(first, phases);
                (first + run.count * phases >= total).then_some(run)
            };
            (0..phases).map(phase).collect()
        });
        interleaved.unwrap_or(successive)
    }

    fn successive_runs(&self) -> Vec<Run<'_>> {
        let (mut runs, mut first) = (Vec::new(), 0);
        while first < self.times.len() {
            let run = self.longest_run(first, 1);
            first += run.count;
            runs.push(run);
        }
        runs
    }

    fn longest_run(&self, first: usize, stride: usize) -> Run<'_> {
        let times = self.times[first..].iter().step_by(stride);
        let mut gaps = times.clone().zip(times.skip(1)).map(|(one, next)| next - one).peekable();
        // A flow sends at least one packet a second. Times are rounded, so gaps differ by 1 ns.
        let pace = gaps.peek().copied().filter(|gap| (1..=SECOND).contains(gap));
        let even = pace.map_or(0, |pace| gaps.take_while(|gap| gap.abs_diff(pace) <= 1).count());
        Run { stream: self, first, stride, count: even + 1 }
    }
}

impl<'a> Run<'a> {
    pub fn frame(&self, nth: usize) -> &'a [u8] {
        &self.stream.bytes[self.index(nth) * self.stream.len..][..self.stream.len]
    }

    pub fn frames(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.count).map(|nth| self.frame(nth))
    }

    pub fn time(&self, nth: usize) -> Nanos {
        self.stream.times[self.index(nth)]
    }

    /// A run for each of its frames.
    pub fn singly(&self) -> impl Iterator<Item = Run<'a>> {
        (0..self.count).map(|nth| Run { first: self.index(nth), count: 1, ..*self })
    }

    fn index(&self, nth: usize) -> usize {
        self.first + nth * self.stride
    }
}
