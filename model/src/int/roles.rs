//! What the source, the transit node and the sink do to a packet.

use super::{Deed, Passage, Stage};
use sinckit_wire::craft::telemetry::{Carried, Segment};
use sinckit_wire::{Duty, IntMode, IntSignal, IntVersion, Packet};

/// In version 0.5 it asks for congestion, and in a report it means level 2 ports.
const SIXTH_INSTRUCTION: u16 = 0x0200;

/// The packet's instructions that mean the same in a report.
pub(super) fn reportable(carried: &Carried) -> u16 {
    let differing = if carried.version() == IntVersion::V0_5 { SIXTH_INSTRUCTION } else { 0 };
    carried.instructions & !(carried.reserved_instructions() | differing)
}

/// The bytes by which the IP packet may grow.
fn room(passage: &Passage, packet: &Packet) -> usize {
    packet.ip().map_or(0, |ip| passage.mtu.saturating_sub(ip.end() - ip.start()))
}

impl Stage {
    pub(super) fn act(&mut self, passage: &Passage, packet: &Packet, bytes: &mut Vec<u8>) -> Deed {
        match &passage.carried {
            Some(carried) if passage.duty.sink => self.sink(passage, carried, packet, bytes),
            Some(carried) if passage.duty.transit => self.transit(passage, carried, packet, bytes),
            Some(_) => Deed::Passed,
            None => self.without_int(passage, packet, bytes),
        }
    }

    fn without_int(&mut self, passage: &Passage, packet: &Packet, bytes: &mut Vec<u8>) -> Deed {
        let Duty { source, transit, sink, .. } = passage.duty;
        let is_xd = self.int.mode == IntMode::Xd;
        let segment = (source || transit && is_xd).then(|| Segment::find(packet, bytes));
        let Some(segment) = segment.flatten() else { return Deed::Passed };
        let is_taken = self.watches(&segment, packet) && self.sampler.takes_next();
        if is_xd || sink {
            // At a switch that is both source and sink, the path is this one hop.
            if is_taken {
                self.report(self.draft(passage, Some(self.int.instructions)), packet, bytes);
            }
            return Deed::Passed;
        }
        if passage.guards_dscp && matches!(self.int.signal, IntSignal::Dscp | IntSignal::Probe) {
            segment.clear_signal(packet, bytes, &self.profile);
        }
        if !is_taken {
            return Deed::Passed;
        }
        if !self.int.clone {
            return self.source(passage, &segment, packet, bytes);
        }
        let mut clone = bytes.clone();
        let deed = self.source(passage, &segment, packet, &mut clone);
        self.following.extend((deed == Deed::Added).then_some(clone));
        deed
    }

    fn source(
        &mut self,
        passage: &Passage,
        segment: &Segment,
        packet: &Packet,
        bytes: &mut Vec<u8>,
    ) -> Deed {
        let (fixed, block) = segment.growth(&self.int, &self.profile);
        let room = room(passage, packet);
        let own = (fixed + block <= room).then_some(&passage.metadata);
        let domain = (&self.int, &self.profile);
        if fixed > room
            || segment.add_int(packet, bytes, domain, own, passage.by_complement).is_err()
        {
            return Deed::Passed;
        }
        if self.int.mode == IntMode::Mx {
            let mut report = self.draft(passage, Some(self.int.instructions));
            report.domain = self.int.domain;
            self.report(report, &self.walk(bytes), bytes);
        }
        Deed::Added
    }

    fn transit(
        &mut self,
        passage: &Passage,
        carried: &Carried,
        packet: &Packet,
        bytes: &mut Vec<u8>,
    ) -> Deed {
        if carried.is_mx() {
            self.report(self.draft(passage, Some(reportable(carried))), packet, bytes);
            return Deed::Kept;
        }
        if carried.remaining == 0 {
            carried.mark_hops_exceeded(packet, bytes);
            return Deed::Exceeded;
        }
        let Some(block) = carried.block(&passage.metadata) else { return Deed::Kept };
        let fits = block.len() <= room(passage, packet);
        if !fits && !self.may_restart(passage, carried, packet) {
            carried.mark_mtu_exceeded(packet, bytes);
            return Deed::Skipped;
        }
        if !fits {
            let mut report = self.draft(passage, None);
            report.is_intermediate = true;
            self.report(report, packet, bytes);
        }
        let replaced = if fits { 0 } else { carried.stack.len() };
        match carried.push(packet, bytes, &block, replaced, passage.by_complement) {
            Ok(()) if fits => Deed::Pushed,
            Ok(()) => Deed::Restarted,
            // No length could count another hop, and no flag says so.
            Err(_) => Deed::Kept,
        }
    }

    /// Whether to report the stack and begin a new one. A domain's source-only data would be lost.
    fn may_restart(&self, passage: &Passage, carried: &Carried, packet: &Packet) -> bool {
        let len = packet.ip().map_or(0, |ip| ip.end() - ip.start());
        self.int.reports.intermediate
            && self.has_collector()
            && carried.version() == IntVersion::V2_1
            && carried.ds_instruction == 0
            && len - carried.stack.len() + 4 * carried.hop_words <= passage.mtu
    }

    fn sink(
        &mut self,
        passage: &Passage,
        carried: &Carried,
        packet: &Packet,
        bytes: &mut Vec<u8>,
    ) -> Deed {
        match self.with_own_hop(passage, carried, packet, bytes) {
            Some(stacked) => self.report(self.draft(passage, None), &self.walk(&stacked), &stacked),
            None => self.report(self.draft(passage, Some(reportable(carried))), packet, bytes),
        }
        if carried.is_copy || passage.checks_payload && !carried.names_its_payload(packet, bytes) {
            return Deed::Discarded;
        }
        carried.remove(packet, bytes).map_or(Deed::Kept, |()| Deed::Removed)
    }

    fn with_own_hop(
        &self,
        passage: &Passage,
        carried: &Carried,
        packet: &Packet,
        bytes: &[u8],
    ) -> Option<Vec<u8>> {
        let may_push = passage.stacks_at_sink && carried.remaining > 0;
        let block = may_push.then(|| carried.block(&passage.metadata))??;
        let mut stacked = bytes.to_vec();
        carried.push(packet, &mut stacked, &block, 0, passage.by_complement).ok()?;
        Some(stacked)
    }
}
