//! Builds results, and sends every frame out at its time.

use super::Request;
use super::batching::overwrite;
use crate::design::Design;
use crate::{DESTINATION_PORT, Sink};
use sinckit_wire::sinc::{self, Header};
use sinckit_wire::{Direction, Frame, FrameBuf, Layer, Nanos, Packet, Port};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Why a frame has reached the egress.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// Not SINC, or a fragment.
    Transit,
    /// It came with D=1.
    Done,
    Damaged,
    /// The capture lacks a part of it.
    Cut,
    Malformed,
    /// The profile lacks its operation code.
    Unknown,
    Declined,
    /// From a source that its batch has already.
    Duplicate,
    TimedOut,
    /// It was held when its group ended.
    Released,
    Result,
    /// A saved result, for a repeat.
    Recalled,
    /// What a node below the root of a tree sends up, fresh or saved.
    Partial,
    /// A proxy put it into a tunnel.
    Wrapped,
    /// A proxy took it out of one.
    Unwrapped,
}

impl Reason {
    #[inline]
    fn is_dropped(self) -> bool {
        matches!(self, Self::Damaged | Self::Duplicate)
    }
}

/// A frame that is about to leave.
pub(crate) struct Output<'a> {
    /// Its time may be put off, but not brought forward.
    pub frame: &'a mut FrameBuf,
    pub packet: Packet,
    pub reason: Reason,
    /// The frame that it was made from.
    pub cause: &'a Frame<'a>,
    /// A copy leaves on each. Without any, the frame is dropped.
    pub ports: &'a mut Vec<Port>,
    /// Other frames to send, none earlier than this one's time.
    pub extras: &'a mut Vec<FrameBuf>,
}

impl Output<'_> {
    pub fn is_result(&self) -> bool {
        matches!(self.reason, Reason::Result | Reason::Recalled)
    }

    /// In a tunnel, the copy.
    pub fn header(&self) -> Header {
        self.packet.leading_header(&self.frame.bytes).unwrap_or_default()
    }

    /// Changes that header. The checksums follow.
    pub fn edit_header(&mut self, edit: impl FnOnce(&mut [u8])) {
        if let Some(layer) = self.packet.sinc_copy().or(self.packet.sinc())
            && layer.header(&self.frame.bytes).len() == sinc::HEADER_LEN
        {
            let place = layer.start()..layer.payload();
            self.packet.edit(&mut self.frame.bytes, |bytes| edit(&mut bytes[place]));
        }
    }

    pub fn mend_checksums(&mut self) {
        self.packet.mend_checksums(&mut self.frame.bytes);
    }

    pub fn discard(&mut self) {
        self.ports.clear();
    }

    /// Sends on a frame that was to be dropped.
    pub fn keep(&mut self) {
        if self.ports.is_empty() {
            self.ports.push(DESTINATION_PORT);
        }
    }

    pub fn delay(&mut self, span: Nanos) {
        self.frame.time = self.frame.time.saturating_add(span);
    }
}

#[derive(Default)]
pub(crate) struct Egress {
    /// The frame being built.
    frame: FrameBuf,
    ports: Vec<Port>,
    extras: Vec<FrameBuf>,
    waiting: Waiting,
}

impl Egress {
    #[inline]
    pub fn pass(
        &mut self,
        design: &mut Design,
        now: Nanos,
        frame: &Frame<'_>,
        packet: &Packet,
        reason: Reason,
        sink: &mut Sink<'_>,
    ) {
        self.replace(design, frame, &Frame { time: now, ..*frame }, packet, reason, sink);
    }

    /// Sends another frame in place of `cause`, at that frame's time.
    #[inline]
    pub fn replace(
        &mut self,
        design: &mut Design,
        cause: &Frame<'_>,
        frame: &Frame<'_>,
        packet: &Packet,
        reason: Reason,
        sink: &mut Sink<'_>,
    ) {
        if design.hooks.watch_outputs() {
            self.frame.set(&leaving(frame, frame.time));
            self.send(design, frame.time, cause, packet, reason, sink);
        } else if !reason.is_dropped() {
            sink(&leaving(frame, frame.time));
        }
    }

    /// Forwards a contribution when its batch would have timed out.
    pub fn pass_later(
        &mut self,
        design: &mut Design,
        now: Nanos,
        due: Nanos,
        held: &Request<'_>,
        sink: &mut Sink<'_>,
    ) {
        self.frame.set(&leaving(&held.frame, due.max(now)));
        self.send(design, now, &held.frame, held.packet, Reason::TimedOut, sink);
    }

    #[inline]
    pub fn answer(
        &mut self,
        design: &mut Design,
        now: Nanos,
        request: &Request<'_>,
        reason: Reason,
        fill: impl FnOnce(&mut [u8]),
        sink: &mut Sink<'_>,
    ) {
        let Request { frame, packet, place, .. } = request;
        self.frame.set(&leaving(frame, now));
        let bytes = &mut self.frame.bytes;
        let header = &mut bytes[packet.sinc_copy().map_or(place.header, Layer::start)..];
        sinc::DONE.set(header, 1);
        sinc::RESERVED.set(header, 0);
        fill(&mut bytes[place.data..place.end]);
        if request.header.loopback {
            packet.send_back(bytes, &design.setup.way_back);
            self.frame.port = frame.port;
        }
        match packet.is_plain_udp() {
            // The IPv4 checksum was right, and swapping the addresses keeps it so.
            true => packet.mend_udp_checksum(bytes),
            false => packet.mend_checksums(bytes),
        }
        match design.hooks.watch_outputs() {
            true => self.send(design, now, frame, packet, reason, sink),
            false => sink(&self.frame.frame()),
        }
    }

    /// Sends a partial on, built from one of its contributions.
    pub fn send_up(
        &mut self,
        design: &mut Design,
        now: Nanos,
        request: &Request<'_>,
        (id, total): (u16, &[u8]),
        sink: &mut Sink<'_>,
    ) {
        let Request { frame, packet, place, .. } = request;
        self.frame.set(&leaving(frame, now));
        let bytes = &mut self.frame.bytes;
        let header = &mut bytes[packet.sinc_copy().map_or(place.header, Layer::start)..];
        sinc::SOURCE.set(header, id.into());
        sinc::RESERVED.set(header, 0);
        overwrite(&mut bytes[place.data..place.end], total);
        packet.mend_checksums(bytes);
        self.send(design, now, frame, packet, Reason::Partial, sink);
    }

    #[inline]
    pub fn deadline(&self) -> Option<Nanos> {
        self.waiting.queue.peek().map(|&Reverse((due, ..))| due)
    }

    pub fn send_due(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        while self.deadline().is_some_and(|due| due <= now)
            && let Some(Reverse((.., slot))) = self.waiting.queue.pop()
        {
            sink(&Frame { time: now, ..self.waiting.slots[slot].frame() });
            self.waiting.free.push(slot);
        }
    }

    /// Takes the frame being built past the hooks.
    fn send(
        &mut self,
        design: &mut Design,
        now: Nanos,
        cause: &Frame<'_>,
        packet: &Packet,
        reason: Reason,
        sink: &mut Sink<'_>,
    ) {
        let Self { frame, ports, extras, waiting } = self;
        ports.extend((!reason.is_dropped()).then_some(frame.port));
        let packet = packet.clone();
        design.hooks.output(&mut Output { frame, packet, reason, cause, ports, extras });
        let copies = ports.drain(..).map(|port| Frame { port, ..frame.frame() });
        for frame in copies.chain(extras.iter().map(FrameBuf::frame)) {
            if frame.time > now { waiting.add(&frame) } else { sink(&frame) }
        }
        extras.clear();
    }
}

#[inline]
fn leaving<'a>(frame: &Frame<'a>, time: Nanos) -> Frame<'a> {
    Frame { time, port: DESTINATION_PORT, direction: Direction::Out, ..*frame }
}

/// Frames whose time has not come.
#[derive(Default)]
struct Waiting {
    /// Time, serial and slot.
    queue: BinaryHeap<Reverse<(Nanos, u64, usize)>>,
    slots: Vec<FrameBuf>,
    free: Vec<usize>,
    added: u64,
}

impl Waiting {
    fn add(&mut self, frame: &Frame<'_>) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(FrameBuf::default());
            self.slots.len() - 1
        });
        self.slots[slot].set(frame);
        self.added += 1;
        self.queue.push(Reverse((frame.time, self.added, slot)));
    }
}
