//! Checksums that follow a change, and keep their state: right, wrong, absent or left to the NIC.

use super::segment::Segment;
use super::sum::{AddBytes, checksum_without, never_zero};
use crate::header::ip::{self, ipv4, ipv6};
use crate::header::{gre, roce::icrc};
use crate::{Layer, LayerKind, Packet};
use etherparse::checksum::Sum16BitWords;
use smallvec::SmallVec;
use std::ops::Range;

const ICMP: u8 = 1;
const IGMP: u8 = 2;
const FRAGMENT: u8 = 44;

/// What a checksum says of its packet. A change that the checksum follows leaves this the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChecksumState {
    Right,
    /// By this much.
    Wrong(u32),
    /// Zero, in UDP or the IPv4 header. That is legal only for UDP over IPv4.
    Absent,
    /// Only the pseudo-header was summed.
    Offloaded,
    /// It covers bytes that are not here, which must make up this much.
    Partial(u16),
}

/// A checksum or an ICRC in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checksum {
    /// An index into [`Packet::layers`]. For a header that the walk does not enter, such as ICMP
    /// or that of a first fragment, it is the last layer before it.
    pub layer: usize,
    pub state: ChecksumState,
    /// The IP protocol of such a header.
    unwalked: Option<u8>,
    stored: u32,
    at: u32,
    len: u8,
}

impl Checksum {
    /// Where it is in the frame.
    pub fn bytes(&self) -> Range<usize> {
        self.at as usize..self.at as usize + usize::from(self.len)
    }
}

/// An Internet checksum, with the sum of all that is here of what it covers.
struct Summed {
    at: usize,
    sum: Sum16BitWords,
    /// What a host leaves there for its NIC.
    offloaded: Option<u16>,
    zero_is_absent: bool,
    is_whole: bool,
}

impl Summed {
    fn state(&self, stored: u16) -> ChecksumState {
        let rest = self.sum.ones_complement().to_be();
        match rest {
            0 if self.is_whole && !(stored == 0 && self.zero_is_absent) => ChecksumState::Right,
            _ if stored == 0 && self.zero_is_absent => ChecksumState::Absent,
            _ if self.offloaded == Some(stored) => ChecksumState::Offloaded,
            _ if self.is_whole => ChecksumState::Wrong(rest.into()),
            _ => ChecksumState::Partial(rest),
        }
    }
}

impl Packet {
    /// Makes a change in place. Afterwards every checksum and ICRC, at every depth, is right if it
    /// was right, wrong if it was wrong, and absent or left to the NIC if it was. That holds for a
    /// frame that a snap length cut, and for a first fragment, too.
    ///
    /// A checksum that `change` itself writes stays as written. The layers are taken to stay where
    /// they are.
    #[inline]
    pub fn edit(&self, bytes: &mut [u8], change: impl FnOnce(&mut [u8])) {
        let before: SmallVec<[Checksum; 6]> = self.checksums(bytes).collect();
        change(bytes);
        before.iter().rev().for_each(|checksum| self.follow(checksum, bytes));
    }

    /// Every checksum that was captured, from the outside in.
    pub fn checksums(&self, bytes: &[u8]) -> impl Iterator<Item = Checksum> {
        let walked = (0..self.layers.len()).filter_map(|layer| self.checksum(layer, None, bytes));
        let unwalked = self.unwalked(bytes);
        walked.chain(unwalked.and_then(|(layer, next)| self.checksum(layer, Some(next), bytes)))
    }

    /// Makes right each checksum that is wrong or left to the NIC, and of which all is here. A zero
    /// in UDP stays where it is legal.
    pub fn repair_checksums(&self, bytes: &mut [u8]) {
        let before: SmallVec<[Checksum; 6]> = self.checksums(bytes).collect();
        for mut checksum in before.into_iter().rev() {
            let is_due = match checksum.state {
                ChecksumState::Wrong(_) => true,
                ChecksumState::Right | ChecksumState::Partial(_) => false,
                ChecksumState::Offloaded | ChecksumState::Absent => {
                    let summed = self.summed(checksum.layer, checksum.unwalked, bytes);
                    summed.is_some_and(|summed| summed.is_whole)
                        && (checksum.state == ChecksumState::Offloaded
                            || self.has_wrong_checksum(checksum.layer, bytes))
                }
            };
            if is_due {
                checksum.state = ChecksumState::Right;
            }
            self.follow(&checksum, bytes);
        }
    }

    /// Brings a checksum back to the state that it had, wherever its layer is now.
    pub(crate) fn follow(&self, before: &Checksum, bytes: &mut [u8]) {
        if self.layers[before.layer].kind == LayerKind::Icrc && before.unwalked.is_none() {
            let error = if let ChecksumState::Wrong(error) = before.state { error } else { 0 };
            if let Some((stored, right)) = self.icrc_at(before.layer, bytes)
                && stored == before.stored
            {
                let trailer = &mut bytes[self.layers[before.layer].start()..];
                icrc::STORED.set(trailer, (right ^ error).into());
            }
            return;
        }
        let Some(summed) = self.summed(before.layer, before.unwalked, bytes) else { return };
        let stored = word(bytes, summed.at);
        if u32::from(stored) != before.stored || summed.state(stored) == before.state {
            return;
        }
        let leaving =
            |rest: u16| checksum_without(summed.sum.clone().add_2bytes(rest.to_be_bytes()), stored);
        let value = match before.state {
            ChecksumState::Absent => 0,
            ChecksumState::Offloaded => summed.offloaded.unwrap_or(stored),
            ChecksumState::Right => leaving(0),
            ChecksumState::Partial(rest) => leaving(rest),
            ChecksumState::Wrong(rest) => match never_zero(leaving(rest as u16)) {
                // That value would count as right, and so would the one that mends it.
                value if Some(value) == summed.offloaded => {
                    (1..=3).find(|&other| other != value && other != leaving(0)).unwrap_or(value)
                }
                value => value,
            },
        };
        let avoids_zero = summed.zero_is_absent && before.state != ChecksumState::Absent;
        let is_udp = avoids_zero && self.is_udp(before.layer, before.unwalked);
        let value = if is_udp { never_zero(value) } else { value };
        bytes[summed.at..][..2].copy_from_slice(&value.to_be_bytes());
    }

    fn checksum(&self, layer: usize, unwalked: Option<u8>, bytes: &[u8]) -> Option<Checksum> {
        let (at, len, stored, state) = match self.layers[layer].kind {
            LayerKind::Icrc if unwalked.is_none() => {
                let (stored, right) = self.icrc_at(layer, bytes)?;
                let state = match stored ^ right {
                    0 => ChecksumState::Right,
                    error => ChecksumState::Wrong(error),
                };
                (self.layers[layer].start(), 4, stored, state)
            }
            _ => {
                let summed = self.summed(layer, unwalked, bytes)?;
                let stored = word(bytes, summed.at);
                (summed.at, 2, stored.into(), summed.state(stored))
            }
        };
        Some(Checksum { layer, state, unwalked, stored, at: at as u32, len })
    }

    fn is_udp(&self, layer: usize, unwalked: Option<u8>) -> bool {
        unwalked.map_or(self.layers[layer].kind == LayerKind::Udp, |protocol| protocol == ip::UDP)
    }

    fn summed(&self, index: usize, unwalked: Option<u8>, bytes: &[u8]) -> Option<Summed> {
        let layer = &self.layers[index];
        let plain = |covered: &[u8], at: usize, is_whole: bool| Summed {
            at: layer.start() + at,
            sum: Sum16BitWords::new().add_bytes(covered),
            offloaded: None,
            zero_is_absent: false,
            is_whole,
        };
        match (unwalked, layer.kind) {
            (Some(protocol), _) => {
                let segment = Segment { protocol, start: layer.payload(), end: layer.end() };
                self.summed_segment(&segment, index, bytes)
            }
            (_, LayerKind::Udp | LayerKind::Tcp) => {
                self.summed_segment(&Segment::of(layer), index, bytes)
            }
            (_, LayerKind::Ipv4) => {
                let summed = plain(layer.header(bytes), ipv4::CHECKSUM.bytes().start, true);
                Some(Summed { zero_is_absent: summed.sum.ones_complement() != 0, ..summed })
            }
            (_, LayerKind::Gre) if layer.items & gre::HAS_CHECKSUM != 0 => {
                let is_whole = layer.whole(bytes).is_some();
                Some(plain(layer.bytes(bytes), gre::CHECKSUM.bytes().start, is_whole))
            }
            _ => None,
        }
    }

    /// The segment ends with `layers()[index]`.
    fn summed_segment(&self, segment: &Segment, index: usize, bytes: &[u8]) -> Option<Summed> {
        let (layer, ip_index) = (&self.layers[index], self.ip_before(index + 1)?);
        let ip = &self.layers[ip_index];
        let at = checksum_offset(segment.protocol, ip.kind)?;
        let covered = layer.bytes(bytes).get(segment.start - layer.start()..)?;
        covered.get(at + 1)?;
        let has_pseudo = !matches!(segment.protocol, ICMP | IGMP);
        let pseudo = if has_pseudo { segment.pseudo_header(bytes, ip) } else { Default::default() };
        let is_piece = is_fragment(ip, bytes)
            || self.layers[ip_index..=index].iter().any(|layer| layer.is_fragment_header());
        Some(Summed {
            at: segment.start + at,
            sum: pseudo.clone().add_bytes(covered),
            offloaded: (has_pseudo && !is_piece).then(|| !pseudo.ones_complement().to_be()),
            zero_is_absent: segment.protocol == ip::UDP,
            is_whole: layer.whole(bytes).is_some()
                && !is_piece
                && segment.destination(bytes, ip).is_some(),
        })
    }

    /// The last header of the innermost IP packet, if the walk ended there and the start of its
    /// payload follows, with the protocol of that.
    pub(crate) fn unwalked(&self, bytes: &[u8]) -> Option<(usize, u8)> {
        let is_option = |layer: &Layer| {
            layer.kind == LayerKind::CcmOption
                || layer.kind == LayerKind::CcmTag && layer.detail > 0
        };
        let index = self.layers.iter().rposition(|layer| !is_option(layer))?;
        let layer = &self.layers[index];
        let header = layer.header(bytes);
        let protocol = match layer.kind {
            LayerKind::Ipv4 if !ipv4::FRAGMENT_OFFSET.is_set(header) => ipv4::PROTOCOL.u8(header),
            LayerKind::Ipv6 => ipv6::NEXT_HEADER.u8(header),
            LayerKind::Ipv6Extension if layer.is_fragment_header() && word(header, 2) >> 3 > 0 => {
                FRAGMENT
            }
            LayerKind::Ipv6Extension | LayerKind::Authentication => header[0],
            _ => return None,
        };
        Some((index, protocol))
    }
}

impl Layer {
    pub(crate) fn is_fragment_header(&self) -> bool {
        self.kind == LayerKind::Ipv6Extension && self.items == ip::IS_FRAGMENT
    }
}

fn is_fragment(ip: &Layer, bytes: &[u8]) -> bool {
    ip.kind == LayerKind::Ipv4 && ipv4::MORE_FRAGMENTS.is_set(ip.header(bytes))
}

/// Of the protocols whose checksum covers all of the segment.
fn checksum_offset(protocol: u8, ip: LayerKind) -> Option<usize> {
    const ICMPV6: u8 = 58;
    const VRRP: u8 = 112;
    match (protocol, ip) {
        (ip::UDP, _) | (VRRP, LayerKind::Ipv6) => Some(6),
        (ip::TCP, _) => Some(16),
        (ICMP | IGMP, LayerKind::Ipv4) | (ICMPV6, LayerKind::Ipv6) => Some(2),
        _ => None,
    }
}

#[inline]
fn word(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytes[at], bytes[at + 1]])
}
