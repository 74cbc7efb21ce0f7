//! Where a message lies, and the numbers that announce it there.

use sinckit_wire::{Carrier, SincProfile, TunnelKind};
use std::hash::{Hash, Hasher};

/// A number by which a carrier or a tunnel announces SINC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Point {
    UdpPort,
    IpProtocol,
    EtherType,
    QueuePair,
    RoceOpcode,
    NshSpi,
    MplsLabel,
    GeneveClass,
    GeneveType,
}

impl Point {
    pub const ALL: [Self; 9] = [
        Self::UdpPort,
        Self::IpProtocol,
        Self::EtherType,
        Self::QueuePair,
        Self::RoceOpcode,
        Self::NshSpi,
        Self::MplsLabel,
        Self::GeneveClass,
        Self::GeneveType,
    ];

    /// Its key in a profile, and the field that has it.
    const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::UdpPort => ("sinc.udp_port", "udp.dstport"),
            Self::IpProtocol => ("sinc.ip_protocol", "ip.proto"),
            Self::EtherType => ("sinc.ether_type", "eth.type"),
            Self::QueuePair => ("sinc.queue_pair", "infiniband.bth.destqp"),
            Self::RoceOpcode => ("sinc.roce_opcode", "infiniband.bth.opcode"),
            Self::NshSpi => ("sinc.nsh_spi", "nsh.spi"),
            Self::MplsLabel => ("sinc.mpls_label", "mpls.label"),
            Self::GeneveClass => ("sinc.geneve_class", "geneve.option.class"),
            Self::GeneveType => ("sinc.geneve_type", "geneve.option.type"),
        }
    }

    pub const fn key(self) -> &'static str {
        self.names().0
    }

    pub const fn field(self) -> &'static str {
        self.names().1
    }

    pub fn of(self, sinc: &SincProfile) -> u32 {
        match self {
            Self::UdpPort => sinc.udp_port.into(),
            Self::IpProtocol => sinc.ip_protocol.into(),
            Self::EtherType => sinc.ether_type.into(),
            Self::QueuePair => sinc.queue_pair,
            Self::RoceOpcode => sinc.roce_opcode.into(),
            Self::NshSpi => sinc.nsh_spi,
            Self::MplsLabel => sinc.mpls_label,
            Self::GeneveClass => sinc.geneve_class.into(),
            Self::GeneveType => sinc.geneve_type.into(),
        }
    }

    pub fn set(self, sinc: &mut SincProfile, number: u32) {
        match self {
            Self::UdpPort => sinc.udp_port = number as u16,
            Self::IpProtocol => sinc.ip_protocol = number as u8,
            Self::EtherType => sinc.ether_type = number as u16,
            Self::QueuePair => sinc.queue_pair = number,
            Self::RoceOpcode => sinc.roce_opcode = number as u8,
            Self::NshSpi => sinc.nsh_spi = number,
            Self::MplsLabel => sinc.mpls_label = number,
            Self::GeneveClass => sinc.geneve_class = number as u16,
            Self::GeneveType => sinc.geneve_type = number as u8,
        }
    }
}

/// Where a message lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub carrier: Carrier,
    pub tunnel: Option<TunnelKind>,
    /// By [`Point`].
    pub numbers: [Option<u32>; Point::ALL.len()],
}

impl Spot {
    pub fn points(&self) -> impl Iterator<Item = (Point, u32)> {
        Point::ALL.into_iter().zip(self.numbers).filter_map(|(point, it)| Some((point, it?)))
    }
}

impl Hash for Spot {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.numbers.iter().flatten().for_each(|number| number.hash(state));
    }
}
