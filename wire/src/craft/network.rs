//! The link, IP and transport headers, and those of congestion management.

use super::inner::{counted, header};
use super::{Built, Inner, Kind, Site, What};
use crate::header::ccm::option;
use crate::header::ethernet::{self, frame, vlan};
use crate::header::ip::{self, extension, ipv4, ipv6};
use crate::header::pause::{self, control};
use crate::header::roce::{self, bth, icrc};
use crate::header::{tcp::tcp, udp::udp};
use crate::{ArIndicator, CTag, IndicatorKind, Mac};
use schemars::JsonSchema;
use serde::Deserialize;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

pub(super) const PAUSE_ADDRESS: [u8; 6] = [0x01, 0x80, 0xC2, 0, 0, 1];
const HOP_LIMIT: u64 = 64;
/// The class that fabrics usually keep lossless.
const LOSSLESS_CLASS: u64 = 3;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tcp {
    option_words: u8,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tag {
    kind: Option<IndicatorKind>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Notification {
    family: Option<u8>,
}

pub(super) fn pause(by_class: bool, inner: &mut Inner) -> Built {
    let pause = match by_class {
        false => {
            header(pause::PAUSE_LEN, &[(control::OPCODE, pause::PAUSE), (control::TIME, 0xFFFF)])
        }
        true => header(
            pause::PFC_LEN,
            &[
                (control::OPCODE, pause::PFC),
                (control::CLASSES, 1 << LOSSLESS_CLASS),
                (control::TIME_3, 0xFFFF),
            ],
        ),
    };
    inner.prepend(pause, What::EtherType(ethernet::MAC_CONTROL))
}

pub(super) fn cnp(inner: &mut Inner) -> Built {
    inner.prepend(vec![0; roce::cnp::LEN], What::Cnp)
}

fn octets(address: IpAddr) -> Vec<u8> {
    match address {
        IpAddr::V4(address) => address.octets().into(),
        IpAddr::V6(address) => address.octets().into(),
    }
}

impl Site<'_> {
    pub(super) fn ethernet(&self, inner: &mut Inner) -> Built {
        let ether_type = inner.ether_type(self.table.profile(), "Ethernet")?;
        let mut bytes = header(frame::LEN, &[(frame::TYPE, ether_type.into())]);
        for (bits, Mac(address)) in
            [(frame::DST, self.envelope.dst_mac), (frame::SRC, self.envelope.src_mac)]
        {
            bytes[bits.bytes()].copy_from_slice(&address);
        }
        inner.prepend(bytes, What::EtherType(ethernet::BRIDGED))
    }

    pub(super) fn vlan(&self, own_type: u16, inner: &mut Inner) -> Built {
        let ether_type = inner.ether_type(self.table.profile(), "a VLAN tag")?;
        let tag = header(vlan::LEN, &[(vlan::ID, 1), (vlan::TYPE, ether_type.into())]);
        inner.prepend(tag, What::EtherType(own_type))
    }

    /// The envelope's for a host. Tunnel ends have addresses that are set aside for documentation.
    fn addresses(&self, is_ipv6: bool, depth: u8) -> [Vec<u8>; 2] {
        let ends = self.envelope.endpoints;
        if depth == 0 && ends.src.is_ipv6() == is_ipv6 {
            return [ends.src, ends.dst].map(octets);
        }
        [1, 2].map(|end| 2 * depth + end).map(|host| match is_ipv6 {
            false => octets(Ipv4Addr::new(192, 0, 2, host).into()),
            true => octets(Ipv6Addr::new(0x2001, 0xDB8, 0, 0, 0, 0, 0, host.into()).into()),
        })
    }

    pub(super) fn ip(&self, is_ipv6: bool, inner: &mut Inner) -> Built {
        let outer = if is_ipv6 { "IPv6" } else { "IPv4" };
        let protocol = inner.protocol(self.table.profile(), is_ipv6, outer)?.into();
        let (dscp, options) =
            (std::mem::take(&mut inner.dscp).into(), std::mem::take(&mut inner.options));
        let (mut bytes, ends, ether_type) = if is_ipv6 {
            let fields = [
                (ipv6::VERSION, 6),
                (ipv6::DSCP, dscp),
                counted(ipv6::PAYLOAD_LEN, inner.bytes.len(), "bytes")?,
                (ipv6::NEXT_HEADER, protocol),
                (ipv6::HOP_LIMIT, HOP_LIMIT),
            ];
            (header(ipv6::LEN, &fields), [ipv6::SRC, ipv6::DST], ethernet::IPV6)
        } else {
            let len = ipv4::LEN + options.len();
            let fields = [
                (ipv4::VERSION, 4),
                (ipv4::HEADER_WORDS, len as u64 / 4),
                (ipv4::DSCP, dscp),
                counted(ipv4::TOTAL_LEN, len + inner.bytes.len(), "bytes")?,
                (ipv4::DONT_FRAGMENT, 1),
                (ipv4::TTL, HOP_LIMIT),
                (ipv4::PROTOCOL, protocol),
            ];
            ([header(ipv4::LEN, &fields), options].concat(), [ipv4::SRC, ipv4::DST], ethernet::IPV4)
        };
        for (bits, address) in ends.into_iter().zip(self.addresses(is_ipv6, inner.ip_headers)) {
            bytes[bits.bytes()].copy_from_slice(&address);
        }
        inner.ip_headers += 1;
        inner.prepend(bytes, What::EtherType(ether_type))
    }

    /// An extension of options, padded to a multiple of eight bytes.
    pub(super) fn extension(&self, own: u8, options: &[u8], inner: &mut Inner) -> Built {
        const PAD_N: u8 = 1;
        let next = inner.protocol(self.table.profile(), true, "an IPv6 extension")?;
        let len = (2 + options.len()).next_multiple_of(extension::LEN);
        let mut bytes = [&[next, (len / extension::LEN - 1) as u8], options].concat();
        if let Some(padding) = (len - bytes.len()).checked_sub(2) {
            bytes.extend([PAD_N, padding as u8]);
        }
        bytes.resize(len, 0);
        inner.prepend(bytes, What::Extension(own))
    }

    /// A segment routing header that has reached its one segment.
    pub(super) fn routing(&self, inner: &mut Inner) -> Built {
        const SEGMENT_ROUTING: u8 = 4;
        let [_, segment] = self.addresses(true, inner.ip_headers);
        let body = [&[SEGMENT_ROUTING, 0, 0, 0, 0, 0], &segment[..]].concat();
        self.extension(ip::ROUTING, &body, inner)
    }

    pub(super) fn udp(&self, inner: &mut Inner) -> Built {
        let fields = [
            (udp::SRC_PORT, self.envelope.endpoints.src_port.into()),
            (udp::DST_PORT, inner.port(self.table.profile())?.into()),
            counted(udp::LENGTH, udp::LEN + inner.bytes.len(), "bytes")?,
        ];
        inner.prepend(header(udp::LEN, &fields), What::Protocol(ip::UDP))
    }

    pub(super) fn tcp(&self, keys: &Tcp, inner: &mut Inner) -> Built {
        const PUSH_AND_ACK: u64 = 0x18;
        const NO_OPERATION: u8 = 1;
        if inner.what != What::Other && inner.int_len == 0 {
            return Err(inner.refusal("TCP"));
        }
        let (profile, words) = (self.table.profile(), usize::from(keys.option_words));
        let fields = [
            (tcp::SRC_PORT, self.envelope.endpoints.src_port.into()),
            (tcp::DST_PORT, inner.port(profile)?.into()),
            (tcp::SEQ, 1),
            (tcp::ACK, 1),
            counted(tcp::HEADER_WORDS, tcp::LEN / 4 + words, "words")?,
            (tcp::FLAGS, PUSH_AND_ACK),
            (tcp::WINDOW, 0xFFFF),
        ];
        let at = if profile.int.before_tcp_options { inner.int_len } else { 0 };
        inner.bytes.splice(at..at, vec![NO_OPERATION; 4 * words]);
        inner.prepend(header(tcp::LEN, &fields), What::Protocol(ip::TCP))
    }

    pub(super) fn bth(&self, inner: &mut Inner) -> Built {
        const RC_SEND_ONLY: u8 = 0x04;
        const DEFAULT_PARTITION: u64 = 0xFFFF;
        // Queue pairs 0 and 1 are for management.
        let ours = &self.table.profile().sinc;
        let other_pair = if ours.queue_pair == 17 { 18 } else { 17 };
        let (opcode, queue_pair) = match inner.what {
            What::Sinc => (ours.roce_opcode, ours.queue_pair),
            What::Cnp => (roce::CNP, other_pair),
            What::Other => (RC_SEND_ONLY, other_pair),
            _ => return Err(inner.refusal("RoCEv2")),
        };
        let padding = inner.bytes.len().wrapping_neg() % 4;
        inner.bytes.resize(inner.bytes.len() + padding + icrc::LEN, 0);
        let fields = [
            (bth::OPCODE, opcode.into()),
            (bth::PAD, padding as u64),
            (bth::PARTITION, DEFAULT_PARTITION),
            (bth::BECN, (inner.what == What::Cnp).into()),
            (bth::QUEUE_PAIR, queue_pair.into()),
        ];
        inner.prepend(header(bth::LEN, &fields), What::Port(roce::PORT))
    }

    /// Its place chooses its carrier: behind an IP header it is an option.
    pub(super) fn tag(&self, keys: &Tag, inner: &mut Inner) -> Built {
        let profile = self.table.profile();
        let (kind, mut body) = (keys.kind.unwrap_or(profile.ccm.tag.first_kind()), Vec::new());
        profile
            .ccm
            .tag
            .write(CTag { cc: false, indicator: ArIndicator::blank(kind) }, &mut body)?;
        let len = body.len();
        let option = |code: u8, length: usize| {
            let fields = [(option::TYPE, code.into()), (option::LENGTH, length as u64)];
            [header(option::LEN, &fields), body.clone()].concat()
        };
        match self.outer.filter(|outer| matches!(outer, Kind::Ip | Kind::Ipv4 | Kind::Ipv6)) {
            Some(ip) if self.is_ipv6(ip) => {
                self.extension(ip::HOP_BY_HOP, &option(profile.ccm.ipv6_option, len), inner)
            }
            Some(_) if kind == IndicatorKind::Ipv6 => {
                Err("an IPv4 option has no room for an IPv6 address".into())
            }
            Some(_) => {
                inner.options = option(profile.ccm.ipv4_option, option::LEN + len);
                // Zeros end the list.
                inner.options.resize(inner.options.len().next_multiple_of(4), 0);
                Ok(())
            }
            None => {
                let ether_type = inner.ether_type(profile, "a C-tag")?.to_be_bytes();
                inner.prepend(
                    [&body[..], &ether_type].concat(),
                    What::EtherType(profile.ccm.ether_type),
                )
            }
        }
    }

    /// A CC notification about the flow that the envelope would give SINC.
    pub(super) fn notification(&self, keys: &Notification, inner: &mut Inner) -> Built {
        let (ends, profile) = (self.envelope.endpoints, self.table.profile());
        let family = keys.family.unwrap_or(if ends.src.is_ipv6() { 6 } else { 4 });
        if !matches!(family, 4 | 6) {
            return Err("`family` is 4 or 6".into());
        }
        let [src, dst] = self
            .addresses(family == 6, 0)
            .map(|octets| crate::Bits::new(0, 8 * octets.len() as u32).address(&octets));
        let body = profile.ccm.notification.write(&crate::Notification {
            version: crate::Notification::VERSION,
            kind: 1,
            protocol: ip::UDP,
            src,
            dst,
            src_port: ends.src_port,
            dst_port: ends.dst_port,
        })?;
        inner.ip_headers += 1;
        inner.prepend(body, What::Port(profile.ccm.notify_port))
    }
}
