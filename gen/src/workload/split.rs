//! How a run of elements that is longer than a packet takes successive SeqNums.

use super::Site;
use crate::problem::{Problem, Result};
use crate::script::Amount;
use sinckit_ops::Operation;
use sinckit_ops::erasure::PARAMETERS_LEN;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub elements: u64,
    pub per_packet: u64,
}

impl Split {
    pub fn new(elements: u64, room: u64) -> Self {
        Self { elements, per_packet: room.min(elements) }
    }

    pub fn pieces(self) -> u64 {
        self.elements.div_ceil(self.per_packet)
    }

    /// The elements in a packet of each shape: a full piece, and a short last one if there is any.
    pub fn lengths(self) -> impl Iterator<Item = usize> {
        let lengths = [self.per_packet, self.elements % self.per_packet];
        lengths.into_iter().filter(|&count| count > 0).map(|count| count as usize)
    }

    #[inline]
    pub fn shape(self, piece: u64) -> usize {
        usize::from((piece + 1) * self.per_packet > self.elements)
    }

    /// Of a piece's first element, counted on from round to round.
    #[inline]
    pub fn position(self, [round, piece]: [u64; 2]) -> u64 {
        round.wrapping_mul(self.elements).wrapping_add(piece * self.per_packet)
    }
}

impl Site<'_> {
    /// The most elements in one packet.
    pub(super) fn per_packet(
        &self,
        asked: Option<Amount>,
        mtu: Option<u32>,
        operation: Operation,
    ) -> Result<u64> {
        let default_mtu = if asked.is_some() { usize::MAX } else { 1500 };
        let room = self.room(mtu.map_or(default_mtu, |mtu| mtu as usize), operation)?;
        if room == 0 {
            let message = "the headers and the gap leave no room for an element; raise `mtu`";
            return Err(Problem::new(&self.path.key("mtu"), message));
        }
        let amount = asked.unwrap_or(Amount::UpTo(room));
        self.elements_within(amount, room, &self.path.key("per_packet"))
    }

    /// How many elements fit behind the header, the gap and any parameters.
    pub(super) fn room(&self, mtu: usize, operation: Operation) -> Result<u64> {
        let parameters = if operation.operator().is_erasure_code() { PARAMETERS_LEN } else { 0 };
        let message = self.wrapping.room(mtu, &self.path)?;
        let data = message.saturating_sub(self.front(0, 0)?.len() + parameters);
        Ok((data / operation.element_size()) as u64)
    }

    /// How many of its `seqs` SeqNums a source sends in one turn.
    pub(super) fn window(&self, asked: Option<Amount>, seqs: u64) -> Result<u64> {
        let limit = self.profile.limits.batches.map(|limit| limit.get().into());
        let window = asked.unwrap_or(Amount::Exactly(1));
        Ok(window.resolve("batches", limit, &self.path.key("window"))?.min(seqs))
    }
}
