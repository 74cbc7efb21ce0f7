//! What a device can do.

use crate::{Packet, TunnelKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU16, NonZeroU32};

/// A device forwards a request that asks for more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// In one contribution. For `xor` an element is a byte, and for the erasure codes a byte of
    /// the chunk.
    pub elements: Option<NonZeroU32>,
    /// In one batch.
    pub sources: Option<NonZeroU16>,
    /// Open at once.
    pub batches: Option<NonZeroU32>,
    pub carriers: Option<Vec<Carrier>>,
    pub tunnels: Option<Vec<TunnelKind>>,
}

impl Limits {
    #[inline]
    pub fn allows_carrier(&self, carrier: Carrier) -> bool {
        self.carriers.as_ref().is_none_or(|carriers| carriers.contains(&carrier))
    }

    #[inline]
    pub fn allows_tunnel(&self, tunnel: TunnelKind) -> bool {
        self.tunnels.as_ref().is_none_or(|tunnels| tunnels.contains(&tunnel))
    }

    /// Whether it allows the carrier and the tunnel of a SINC packet.
    #[inline]
    pub fn allows_placement(&self, packet: &Packet) -> bool {
        packet.carrier().is_some_and(|carrier| self.allows_carrier(carrier))
            && packet.tunnel_kind().is_none_or(|tunnel| self.allows_tunnel(tunnel))
    }

    #[inline]
    pub fn allows_batch(&self, sources: usize, elements: usize) -> bool {
        self.sources.is_none_or(|most| sources <= most.get().into())
            && self.elements.is_none_or(|most| elements <= most.get() as usize)
    }
}

/// What the SINC header rides on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Carrier {
    Udp,
    Ip,
    Ethernet,
    Rocev2,
}

impl Carrier {
    const ALL: [Self; 4] = [Self::Udp, Self::Ip, Self::Ethernet, Self::Rocev2];

    pub const fn name(self) -> &'static str {
        ["udp", "ip", "ethernet", "rocev2"][self as usize]
    }
}

impl std::str::FromStr for Carrier {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        crate::text::choose("carrier", given, &Self::ALL, Self::name)
    }
}
