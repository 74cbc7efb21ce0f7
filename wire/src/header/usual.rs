//! The start of most frames, in one step: Ethernet, IPv4 without options, and UDP, all sound.

use super::ethernet::{IPV4, frame};
use super::ip::{UDP, ipv4};
use super::udp::udp;
use crate::walk::{Step, Walk};
use crate::{LayerKind, LinkType};

const IP_START: usize = frame::LEN;
const UDP_START: usize = IP_START + ipv4::LEN;

type Headers = [u8; UDP_START + udp::LEN];

impl<'a, const DEEP: bool> Walk<'_, 'a, DEEP> {
    #[inline(always)]
    pub(crate) fn usual_headers(&self, link: LinkType) -> Option<&'a Headers> {
        let headers: &Headers = self.bytes.first_chunk()?;
        let (ip, ip_len) = (&headers[IP_START..], ipv4::TOTAL_LEN.size(&headers[IP_START..]));
        let is_usual = link == LinkType::ETHERNET
            && frame::TYPE.u16(headers) == IPV4
            && ipv4::VERSION.u8(ip) == 4
            && 4 * ipv4::HEADER_WORDS.size(ip) == ipv4::LEN
            && ipv4::PROTOCOL.u8(ip) == UDP
            && !ipv4::MORE_FRAGMENTS.is_set(ip)
            && !ipv4::FRAGMENT_OFFSET.is_set(ip)
            && (headers.len()..=self.end).contains(&(IP_START + ip_len))
            && ipv4::LEN + udp::LENGTH.size(&headers[UDP_START..]) == ip_len;
        is_usual.then_some(headers)
    }

    /// Does what [`Self::link`] would do.
    #[inline(always)]
    pub(crate) fn usual(&mut self, headers: &Headers) -> Step {
        self.push(LayerKind::Ethernet, frame::LEN, 0, 0)?;
        self.end = IP_START + ipv4::TOTAL_LEN.size(&headers[IP_START..]);
        self.dscp = ipv4::DSCP.u8(&headers[IP_START..]);
        self.packet.ip = Some(self.push(LayerKind::Ipv4, ipv4::LEN, 0, 0)?);
        self.packet.udp = Some(self.push(LayerKind::Udp, udp::LEN, 0, 0)?);
        (self.packet.ether_type, self.packet.transport) = (IPV4, Some((UDP, UDP_START)));
        self.behind_udp(&headers[UDP_START..], self.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Frame, Packet, Profile};

    fn step_by_step<const DEEP: bool>(frame: &Frame<'_>, profile: &Profile) -> Packet {
        let mut packet = Packet::default();
        let outcome = Walk::<DEEP>::new(&mut packet, frame, profile).link(frame.link);
        packet.stop = packet.stop.or(outcome.err());
        packet
    }

    #[test]
    fn one_step_finds_what_three_would() {
        let profile = Profile::default();
        let mut sound = [0; 66];
        sound[12..24].copy_from_slice(&[8, 0, 0x45, 0, 0, 48, 0, 0, 0x40, 0, 64, UDP]);
        udp::DST_PORT.set(&mut sound[UDP_START..], profile.sinc.udp_port.into());
        udp::LENGTH.set(&mut sound[UDP_START..], 28);
        let mut shortened = 0;
        for (at, value) in (12..42).flat_map(|at| (0..=u8::MAX).map(move |value| (at, value))) {
            let mut bytes = sound;
            bytes[at] = value;
            for (captured, wire_len) in [(66, 66), (62, 62), (61, 61), (42, 66), (41, 66)] {
                let frame = Frame { wire_len, ..Frame::ethernet(0, &bytes[..captured]) };
                let mut packet = Packet::default();
                let walk = Walk::<true>::new(&mut packet, &frame, &profile);
                shortened += usize::from(walk.usual_headers(frame.link).is_some());
                assert_eq!(Packet::walk(&frame, &profile), step_by_step::<true>(&frame, &profile));
                let outer = Packet::walk_outer(&frame, &profile);
                assert_eq!(outer, step_by_step::<false>(&frame, &profile));
            }
        }
        assert!(shortened > 0);
    }
}
