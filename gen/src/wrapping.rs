//! What surrounds the payloads of an entry: addresses, the carrier, and a tunnel.

use crate::problem::{At, Problem, Result, forbid};
use crate::script::{Bytes, Common, Tunnel};
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::yaml::Path;
use sinckit_wire::{
    BuildError, Carrier, Endpoints, Envelope, FieldTable, Frame, Mac, Packet, Profile, TunnelKind,
    TunnelSetup,
};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Sender and receiver, from the ranges that are set aside for benchmarks (RFC 2544, RFC 5180).
const IPV4: [Ipv4Addr; 2] = [Ipv4Addr::new(198, 18, 0, 1), Ipv4Addr::new(198, 19, 255, 254)];
const IPV6: [Ipv6Addr; 2] =
    [Ipv6Addr::new(0x2001, 2, 0, 0, 0, 0, 0, 1), Ipv6Addr::new(0x2001, 2, 0, 1, 0, 0, 0, 1)];
const MACS: [Mac; 2] = [Mac([2, 0, 0, 0, 0, 1]), Mac([2, 0, 0, 0xFF, 0, 1])];
pub(crate) const SOURCE_PORTS: u16 = 10_000;
const MOST_VLANS: usize = 8;
const ETHERNET_LEN: usize = 14;
const VLAN_LEN: usize = 4;
const IPV6_LEN: usize = 40;
const TCP: u8 = 6;

/// The sender's addresses are those of Source ID 0.
#[derive(Clone)]
pub(crate) struct Wrapping<'a> {
    pub envelope: Envelope,
    pub route: Route,
    pub profile: &'a Profile,
    pub table: &'a FieldTable,
    trailer: Vec<u8>,
}

/// What lies between the VLAN tags and the payload.
#[derive(Clone)]
pub(crate) enum Route {
    Carried(Carrier, Option<TunnelSetup>),
    Listed(Vec<Header>),
}

impl Route {
    fn of(keys: &Common<'_>, path: &Path) -> Result<Self> {
        let carrier = keys.carrier.copied().unwrap_or(Carrier::Udp);
        let tunnel = keys.tunnel.and_then(|Tunnel(tunnel)| tunnel.clone());
        if carrier == Carrier::Ethernet {
            let of_ip = [
                ("tunnel", tunnel.is_some()),
                ("ip", keys.ip.is_some()),
                ("src", keys.src.is_some()),
                ("dst", keys.dst.is_some()),
            ];
            forbid(path, &of_ip, "does not go with the `ethernet` carrier, which has no IP")?;
        }
        Ok(Self::Carried(carrier, tunnel))
    }
}

impl<'a> Wrapping<'a> {
    pub fn new(
        keys: &Common<'_>,
        profile: &'a Profile,
        table: &'a FieldTable,
        path: &Path,
    ) -> Result<Self> {
        let [src, dst] = addresses(keys, path)?;
        let vlans = keys.vlan.map_or(&[][..], |ids| &ids.0);
        if vlans.len() > MOST_VLANS || vlans.iter().any(|&id| id > 4095) {
            let message = format!("give at most {MOST_VLANS} VLAN IDs, each from 0 to 4095");
            return Err(Problem::new(&path.key("vlan"), message));
        }
        // A packet from the SINC port would pass for an answer.
        let dst_port = profile.sinc.udp_port;
        let src_port =
            if (50_000..50_000 + SOURCE_PORTS).contains(&dst_port) { 20_000 } else { 50_000 };
        let envelope = Envelope {
            src_mac: *keys.src_mac.unwrap_or(&MACS[0]),
            dst_mac: *keys.dst_mac.unwrap_or(&MACS[1]),
            vlans: vlans.iter().map(|&id| id as u16).collect(),
            endpoints: Endpoints { src, dst, src_port, dst_port },
        };
        let trailer = keys.trailer.map(Bytes::to_vec).unwrap_or_default();
        Ok(Self { envelope, route: Route::of(keys, path)?, profile, table, trailer })
    }

    /// The same, with one of the sources in the destination's place.
    pub fn towards(&self, source: u16) -> Self {
        let mut turned = self.clone();
        let Envelope { src_mac, dst_mac, endpoints, .. } = &mut turned.envelope;
        let mac = (crate::pattern::mac_bits(*src_mac) + u128::from(source)).to_be_bytes();
        *dst_mac = Mac(std::array::from_fn(|byte| mac[10 + byte]));
        endpoints.dst = match endpoints.src {
            IpAddr::V4(base) => Ipv4Addr::from(base.to_bits().wrapping_add(source.into())).into(),
            IpAddr::V6(base) => Ipv6Addr::from(base.to_bits().wrapping_add(source.into())).into(),
        };
        turned
    }

    /// The longest SINC message that keeps all behind the VLAN tags within `mtu`, and fits the
    /// length fields.
    pub fn room(&self, mtu: usize, path: &Path) -> Result<usize> {
        let Route::Carried(carrier, tunnel) = &self.route else {
            return Ok(self.envelope.most_payload());
        };
        let frame = self.frame(Payload::Sinc(&[0; HEADER_LEN]), path)?;
        let link = ETHERNET_LEN + VLAN_LEN * self.envelope.vlans.len();
        let overhead = frame.len() - link - self.trailer.len() - HEADER_LEN;
        let outermost = match tunnel {
            Some(tunnel) if tunnel.kind.is_over_udp() => tunnel.ingress,
            _ => self.envelope.endpoints.src,
        };
        let longest = usize::from(u16::MAX) + if outermost.is_ipv6() { IPV6_LEN } else { 0 };
        let room = mtu.min(longest).saturating_sub(overhead);
        // RoCEv2 pads its payload to whole words.
        Ok(if *carrier == Carrier::Rocev2 { room - room % 4 } else { room })
    }

    /// `path` is the entry's.
    pub fn frame(&self, payload: Payload<'_>, path: &Path) -> Result<Vec<u8>> {
        let Self { profile, table, .. } = self;
        let mut frame = match &self.route {
            Route::Listed(headers) => {
                self.envelope.build_with(headers, payload, table).map_err(|error| match error {
                    BuildError::Header { index, .. } if index < headers.len() => {
                        Problem::new(&path.key("headers").index(index), error)
                    }
                    _ => Problem::new(&path.key("headers"), error),
                })?
            }
            Route::Carried(carrier, tunnel) => {
                let from_host = match (carrier, payload) {
                    (Carrier::Udp, Payload::Sinc(bytes) | Payload::Other(bytes)) => {
                        self.envelope.build(bytes)
                    }
                    _ => self.envelope.build_with(&Header::of_carrier(*carrier), payload, table),
                };
                let from_host = from_host.at(path)?;
                self.check_reading(&from_host, payload, (*carrier, None), path)?;
                match tunnel {
                    None => from_host,
                    Some(tunnel) => {
                        let frame = encapsulate(&from_host, tunnel, profile).at(path)?;
                        self.check_reading(&frame, payload, (*carrier, Some(tunnel.kind)), path)?;
                        frame
                    }
                }
            }
        };
        frame.extend(&self.trailer);
        Ok(frame)
    }

    /// Where code points clash, a frame may be read as something else than it was built as.
    fn check_reading(
        &self,
        frame: &[u8],
        payload: Payload<'_>,
        (carrier, tunnel): (Carrier, Option<TunnelKind>),
        path: &Path,
    ) -> Result<()> {
        let clashes = self.profile.clashes("");
        let is_whole = matches!(payload, Payload::Sinc(message) if message.len() >= HEADER_LEN);
        if clashes.is_empty() || !is_whole {
            return Ok(());
        }
        let packet = Packet::walk(&Frame::ethernet(0, frame), self.profile);
        // Whoever mends checksums would find one in the SINC data.
        let passes_for_tcp = carrier == Carrier::Ip && self.profile.sinc.ip_protocol == TCP;
        if (packet.carrier(), packet.tunnel_kind()) == (Some(carrier), tunnel) && !passes_for_tcp {
            return Ok(());
        }
        let what = match tunnel {
            Some(tunnel) => format!("`{tunnel}` tunnel"),
            None => format!("`{}` carrier", carrier.name()),
        };
        let message = format!("the {what} cannot be used, since {}", clashes.join(", and "));
        Err(Problem::unsupported(path, message))
    }
}

fn encapsulate(
    from_host: &[u8],
    tunnel: &TunnelSetup,
    profile: &Profile,
) -> std::result::Result<Vec<u8>, &'static str> {
    let (frame, mut wrapped) = (Frame::ethernet(0, from_host), Vec::new());
    let packet = Packet::walk(&frame, profile);
    if packet.message(from_host).is_none_or(|message| message.bytes.len() < HEADER_LEN) {
        return Err("a `tunnel` needs a whole SINC header; `headers` can wrap anything");
    }
    match packet.encapsulate(&frame, profile, tunnel, false, &mut wrapped) {
        Some(_) => Ok(wrapped),
        None => Err("in its `tunnel`, this packet would be longer than IP allows"),
    }
}

fn addresses(keys: &Common<'_>, path: &Path) -> Result<[IpAddr; 2]> {
    let is_ipv6 = match keys.ip {
        None => keys.src.or(keys.dst).is_some_and(IpAddr::is_ipv6),
        Some(4) => false,
        Some(6) => true,
        Some(_) => return Err(Problem::new(&path.key("ip"), "the IP version is 4 or 6")),
    };
    let defaults = if is_ipv6 { IPV6.map(IpAddr::V6) } else { IPV4.map(IpAddr::V4) };
    let [src, dst] = [*keys.src.unwrap_or(&defaults[0]), *keys.dst.unwrap_or(&defaults[1])];
    for (key, address) in [("src", src), ("dst", dst)] {
        if address.is_ipv6() != is_ipv6 {
            let version = if is_ipv6 { 6 } else { 4 };
            let message = format!("{address} does not go with the entry's IPv{version}");
            return Err(Problem::new(&path.key(key), message));
        }
    }
    Ok([src, dst])
}
