//! Tells requests from everything else.

use super::Reason;
use crate::design::{Design, remit};
use foldhash::quality::FixedState;
use sinckit_ops::erasure::{PARAMETERS_LEN, Parameters};
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Frame, Packet, Remit};
use std::hash::BuildHasher;

/// A SINC packet of which nothing is decided yet.
pub(crate) struct Arrival<'a> {
    pub frame: &'a Frame<'a>,
    pub packet: &'a Packet,
    pub operation: Option<Operation>,
    pub remit: Remit<'a>,
}

impl Arrival<'_> {
    pub fn has_mode(&self, mode: Mode) -> bool {
        self.operation.is_some_and(|operation| operation.operator().mode() == mode)
    }
}

/// What the parser hands to the rest of the node.
pub(crate) struct Reading {
    /// In a tunnel, the copy.
    pub header: Header,
    pub damaged: bool,
    pub in_setup: bool,
    pub supported: bool,
}

impl Reading {
    /// `None` unless the frame is SINC.
    #[inline]
    pub fn of(frame: &Frame<'_>, packet: &Packet, design: &mut Design) -> Option<Self> {
        let header = packet.leading_header(frame.bytes)?;
        let operation = design.profile.sinc.operations.get(header.op);
        let remit = remit(&design.setup, design.tree_node.as_deref(), header.group, operation);
        let mut reading = Self {
            header,
            damaged: packet.is_damaged(frame.bytes),
            in_setup: design.setup.admits_on(remit, header.group, header.source),
            supported: design.profile.limits.allows_placement(packet),
        };
        design.hooks.read(&Arrival { frame, packet, operation, remit }, &mut reading);
        Some(reading)
    }
}

/// A request that the switch can perform.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub frame: Frame<'a>,
    pub packet: &'a Packet,
    /// As the parser read it. An output takes its header from the frame.
    pub header: Header,
    pub operation: Operation,
    pub place: Place,
}

/// What the contributions of a batch share: operation code, source count, L and data length.
pub(crate) type Shape = (u16, u16, bool, usize);

/// Offsets in a frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// The message's own, also in a tunnel.
    pub header: usize,
    pub data: usize,
    pub end: usize,
}

impl<'a> Request<'a> {
    /// The error says what the frame is instead.
    #[inline]
    pub fn screen(
        frame: &'a Frame<'a>,
        packet: &'a Packet,
        design: &mut Design,
    ) -> Result<Self, Reason> {
        let (layer, message) =
            packet.sinc().zip(packet.message(frame.bytes)).ok_or(Reason::Transit)?;
        let reading = Reading::of(frame, packet, design).ok_or(Reason::Transit)?;
        let (header, profile) = (reading.header, &design.profile);
        if header.done {
            return Err(Reason::Done);
        }
        if reading.damaged {
            return Err(Reason::Damaged);
        }
        if is_cut(frame, packet) {
            return Err(Reason::Cut);
        }
        let layout = message.layout(&header, &profile.sinc).map_err(|_| Reason::Malformed)?;
        let operation = layout.operation.ok_or(Reason::Unknown)?;
        let start = layer.start();
        let place = Place { header: start, data: start + layout.data_start, end: layer.end() };
        let request = Self { frame: *frame, packet, header, operation, place };
        if operation.operator().is_erasure_code() && request.parameters().is_none() {
            return Err(Reason::Malformed);
        }
        let elements = request.values().len() / operation.element_size();
        let within_limits = operation.operator().mode() == Mode::Individual
            || profile.limits.allows_batch(header.sources.into(), elements);
        if !(within_limits && reading.supported && reading.in_setup) {
            return Err(Reason::Declined);
        }
        Ok(request)
    }

    #[inline]
    pub fn data(&self) -> &'a [u8] {
        &self.frame.bytes[self.place.data..self.place.end]
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        (self.header.op, self.header.sources, self.header.loopback, self.data().len())
    }

    /// The data without the parameters of an erasure code.
    #[inline]
    pub fn values(&self) -> &'a [u8] {
        let skipped = if self.operation.operator().is_erasure_code() { PARAMETERS_LEN } else { 0 };
        self.data().get(skipped..).unwrap_or_default()
    }

    /// Those of an erasure code, if they are in range.
    pub fn parameters(&self) -> Option<Parameters> {
        Parameters::of_request(self.operation.operator(), self.header.sources, self.data()).ok()?
    }

    /// Stands for the header, gap and data, so that a second of traffic need not be kept whole.
    #[inline]
    pub fn digest(&self) -> u64 {
        let body = &self.frame.bytes[self.place.header + HEADER_LEN..self.place.end];
        FixedState::default().hash_one((self.header, body))
    }
}

/// Whether the capture lacks a part of the message, or of what a checksum around it covers.
#[inline]
pub(crate) fn is_cut(frame: &Frame<'_>, packet: &Packet) -> bool {
    let outermost = if packet.is_plain_udp() { None } else { packet.ip() };
    outermost.or(packet.sinc()).is_some_and(|layer| layer.end() > frame.bytes.len())
}
