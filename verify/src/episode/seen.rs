//! One packet of an episode.

use crate::placement::{Integrity, Placement};
use sinckit_wire::sinc::{Header, Message};
use sinckit_wire::{Endpoints, Nanos, Origin, Port};

/// What a source sent before an individual request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Follows {
    /// Nothing with an earlier SeqNum, as far as the captures show.
    Nothing,
    Itself,
    Other,
}

/// One SINC packet, reduced to what the rules read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    pub time: Nanos,
    pub origin: Origin,
    pub port: Port,
    /// The copy, where there is one.
    pub header: Header,
    pub ends: Endpoints,
    pub placement: Placement,
    pub integrity: Integrity,
    pub checksum: u16,
    /// The bytes by which the IP length exceeds the UDP length.
    pub surplus: u16,
    pub follows: Follows,
    /// The switch may have held as many other batches as the profile's limit when it came.
    pub table_full: bool,
    /// Of the captured header, gap and data.
    pub print: u64,
    /// Where the episode keeps those bytes, and its wrap if it has one.
    pub at: u32,
    pub wrap_at: u32,
    pub captured: u32,
    pub wire_len: u32,
}

impl Seen {
    /// Which port it crossed.
    #[inline]
    pub fn place(&self) -> (u32, Port) {
        (self.origin.file, self.port)
    }

    pub fn is_tunnelled(&self) -> bool {
        self.placement.tunnel.is_some() || self.placement.is_foreign
    }

    #[inline]
    pub fn is_cut(&self) -> bool {
        self.captured < self.wire_len
    }

    #[inline]
    pub fn message<'a>(&self, bytes: &'a [u8]) -> Message<'a> {
        Message::new(&bytes[self.at as usize..][..self.captured as usize], self.wire_len as usize)
    }
}
