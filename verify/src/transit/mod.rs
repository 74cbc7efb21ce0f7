//! `transit.unchanged` and `transit.lost`: the traffic that is not SINC.

mod datagram;

pub(crate) use datagram::Datagram;

use crate::edges::{Doubt, Edges};
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Ledger};
use crate::slots::{Slot, Slots};
use crate::{Rule, Side};
use foldhash::{HashMap, HashSet};
use sinckit_wire::{Endpoints, Integrity, Nanos, Origin, text};
use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

/// An input is compared with this many of the outputs that equal no input.
const MOST_COMPARED: usize = 256;
const MOST_PAIRS: usize = 1 << 18;
const SAMPLES: usize = 10;

type Hosts = (IpAddr, IpAddr);

#[derive(Debug, Default)]
struct Copies {
    sent: u64,
    /// Those that came out, and those no longer waited for.
    matched: u64,
    expired: u64,
    /// Copies cannot be told apart, so one that need not have come out passes its excuse on.
    optional: u64,
    at_edge: u64,
    is_sound: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Transit {
    waiting: VecDeque<(Datagram, Slot)>,
    /// By print.
    copies: Slots<u64, Copies>,
    /// Outputs that equal no input: the switch's own, or altered.
    unmatched: VecDeque<Datagram>,
    sinc_hosts: HashSet<Hosts>,
    /// Counts and the first few frames. Whether the hosts speak SINC is known only at the end.
    sent: HashMap<Hosts, u64>,
    lost: BTreeMap<(Hosts, Doubt), (u64, Vec<Origin>)>,
}

impl Transit {
    pub fn note_sinc(&mut self, ends: &Endpoints) {
        if self.sinc_hosts.len() < MOST_PAIRS {
            self.sinc_hosts.insert(hosts(ends));
        }
    }

    pub fn add(&mut self, side: Side, datagram: Datagram, ledger: &mut Ledger<'_>) {
        if side == Side::In {
            let slot = self.copies.find_or_add(datagram.print);
            let copies = &mut self.copies[slot];
            copies.is_sound =
                (copies.sent == 0 || copies.is_sound) && !datagram.integrity.is_damaged();
            copies.sent += 1;
            return self.waiting.push_back((datagram, slot));
        }
        let Some(slot) = self.copies.find(datagram.print) else {
            return self.unmatched.push_back(datagram);
        };
        let copies = &mut self.copies[slot];
        copies.matched = copies.sent.min(copies.matched + 1);
        ledger.check(&[Rule::TransitUnchanged], 1);
        if let (Integrity::Damaged(damage), true) = (datagram.integrity, copies.is_sound) {
            ledger.charge(Charge::new(Rule::TransitUnchanged), || {
                let mismatch = Mismatch::new(
                    damage.field(),
                    damage.format(damage.expected),
                    damage.format(damage.actual),
                );
                let input = self.waiting.iter().rfind(|input| input.1 == slot);
                Detail::of(format!("{datagram} came out damaged"), mismatch)
                    .frames([(Side::Out, datagram.origin)])
                    .frames(input.map(|(input, _)| (Side::In, input.origin)))
            });
        }
    }

    #[inline]
    pub fn expire(&mut self, now: Nanos, edges: &Edges, ledger: &mut Ledger<'_>) {
        while let Some(&(input, slot)) =
            self.waiting.front().filter(|(input, _)| input.time + edges.horizon < now)
        {
            self.waiting.pop_front();
            self.judge(&input, slot, edges, ledger);
        }
        self.forget_unmatched(now - edges.horizon);
    }

    fn forget_unmatched(&mut self, before: Nanos) {
        while self.unmatched.front().is_some_and(|output| output.time < before) {
            self.unmatched.pop_front();
        }
    }

    fn judge(&mut self, input: &Datagram, slot: Slot, edges: &Edges, ledger: &mut Ledger<'_>) {
        let copies = &mut self.copies[slot];
        copies.expired += 1;
        let came_out = copies.matched >= copies.expired;
        copies.matched = copies.matched.max(copies.expired);
        let mut lost = edges.of_missing_output(input.time, input.time);
        let mut is_optional = input.is_optional;
        if came_out {
            copies.optional += u64::from(is_optional);
            copies.at_edge += u64::from(!is_optional && lost.meets(Doubt::EDGES));
        } else if !is_optional && copies.optional > 0 {
            (copies.optional, is_optional) = (copies.optional - 1, true);
        } else if !is_optional && !lost.meets(Doubt::EDGES) && copies.at_edge > 0 {
            (copies.at_edge, lost) = (copies.at_edge - 1, lost | Doubt::OUTPUT_EDGE);
        }
        if copies.expired >= copies.sent {
            *copies = Copies::default();
            self.copies.remove(slot);
        }
        let pair = hosts(&input.ends);
        let is_tracked = self.sent.len() < MOST_PAIRS || self.sinc_hosts.contains(&pair);
        if is_tracked && !input.is_optional {
            *self.sent.entry(pair).or_default() += 1;
        }
        if came_out {
            return;
        }
        self.forget_unmatched(input.time);
        let window = input.time..=input.time + edges.horizon;
        let near = |output: &Datagram| window.contains(&output.time) && output.resembles(input);
        if input.is_elusive
            || self
                .unmatched
                .iter()
                .take(MOST_COMPARED)
                .any(|output| output.is_elusive && near(output))
        {
            return;
        }
        let candidates = self
            .unmatched
            .iter()
            .take(MOST_COMPARED)
            .enumerate()
            .filter(|(_, output)| near(output));
        let twin = candidates.min_by_key(|(_, output)| output.distance(input)).map(|(at, _)| at);
        if let Some(output) = twin.and_then(|at| self.unmatched.remove(at)) {
            let may_be_gone =
                lost.meets(Doubt::EDGES) || is_optional || !self.sinc_hosts.contains(&pair);
            let doubt = edges.of_missing_input(output.time)
                & (Doubt::INPUT_GAP | Doubt::INPUT_EDGE.when(may_be_gone));
            ledger.check(&[Rule::TransitUnchanged], 1);
            ledger.charge(Charge::new(Rule::TransitUnchanged).doubt(doubt), || {
                let frames = [(Side::Out, output.origin), (Side::In, input.origin)];
                Detail::of(format!("{input} was altered"), input.difference(&output)).frames(frames)
            });
        } else if is_tracked && !is_optional {
            let (count, samples) = self.lost.entry((pair, lost)).or_default();
            *count += 1;
            samples.extend((samples.len() < SAMPLES).then_some(input.origin));
        }
    }

    pub fn finish(&mut self, edges: &Edges, ledger: &mut Ledger<'_>) {
        self.expire(Nanos::MAX, edges, ledger);
        let sent = self.sent.iter().filter(|(pair, _)| self.sinc_hosts.contains(pair));
        ledger.check(&[Rule::TransitLost], sent.map(|(_, &count)| count as usize).sum());
        for (&((a, b), doubt), (count, samples)) in &self.lost {
            if self.sinc_hosts.contains(&(a, b)) {
                ledger.charge(Charge::new(Rule::TransitLost).doubt(doubt).times(*count), || {
                    let packets = text::count(*count, "other packet");
                    Detail::new(format!(
                        "{packets} between the SINC hosts {a} and {b} never came out"
                    ))
                    .frames(samples.iter().map(|&origin| (Side::In, origin)))
                });
            }
        }
    }
}

#[inline]
fn hosts(ends: &Endpoints) -> Hosts {
    (ends.src.min(ends.dst), ends.src.max(ends.dst))
}
