//! The flows that a host sends.

use super::rate::RateControl;
use super::roce::{self, Bth, NUMBERS, unwrap_psn};
use super::{Flow, Host, HostEvent, Plan, Timer};
use crate::fabric::Indication;
use crate::fabric::craft::Datagram;
use crate::fabric::headers::{ECT, FlowKey, ROCE_PORT, UDP, array};
use crate::fabric::line::Waiting;
use sinckit_wire::{BitRate, CongestionMode, Nanos, Port};
use std::cmp::Reverse;

/// Above SINC's own queue pair.
pub(super) const FIRST_QUEUE_PAIR: u32 = 0x1_0000;
/// Class 3, where RoCEv2 usually runs.
const DATA_DSCP: u8 = 26;
const ACK_EVERY: u64 = 32;
const MOST_RETRIES: u32 = 7;
const MOST_READS: usize = 4096;

#[derive(Debug)]
pub(super) struct Sender {
    id: u32,
    key: FlowKey,
    target: usize,
    /// Where it leaves until a link changes.
    port: Option<Port>,
    port_until: Nanos,
    bytes: u64,
    packets: u64,
    /// In packets.
    window: u64,
    /// The PSN of the RDMA READ that it answers. Nothing acknowledges such a flow.
    read: Option<u32>,
    /// Packets: the next to send, the first never sent, and the first not acknowledged.
    next: u64,
    fresh: u64,
    acknowledged: u64,
    rate: RateControl,
    may_send_at: Nanos,
    /// Its one valid entry among the turns and the timers.
    ticket: u64,
    /// It has sent all that it may, and its timer runs.
    is_waiting: bool,
    retries: u32,
    retransmitted: u64,
    cnps: u64,
}

impl Host {
    pub(super) fn open(&mut self, plan: &Plan, flow: &Flow) -> Option<()> {
        let src = plan.address_like(self.node, flow.to)?;
        let src_port = flow.source_port.unwrap_or(0xC000 | flow.id as u16);
        let key = FlowKey { src, dst: flow.to, protocol: UDP, src_port, dst_port: ROCE_PORT };
        let queue_pair =
            FIRST_QUEUE_PAIR.checked_add(flow.id).filter(|&number| number < NUMBERS)?;
        let sender = self.sender(plan, key, flow)?;
        (!self.senders.contains_key(&queue_pair)).then(|| self.start(plan, queue_pair, sender))
    }

    /// Answers an RDMA READ of at most a window. It takes the place of one before on its queue pair.
    pub(super) fn answer_read(
        &mut self,
        plan: &Plan,
        key: FlowKey,
        (bth, body): (Bth, &[u8]),
        now: Nanos,
    ) -> Option<()> {
        let bytes = u32::from_be_bytes(array(body, 12)?).into();
        let is_free = self.senders.get(&bth.queue_pair).is_none_or(|busy| busy.read.is_some());
        if is_free && bytes <= plan.congestion.host.window.0 && self.senders.len() < MOST_READS {
            let sender = self.sender(plan, key, &Flow::new(0, key.dst, bytes, now))?;
            self.start(plan, bth.queue_pair, Sender { read: Some(bth.psn), ..sender });
        }
        Some(())
    }

    fn sender(&self, plan: &Plan, key: FlowKey, flow: &Flow) -> Option<Sender> {
        let fastest = self.ports.iter().map(|port| port.line.nominal_rate()).max()?;
        Some(Sender {
            id: flow.id,
            key,
            target: plan.owner(key.dst).filter(|&target| target != self.node)?,
            port: None,
            port_until: Nanos::MIN,
            bytes: flow.bytes,
            packets: flow.bytes.div_ceil(plan.congestion.host.payload.0.max(1)).max(1),
            window: plan.congestion.host.window.0.div_ceil(plan.congestion.host.payload.0.max(1)),
            read: None,
            next: 0,
            fresh: 0,
            acknowledged: 0,
            rate: RateControl::new(flow.rate.map_or(fastest, |rate: BitRate| rate.min(fastest))),
            may_send_at: flow.start.max(self.now),
            ticket: 0,
            is_waiting: false,
            retries: 0,
            retransmitted: 0,
            cnps: 0,
        })
    }

    fn start(&mut self, plan: &Plan, queue_pair: u32, sender: Sender) {
        self.senders.insert(queue_pair, sender);
        self.schedule(plan, queue_pair);
    }

    /// Gives a flow its next turn at a port, or if it cannot send, starts its timer.
    fn schedule(&mut self, plan: &Plan, queue_pair: u32) {
        let Some(sender) = self.senders.get_mut(&queue_pair) else { return };
        self.tickets += 1;
        sender.ticket = self.tickets;
        let time = sender.may_send_at.max(self.now);
        let way = (self.node, sender.target);
        if sender.port_until <= time {
            let phase = plan.phase_at(time);
            sender.port =
                plan.paths(phase, way, sender.key.digest(self.salt)).map(|(_, port)| port);
            sender.port_until = phase.end;
        }
        let port = sender.port.filter(|_| sender.next < sender.limit());
        sender.is_waiting = port.is_none();
        let entry = |time| Reverse((time, sender.ticket, queue_pair));
        match port {
            Some(port) => self.ports[port as usize].turns.push(entry(time)),
            None if sender.read.is_some() => drop(self.senders.remove(&queue_pair)),
            None => {
                let due = time + (plan.congestion.host.timeout.0 << sender.retries);
                self.timers.push(Reverse((due, Timer::Silence(queue_pair, sender.ticket))));
            }
        }
    }

    pub(super) fn holds(&self, queue_pair: u32, ticket: u64) -> bool {
        self.senders.get(&queue_pair).is_some_and(|sender| sender.ticket == ticket)
    }

    /// The packet of the flow whose turn it is at a port.
    pub(super) fn take_turn(&mut self, plan: &Plan, port: Port) -> Option<Waiting> {
        let Reverse((_, ticket, queue_pair)) = self.ports[port as usize].turns.pop()?;
        let sender = self.senders.get_mut(&queue_pair).filter(|one| one.ticket == ticket)?;
        let (line, now) = (&self.ports[port as usize].line, self.now);
        if sender.next >= sender.limit() || !plan.is_up(line.link, now) {
            self.schedule(plan, queue_pair);
            return None;
        }
        let any_cc = !self.controlled.is_empty();
        let mut indication = Indication { cc: self.controlled.contains(&sender.key), any_cc };
        self.hooks.indicate(&mut indication);
        let is_tagged = plan.congestion.mode == CongestionMode::Coordinated;
        let tag = is_tagged.then_some((&plan.profile.ccm, indication.cc));
        let mut bytes = plan.buffer();
        let datagram = Datagram::start(&mut bytes, &sender.key, DATA_DSCP << 2 | ECT, tag);
        self.serial = self.serial.wrapping_add(1);
        sender.write_next(plan, &mut bytes, queue_pair, self.serial);
        datagram.finish(&mut bytes);
        datagram.tag.inspect(|tag| self.hooks.tag(tag, &mut bytes));
        line.address(&mut bytes);
        let gap = sender.rate.at(now, &plan.congestion.host).time_for(bytes.len());
        // It makes up for having waited behind another frame, but saves up no burst.
        sender.may_send_at = (sender.may_send_at + gap).max(now);
        self.schedule(plan, queue_pair);
        Some(Waiting::own(bytes, now, false))
    }

    pub(super) fn take_ack(&mut self, plan: &Plan, bth: Bth, body: &[u8]) -> Option<()> {
        let sender = self.senders.get_mut(&bth.queue_pair).filter(|one| one.read.is_none())?;
        let is_nak = *body.first()? == roce::NAK;
        // An ACK names the last packet that came, and a NAK the first that did not.
        let reached = unwrap_psn(bth.psn + u32::from(!is_nak), sender.acknowledged)?;
        if !(sender.acknowledged..=sender.fresh).contains(&reached) {
            return None;
        }
        let has_advanced = reached > sender.acknowledged;
        if has_advanced {
            (sender.acknowledged, sender.retries) = (reached, 0);
        }
        sender.next = if is_nak { reached } else { sender.next.max(reached) };
        if reached == sender.packets {
            let Sender { id, retransmitted, cnps, .. } = self.senders.remove(&bth.queue_pair)?;
            let time = self.now;
            self.events.push_back(HostEvent::Acknowledged { id, time, retransmitted, cnps });
        } else if sender.is_waiting && (has_advanced || is_nak) {
            self.schedule(plan, bth.queue_pair);
        }
        Some(())
    }

    pub(super) fn take_cnp(&mut self, plan: &Plan, bth: Bth) -> Option<()> {
        let sender = self.senders.get_mut(&bth.queue_pair)?;
        sender.cnps += 1;
        sender.rate.cut(self.now, &plan.congestion.host);
        Some(())
    }

    pub(super) fn time_out(&mut self, plan: &Plan, queue_pair: u32) {
        let Some(sender) = self.senders.get_mut(&queue_pair) else { return };
        if sender.retries == MOST_RETRIES {
            self.events.push_back(HostEvent::GaveUp { id: sender.id, time: self.now });
            self.senders.remove(&queue_pair);
        } else {
            (sender.next, sender.retries) = (sender.acknowledged, sender.retries + 1);
            self.schedule(plan, queue_pair);
        }
    }
}

impl Sender {
    /// The first packet that it may not send yet.
    #[inline]
    fn limit(&self) -> u64 {
        self.packets.min(self.acknowledged + self.window)
    }

    /// The payload starts with `serial`, by which the receiver tells reordering from a repeat.
    #[inline]
    fn write_next(&mut self, plan: &Plan, bytes: &mut Vec<u8>, queue_pair: u32, serial: u32) {
        use roce::{RESPONSE_FIRST, RESPONSE_LAST, RESPONSE_MIDDLE, RESPONSE_ONLY};
        use roce::{SEND_FIRST, SEND_LAST, SEND_MIDDLE, SEND_ONLY};
        let (index, full) = (self.next, plan.congestion.host.payload.0);
        self.next += 1;
        self.retransmitted += u64::from(index < self.fresh);
        self.fresh = self.fresh.max(self.next);
        let opcodes = match self.read {
            None => [SEND_MIDDLE, SEND_FIRST, SEND_LAST, SEND_ONLY],
            Some(_) => [RESPONSE_MIDDLE, RESPONSE_FIRST, RESPONSE_LAST, RESPONSE_ONLY],
        };
        let opcode = opcodes[usize::from(index == 0) + 2 * usize::from(self.next == self.packets)];
        let len = full.min(self.bytes - index * full) as usize;
        let padded = len.next_multiple_of(4);
        let wants_ack = self.read.is_none()
            && (self.next.is_multiple_of(ACK_EVERY) || self.next == self.limit());
        let psn = self.read.unwrap_or(0).wrapping_add(index as u32);
        Bth { opcode, pad: (padded - len) as u8, queue_pair, wants_ack, psn }.write(bytes);
        if self.read.is_some() && opcode != RESPONSE_MIDDLE {
            bytes.extend([roce::ACK, 0, 0, 0]);
        }
        let end = bytes.len() + padded;
        bytes.extend(&serial.to_be_bytes()[..len.min(4)]);
        bytes.resize(end, 0);
    }
}
