//! The part of RoCEv2's reliable connection that the hosts speak.

use crate::fabric::craft::{Datagram, ICRC_LEN};
use crate::fabric::headers::{FlowKey, array};

pub(super) const SEND_FIRST: u8 = 0x00;
pub(super) const SEND_MIDDLE: u8 = 0x01;
pub(super) const SEND_LAST: u8 = 0x02;
pub(super) const SEND_ONLY: u8 = 0x04;
pub(super) const READ_REQUEST: u8 = 0x0C;
pub(super) const RESPONSE_FIRST: u8 = 0x0D;
pub(super) const RESPONSE_MIDDLE: u8 = 0x0E;
pub(super) const RESPONSE_LAST: u8 = 0x0F;
pub(super) const RESPONSE_ONLY: u8 = 0x10;
pub(super) const ACKNOWLEDGE: u8 = 0x11;
pub(super) const CNP: u8 = 0x81;

/// The syndromes of an acknowledgement: with no credit count, and of a PSN out of sequence.
pub(super) const ACK: u8 = 0x1F;
pub(super) const NAK: u8 = 0x60;

const BTH_LEN: usize = 12;
pub(super) const NUMBERS: u32 = 1 << 24;

/// Whether the payload of a UDP packet to RoCEv2's port is of this protocol.
#[inline]
pub(in crate::fabric) fn is_own_roce(payload: &[u8]) -> bool {
    matches!(payload, [..=ACKNOWLEDGE | CNP, ..])
}

/// The base transport header.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bth {
    pub opcode: u8,
    pub pad: u8,
    pub queue_pair: u32,
    pub wants_ack: bool,
    pub psn: u32,
}

impl Bth {
    /// With what follows it, short of the pad bytes and the ICRC.
    #[inline]
    pub fn read(payload: &[u8]) -> Option<(Self, &[u8])> {
        let number = |at| array(payload, at).map(u32::from_be_bytes);
        let ([opcode, flags], queue_pair, psn) = (array(payload, 0)?, number(4)?, number(8)?);
        let (pad, wants_ack) = (flags >> 4 & 3, psn >> 31 != 0);
        let end = payload.len().checked_sub(ICRC_LEN + usize::from(pad))?;
        let (queue_pair, psn) = (queue_pair % NUMBERS, psn % NUMBERS);
        Some((Self { opcode, pad, queue_pair, wants_ack, psn }, payload.get(BTH_LEN..end)?))
    }

    #[inline]
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let backward_congestion = u32::from(self.opcode == CNP) << 30;
        bytes.extend([self.opcode, self.pad << 4, 0xFF, 0xFF]);
        bytes.extend((backward_congestion | self.queue_pair).to_be_bytes());
        bytes.extend((u32::from(self.wants_ack) << 31 | (self.psn % NUMBERS)).to_be_bytes());
    }

    /// A whole packet of the control class.
    pub fn write_answer(&self, bytes: &mut Vec<u8>, flow: &FlowKey, body: &[u8]) {
        let datagram = Datagram::control(bytes, flow);
        self.write(bytes);
        bytes.extend(body);
        datagram.finish(bytes);
    }
}

/// The packet nearest to `near` that has this PSN, unless that lies before the first.
#[inline]
pub(super) fn unwrap_psn(psn: u32, near: u64) -> Option<u64> {
    let distance = (psn.wrapping_sub(near as u32) << 8) as i32 >> 8;
    near.checked_add_signed(distance.into())
}

/// An answer keeps the UDP ports.
pub(super) fn way_back(flow: &FlowKey) -> FlowKey {
    FlowKey { src: flow.dst, dst: flow.src, ..*flow }
}
