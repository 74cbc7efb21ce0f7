//! Tells requests from everything else.

use super::Role;
use crate::design::Design;
use foldhash::quality::FixedState;
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Carrier, Frame, Packet};
use std::hash::BuildHasher;

/// A SINC packet of which nothing is decided yet.
pub(crate) struct Arrival<'a> {
    pub frame: &'a Frame<'a>,
    pub packet: &'a Packet,
    pub operation: Option<Operation>,
}

impl Arrival<'_> {
    pub fn has_mode(&self, mode: Mode) -> bool {
        self.operation.is_some_and(|operation| operation.operator().mode() == mode)
    }
}

/// What the parser hands to the rest of the switch.
pub(crate) struct Reading {
    pub header: Header,
    pub damaged: bool,
    pub in_setup: bool,
    pub supported: bool,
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

/// Offsets in a frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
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
    ) -> Result<Self, Role> {
        let Design { profile, setup, hooks, .. } = design;
        let (layer, message) =
            packet.sinc().zip(packet.message(frame.bytes)).ok_or(Role::Transit)?;
        let header = message.header();
        let mut reading = Reading {
            header,
            damaged: packet.integrity(frame.bytes).is_damaged(),
            in_setup: setup.admits(header.group, header.source),
            supported: profile.limits.allows_carrier(Carrier::Udp),
        };
        let operation = profile.sinc.operations.get(header.op);
        hooks.read(&Arrival { frame, packet, operation }, &mut reading);

        let header = reading.header;
        if header.done {
            return Err(Role::Done);
        }
        if reading.damaged {
            return Err(Role::Damaged);
        }
        if message.is_cut() {
            return Err(Role::Cut);
        }
        let layout = message.layout(&header, &profile.sinc).map_err(|_| Role::Malformed)?;
        let operation = layout.operation.ok_or(Role::Unknown)?;
        let elements = (message.wire_len - layout.data_start) / operation.element_size();
        let within_limits = operation.operator().mode() == Mode::Individual
            || profile.limits.allows_batch(header.sources.into(), elements);
        let supported = reading.supported && operation.operator().is_implemented();
        if !(within_limits && supported && reading.in_setup) {
            return Err(Role::Declined);
        }
        let start = layer.start();
        let place = Place { header: start, data: start + layout.data_start, end: layer.end() };
        Ok(Self { frame: *frame, packet, header, operation, place })
    }

    #[inline]
    pub fn data(&self) -> &'a [u8] {
        &self.frame.bytes[self.place.data..self.place.end]
    }

    /// Stands for the header, gap and data, so that a second of traffic need not be kept whole.
    #[inline]
    pub fn digest(&self) -> u64 {
        let body = &self.frame.bytes[self.place.header + HEADER_LEN..self.place.end];
        FixedState::default().hash_one((self.header, body))
    }
}
