//! The flows that a host receives. It keeps packets that come early, as NICs for adaptive routing do.

use super::roce::{self, Bth, unwrap_psn, way_back};
use super::sender::FIRST_QUEUE_PAIR;
use super::{Host, HostEvent, Plan, Timer};
use crate::fabric::headers::{CE, FlowKey, Headers, array};
use sinckit_wire::Nanos;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::net::IpAddr;

/// In timeouts: longer than a sender goes on with all its retries.
const LINGER: Nanos = 512;
const MOST_DOUBLINGS: u32 = 10;

/// The sender's address, and the queue pair.
pub(super) type Connection = (IpAddr, u32);

#[derive(Debug)]
pub(super) struct Receiver {
    back: FlowKey,
    /// The first packet that is missing, and which of those from it on have come.
    expected: u64,
    early: VecDeque<bool>,
    /// Known once the last has come.
    packets: Option<u64>,
    bytes: u64,
    latest_serial: Option<u32>,
    reordered: u64,
    seen_at: Nanos,
    next_cnp_at: Nanos,
    /// When to ask for `expected`, and how often that was done.
    asks_at: Option<Nanos>,
    asked: u32,
}

impl Host {
    #[inline]
    pub(super) fn take_data(&mut self, plan: &Plan, headers: &Headers, bth: Bth, body: &[u8]) {
        let (setup, now) = (&plan.congestion.host, self.now);
        let linger = LINGER * setup.timeout.0;
        if now - self.swept_at >= linger {
            self.receivers.retain(|_, receiver| now - receiver.seen_at < linger);
            self.swept_at = now;
            self.drop_void_timers();
        }
        let connection = (headers.flow.src, bth.queue_pair);
        let receiver = self.receivers.entry(connection).or_insert_with(|| Receiver::new(headers));
        receiver.seen_at = now;
        receiver.count_order(body);
        let wants_cnp = headers.ecn == CE && now >= receiver.next_cnp_at;
        if wants_cnp {
            receiver.next_cnp_at = now + setup.cnp_interval.0;
        }
        let (before, was_asking) = (receiver.expected, receiver.asks_at.is_some());
        receiver.place(bth, body.len(), setup.window.0.div_ceil(setup.payload.0.max(1)));
        let Receiver { back, expected, bytes, reordered, .. } = *receiver;
        let is_delivered = expected > before && receiver.packets == Some(expected);
        if !receiver.early.is_empty() && receiver.asks_at.is_none() {
            let due = now + (setup.patience.0 << receiver.asked.min(MOST_DOUBLINGS));
            receiver.asks_at = Some(due);
            self.timers.push(Reverse((due, Timer::Gap(connection))));
        }
        if was_asking {
            self.drop_void_timers();
        }
        if is_delivered && let Some(id) = bth.queue_pair.checked_sub(FIRST_QUEUE_PAIR) {
            let (time, packets) = (now, expected);
            self.events.push_back(HostEvent::Delivered { id, time, bytes, packets, reordered });
        }
        let answer = Bth { queue_pair: bth.queue_pair, ..Bth::default() };
        if wants_cnp {
            self.answer(plan, &back, Bth { opcode: roce::CNP, ..answer }, &[0; 16]);
        }
        // When a gap closes, the sender learns at once what it need not repeat.
        if bth.wants_ack || expected > before + 1 {
            let psn = (expected as u32).wrapping_sub(1);
            let ack = Bth { opcode: roce::ACKNOWLEDGE, psn, ..answer };
            self.answer(plan, &back, ack, &[roce::ACK, 0, 0, 0]);
        }
    }

    /// Frees what is kept of a flow from the node `from`, of which no further packet will come.
    pub fn forget_flow(&mut self, from: usize, id: u32) {
        for &address in self.plan.graph().addresses(from) {
            self.receivers.remove(&(address, FIRST_QUEUE_PAIR.wrapping_add(id)));
        }
    }

    pub(super) fn awaits_gap(&self, connection: &Connection, due: Nanos) -> bool {
        self.receivers.get(connection).is_some_and(|receiver| receiver.asks_at == Some(due))
    }

    /// Asks for the first missing packet. Only a further packet starts the timer again.
    pub(super) fn ask_again(&mut self, plan: &Plan, connection: Connection) {
        let Some(receiver) = self.receivers.get_mut(&connection) else { return };
        (receiver.asks_at, receiver.asked) = (None, receiver.asked.saturating_add(1));
        let (back, psn, queue_pair) = (receiver.back, receiver.expected as u32, connection.1);
        let nak = Bth { opcode: roce::ACKNOWLEDGE, queue_pair, psn, ..Bth::default() };
        self.answer(plan, &back, nak, &[roce::NAK, 0, 0, 0]);
    }

    fn answer(&mut self, plan: &Plan, back: &FlowKey, bth: Bth, body: &[u8]) {
        let mut bytes = plan.buffer();
        bth.write_answer(&mut bytes, back, body);
        self.enqueue(plan, (back, None), bytes, true);
    }
}

impl Receiver {
    fn new(headers: &Headers) -> Self {
        Self {
            back: way_back(&headers.flow),
            expected: 0,
            early: VecDeque::new(),
            packets: None,
            bytes: 0,
            latest_serial: None,
            reordered: 0,
            seen_at: 0,
            next_cnp_at: 0,
            asks_at: None,
            asked: 0,
        }
    }

    #[inline]
    fn count_order(&mut self, body: &[u8]) {
        let Some(serial) = array(body, 0).map(u32::from_be_bytes) else { return };
        match self.latest_serial {
            Some(latest) if (serial.wrapping_sub(latest) as i32) < 0 => self.reordered += 1,
            _ => self.latest_serial = Some(serial),
        }
    }

    /// A repeat, or a packet beyond the window, changes nothing.
    #[inline]
    fn place(&mut self, bth: Bth, len: usize, window: u64) -> Option<()> {
        let index = unwrap_psn(bth.psn, self.expected)?;
        let ahead = index.checked_sub(self.expected).filter(|&ahead| ahead < window)? as usize;
        if ahead > 0 {
            self.early.resize(self.early.len().max(ahead + 1), false);
            (!std::mem::replace(&mut self.early[ahead], true)).then_some(())?;
        } else {
            let run = 1 + self.early.iter().skip(1).take_while(|&&has_come| has_come).count();
            self.early.drain(..run.min(self.early.len()));
            self.expected += run as u64;
            (self.asks_at, self.asked) = (None, 0);
        }
        self.bytes += len as u64;
        if matches!(bth.opcode, roce::SEND_LAST | roce::SEND_ONLY) {
            self.packets = Some(index + 1);
        }
        Some(())
    }
}
