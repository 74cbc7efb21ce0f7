//! `transit.unchanged` and `transit.lost`: the IP traffic that is not SINC.

use crate::edges::{Doubt, Edges};
use crate::episode::fingerprint;
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Ledger};
use crate::{Rule, Side, survey};
use foldhash::{HashMap, HashSet};
use sinckit_wire::{Endpoints, Frame, Integrity, Nanos, Origin, Packet, text};
use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;
use std::net::IpAddr;

const ICMP: u8 = 1;
const TCP: u8 = 6;
const UDP: u8 = 17;
const ICMP_V6: u8 = 58;
/// How much of a payload is kept, to show where it changed.
const HEAD: usize = 32;
const MOST_UNMATCHED: usize = 1024;
const MOST_PAIRS: usize = 1 << 18;
const SAMPLES: usize = 10;

type Hosts = (IpAddr, IpAddr);

#[derive(Clone, Copy, Debug)]
struct Datagram {
    time: Nanos,
    origin: Origin,
    ends: Endpoints,
    protocol: u8,
    len: usize,
    /// Of what no switch may change.
    print: u64,
    /// Of the payload behind the ports and the checksum.
    tail: u64,
    head: [u8; HEAD],
    integrity: Integrity,
    /// It may look different, or be absent, at the other capture without any fault.
    is_elusive: bool,
    /// A switch may drop it.
    is_optional: bool,
}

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
    waiting: VecDeque<Datagram>,
    copies: HashMap<u64, Copies>,
    /// Outputs that equal no input: the switch's own, or altered.
    unmatched: VecDeque<Datagram>,
    sinc_hosts: HashSet<Hosts>,
    /// Counts and the first few frames. Whether the hosts speak SINC is known only at the end.
    sent: HashMap<Hosts, u64>,
    lost: BTreeMap<(Hosts, Doubt), (u64, Vec<Origin>)>,
    /// Packets that did not come out as they went in, by what may carry SINC in them.
    pub in_other_carriers: BTreeMap<&'static str, u64>,
}

impl Transit {
    #[inline]
    pub fn note_sinc(&mut self, ends: &Endpoints) {
        if self.sinc_hosts.len() < MOST_PAIRS {
            self.sinc_hosts.insert(hosts(ends));
        }
    }

    pub fn add(&mut self, side: Side, frame: &Frame<'_>, packet: &Packet, ledger: &mut Ledger<'_>) {
        let Some(datagram) = Datagram::of(frame, packet) else { return };
        if side == Side::In {
            let copies = self.copies.entry(datagram.print).or_default();
            copies.is_sound =
                (copies.sent == 0 || copies.is_sound) && !datagram.integrity.is_damaged();
            copies.sent += 1;
            return self.waiting.push_back(datagram);
        }
        let Some(copies) = self.copies.get_mut(&datagram.print) else {
            if self.unmatched.len() == MOST_UNMATCHED {
                self.unmatched.pop_front();
            }
            return self.unmatched.push_back(datagram);
        };
        copies.matched = copies.sent.min(copies.matched + 1);
        ledger.check(&[Rule::TransitUnchanged], 1);
        if let (Integrity::Damaged(damage), true) = (datagram.integrity, copies.is_sound) {
            ledger.charge(Charge::new(Rule::TransitUnchanged), || {
                let mismatch = Mismatch::new(
                    damage.field(),
                    damage.format(damage.expected),
                    damage.format(damage.actual),
                );
                let input = self.waiting.iter().rfind(|input| input.print == datagram.print);
                Detail::of(format!("{datagram} came out damaged"), mismatch)
                    .frames([(Side::Out, datagram.origin)])
                    .frames(input.map(|input| (Side::In, input.origin)))
            });
        }
    }

    #[inline]
    pub fn expire(&mut self, now: Nanos, edges: &Edges, ledger: &mut Ledger<'_>) {
        while let Some(input) =
            self.waiting.front().filter(|input| input.time + edges.horizon < now)
        {
            let input = *input;
            self.waiting.pop_front();
            self.judge(&input, edges, ledger);
        }
    }

    fn judge(&mut self, input: &Datagram, edges: &Edges, ledger: &mut Ledger<'_>) {
        let copies = self.copies.entry(input.print).or_default();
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
            self.copies.remove(&input.print);
        }
        let pair = hosts(&input.ends);
        let is_tracked = self.sent.len() < MOST_PAIRS || self.sinc_hosts.contains(&pair);
        if is_tracked && !input.is_optional {
            *self.sent.entry(pair).or_default() += 1;
        }
        if came_out {
            return;
        }
        if let Some(carrier) = survey::ip_carrier(input.protocol, input.ends.dst_port) {
            return *self.in_other_carriers.entry(carrier).or_default() += 1;
        }
        let window = input.time..=input.time + edges.horizon;
        let near = |output: &Datagram| window.contains(&output.time) && output.resembles(input);
        if input.is_elusive || self.unmatched.iter().any(|output| output.is_elusive && near(output))
        {
            return;
        }
        let candidates = self.unmatched.iter().enumerate().filter(|(_, output)| near(output));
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

impl Datagram {
    /// `None` for what is not IP, or is the lab's own chatter.
    fn of(frame: &Frame<'_>, packet: &Packet) -> Option<Self> {
        let (ip, (protocol, start)) = (packet.ip()?, packet.transport?);
        let mut ends = packet.endpoints(frame.bytes)?;
        let payload = &frame.bytes[start..ip.end().min(frame.bytes.len())];
        let is_echo =
            matches!((protocol, payload.first()), (ICMP, Some(0 | 8)) | (ICMP_V6, Some(128 | 129)));
        if matches!(protocol, ICMP | ICMP_V6) && !is_echo {
            return None;
        }
        // A NIC may fill the checksum in between the captures, and over IPv4 UDP's may be zeroed.
        let checksum = match protocol {
            UDP if !packet.fragment => 6..8,
            TCP if !packet.fragment => 16..18,
            _ => 0..0,
        };
        if let (false, &[a, b, c, d, ..]) = (checksum.is_empty(), payload) {
            (ends.src_port, ends.dst_port) =
                (u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d]));
        }
        let (mut head, kept) = ([0; HEAD], payload.len().min(HEAD));
        head[..kept].copy_from_slice(&payload[..kept]);
        head[checksum.clone()].fill(0);
        let tail = fingerprint(payload.get(checksum.end..).unwrap_or_default());
        let (len, integrity) = (ip.end() - start, packet.integrity(frame.bytes));
        let kept = (ends.src, ends.dst, protocol, len, head, tail);
        let is_broadcast = ends.dst.is_multicast() || ends.dst == IpAddr::from([255; 4]);
        Some(Self {
            time: frame.time,
            origin: frame.origin,
            ends,
            protocol,
            len,
            print: foldhash::quality::FixedState::default().hash_one(kept),
            tail,
            head,
            integrity,
            // Offloads cut and join TCP segments on their way to and from a capture.
            is_elusive: payload.len() < len
                || packet.rerouted
                || protocol == TCP
                    && (len > 1500 || integrity == Integrity::Offloaded && len > 536),
            is_optional: is_broadcast
                || integrity.is_damaged()
                || packet.hops_left(frame.bytes) <= Some(1),
        })
    }

    /// Whether this output could be `input`, altered.
    fn resembles(&self, input: &Self) -> bool {
        let shares_host = self.ends.src == input.ends.src || self.ends.dst == input.ends.dst;
        self.protocol == input.protocol
            && (self.ends == input.ends
                || shares_host
                    && (self.len, self.tail) == (input.len, input.tail)
                    && self.len >= 16)
    }

    fn distance(&self, input: &Self) -> (bool, usize) {
        (self.len != input.len, self.head.iter().zip(input.head).filter(|&(a, b)| *a != b).count())
    }

    fn difference(&self, output: &Self) -> Mismatch {
        let changed = self.head.iter().zip(output.head).position(|(a, b)| *a != b);
        match changed {
            _ if self.ends != output.ends => Mismatch::of_endpoints(&self.ends, &output.ends),
            _ if self.len != output.len => {
                Mismatch::new("the IP payload's length", self.len, output.len)
            }
            Some(at) => {
                let byte = |datagram: &Self| text::hex(&datagram.head[at..=at]);
                Mismatch::new(format_args!("byte {at} of the IP payload"), byte(self), byte(output))
            }
            None => Mismatch::new(
                format_args!("the IP payload past byte {HEAD}"),
                "the same",
                "different",
            ),
        }
    }
}

impl std::fmt::Display for Datagram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Endpoints { src, dst, .. } = self.ends;
        match self.protocol {
            UDP => write!(f, "a UDP packet from {} to {}", self.ends.from(), self.ends.to()),
            TCP => write!(f, "a TCP packet from {} to {}", self.ends.from(), self.ends.to()),
            other => write!(f, "a packet of IP protocol {other} from {src} to {dst}"),
        }
    }
}
