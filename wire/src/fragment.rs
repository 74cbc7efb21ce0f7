//! The headers that a first fragment holds, which the walk leaves alone.

use crate::header::ip::{self, ipv4, ipv6};
use crate::header::udp::udp;
use crate::{Frame, LayerKind, Packet, Profile};

impl Packet {
    /// The identification that a fragment shares with the other pieces of its packet.
    pub fn fragment_id(&self, bytes: &[u8]) -> Option<u32> {
        let ip = self.ip().filter(|_| self.fragment)?;
        match self.layers.last()?.header(bytes) {
            _ if ip.kind == LayerKind::Ipv4 => Some(ipv4::ID.get(ip.header(bytes)) as u32),
            header => header.last_chunk().copied().map(u32::from_be_bytes),
        }
    }

    /// Whether it is the fragment that starts its packet.
    pub fn is_first_fragment(&self, bytes: &[u8]) -> bool {
        self.fragment
            && self.unwalked(bytes).map(|(_, next)| next) == self.transport.map(|(next, _)| next)
    }

    /// Walks a first fragment as if it were the whole packet, cut by a snap length. The methods of
    /// that walk take the frame's bytes up to the end of this one's IP layer.
    pub fn walk_first_fragment(&self, frame: &Frame<'_>, profile: &Profile) -> Option<Self> {
        let ip = self.ip().filter(|_| self.is_first_fragment(frame.bytes))?;
        let ((protocol, start), (last, _)) = (self.transport?, self.unwalked(frame.bytes)?);
        let mut bytes = frame.bytes[..ip.end().min(frame.bytes.len())].to_vec();
        let (length, counted_from) = if ip.kind == LayerKind::Ipv4 {
            ipv4::MORE_FRAGMENTS.set(&mut bytes[ip.start()..], 0);
            (ipv4::TOTAL_LEN, ip.start())
        } else {
            // Destination options have the same size, and the walk goes on behind them.
            let is_header = |kind| matches!(kind, LayerKind::Ipv6 | LayerKind::Ipv6Extension);
            let before = self.layers[..last].iter().rfind(|layer| is_header(layer.kind))?;
            let at = if before == ip { ipv6::NEXT_HEADER.bytes().start } else { 0 };
            bytes[before.start() + at] = ip::DESTINATION;
            bytes[self.layers[last].start() + 1] = 0;
            (ipv6::PAYLOAD_LEN, ip.payload())
        };
        let declared = udp::LENGTH.try_get(&bytes[start..]).filter(|_| protocol == ip::UDP);
        let longest = counted_from + usize::from(u16::MAX);
        let end = declared.map_or(longest, |len| start + len as usize).max(ip.end()).min(longest);
        length.set(&mut bytes[ip.start()..], (end - counted_from) as u64);
        let mut whole =
            Self::walk(&Frame { bytes: &bytes, wire_len: end as u32, ..*frame }, profile);
        whole.layers.get_mut(last)?.items = self.layers[last].items;
        Some(whole)
    }
}
