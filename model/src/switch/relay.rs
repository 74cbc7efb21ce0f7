//! What a node below the root of a tree does with the answer to its partial.

use super::batching::overwrite;
use super::{Reason, Request, Switch, is_cut};
use crate::Sink;
use crate::design::Design;
use sinckit_wire::{Frame, Packet, Remit};

/// What becomes of an answer.
pub(crate) struct Relay {
    /// So many children get a result, in order of arrival. Without any, the answer is forwarded.
    pub children: usize,
    /// Otherwise they get the partial.
    pub takes_data: bool,
}

impl Switch {
    /// Gives each child a result. `None` unless the frame answers a partial that is remembered.
    pub(super) fn relay(
        &mut self,
        frame: &Frame<'_>,
        packet: &Packet,
        sink: &mut Sink<'_>,
    ) -> Option<()> {
        let (came, profile) = (packet.leading_header(frame.bytes)?, &self.design.profile.sinc);
        self.saved.retire(self.now.saturating_sub(profile.retain.0));
        let saved = self.saved.get_mut((came.group, came.seq))?;
        let batch = saved.children.as_ref()?;
        let message = packet.message(frame.bytes)?;
        let data = message.bytes.get(message.layout(&came, profile).ok()?.data_start..)?;
        let first = batch.contribution(0);
        let sent = (batch.partial_id, first.header.op, first.header.sources, first.data().len());
        let is_answer = came.loopback
            && sent == (Some(came.source), came.op, came.sources, data.len())
            && !is_cut(frame, packet)
            && !packet.is_damaged(frame.bytes);
        is_answer.then_some(())?;

        let mut relay = Relay { children: batch.len(), takes_data: true };
        self.design.hooks.relay(&mut relay);
        (relay.children > 0).then_some(())?;
        if relay.takes_data {
            saved.results.replace(data);
        }
        saved.partial_id = None;
        let result = saved.results.iter().next()?;
        for held in batch.by_arrival().take(relay.children) {
            let fill = |data: &mut [u8]| overwrite(data, result);
            self.egress.answer(&mut self.design, self.now, &held, Reason::Result, fill, sink);
        }
        Some(())
    }
}

impl Request<'_> {
    /// How many sources complete its batch, and the Source ID of a partial if that is what leaves.
    #[inline]
    pub(super) fn quorum(&self, design: &Design) -> (usize, Option<u16>) {
        match design.remit(self.header.group, Some(self.operation)) {
            Remit::Node(node) => (node.children.len(), node.id),
            _ => (self.header.sources.into(), None),
        }
    }
}
