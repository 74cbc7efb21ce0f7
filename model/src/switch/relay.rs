//! What a node below the root of a tree does with the answer to its partial.

use super::batching::overwrite;
use super::{Batch, Reason, Request, Switch, is_cut};
use crate::Sink;
use crate::design::Design;
use sinckit_wire::{Frame, Packet, Remit};

/// What becomes of an answer.
pub(crate) struct Relay {
    /// Otherwise it is forwarded.
    pub is_taken: bool,
    /// So many children get a result, in order of arrival.
    pub children: usize,
    /// Otherwise they get the partial.
    pub takes_data: bool,
}

/// What a node keeps of a partial that it has sent.
pub(super) struct Partial {
    pub id: u16,
    /// The contribution that it is built from, so that the parent sees the same bytes each time.
    basis: Batch,
    /// With L=1, the contributions that get a result once the answer comes.
    pub waiting: Option<Batch>,
    /// From then on, the saved result is the answer's.
    pub is_answered: bool,
}

impl Partial {
    pub fn new(id: u16, batch: &Batch, basis: usize) -> Self {
        Self { id, basis: batch.excerpt(basis), waiting: None, is_answered: false }
    }

    pub fn basis(&self) -> Request<'_> {
        self.basis.contribution(0)
    }
}

impl Switch {
    /// Gives each child a result. `None` unless the frame answers a partial that is remembered.
    pub(super) fn relay(
        &mut self,
        frame: &Frame<'_>,
        packet: &Packet,
        sink: &mut Sink<'_>,
    ) -> Option<()> {
        self.design.tree_node.as_ref()?;
        let profile = &self.design.profile.sinc;
        let came = packet.leading_header(frame.bytes).filter(|header| header.loopback)?;
        self.saved.retire(self.now.saturating_sub(profile.retain.0));
        let saved = self.saved.get_mut((came.group, came.seq))?;
        let partial = saved.partial.as_mut().filter(|partial| partial.id == came.source)?;
        let message = packet.message(frame.bytes)?;
        let data = message.bytes.get(message.layout(&came, profile).ok()?.data_start..)?;
        let is_answer = partial.basis().shape() == (came.op, came.sources, true, data.len())
            && !is_cut(frame, packet);
        is_answer.then_some(())?;

        let children = partial.waiting.as_ref().map_or(0, Batch::len);
        let is_taken = !packet.is_damaged(frame.bytes);
        let mut relay = Relay { is_taken, children, takes_data: true };
        self.design.hooks.relay(&mut relay);
        relay.is_taken.then_some(())?;
        // Each child's repeat can bring an answer, which must not bring every child a result.
        let Some(batch) = partial.waiting.take() else {
            self.pass(frame, packet, Reason::Duplicate, sink);
            return Some(());
        };
        partial.is_answered = true;
        if relay.takes_data {
            saved.results.replace(data);
        }
        let result = saved.results.iter().next()?;
        for held in batch.by_arrival().take(relay.children) {
            let fill = |data: &mut [u8]| overwrite(data, result);
            self.egress.answer(&mut self.design, self.now, &held, Reason::Result, fill, sink);
        }
        self.open.recycle(batch);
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
