//! A frame as it grows from the inside out, and how the next header announces it.

use super::{Built, Payload};
use crate::header::{erspan, ethernet, ip, mpls, roce, sinc::prefix, vxlan};
use crate::{Bits, Profile, sinc};

/// Reserved, so that nothing claims the payload.
const NO_ETHER_TYPE: u16 = 0xFFFF;
const NO_NEXT_HEADER: u8 = 59;
/// Discard, and Echo for a profile that has taken it.
const OTHER_PORTS: [u16; 2] = [9, 7];

/// What the bytes so far start with, by the number that announces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum What {
    Sinc,
    Other,
    Cnp,
    EtherType(u16),
    Protocol(u8),
    /// Only IPv6 can announce it.
    Extension(u8),
    Port(u16),
    /// The next protocol of VXLAN-GPE.
    Gpe(u8),
    Erspan(u8),
    /// It goes under a label, and nothing announces it.
    Pseudowire,
}

pub(super) struct Inner {
    pub bytes: Vec<u8>,
    pub what: What,
    /// For the next header to take in: a copy, or options of IPv4 or Geneve.
    pub copy: Option<[u8; sinc::HEADER_LEN]>,
    pub options: Vec<u8>,
    /// What the next IP header must have.
    pub dscp: u8,
    /// The bytes of INT that the frame so far starts with.
    pub int_len: usize,
    pub sinc_header: Option<[u8; sinc::HEADER_LEN]>,
    pub ip_headers: u8,
}

/// A header of zeros with these fields set.
pub(super) fn header(len: usize, fields: &[(Bits, u64)]) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fields.iter().for_each(|&(bits, value)| bits.set(&mut bytes, value));
    bytes
}

/// A length and its field, if the field can hold it.
pub(super) fn counted(bits: Bits, count: usize, unit: &str) -> Result<(Bits, u64), String> {
    let most = (1 << bits.width) - 1;
    if count as u64 > most {
        return Err(format!(
            "its length would be {count} {unit}, and the field holds at most {most}"
        ));
    }
    Ok((bits, count as u64))
}

impl Inner {
    pub fn new(payload: Payload<'_>) -> Self {
        let (bytes, what) = match payload {
            Payload::Sinc(bytes) => (bytes, What::Sinc),
            Payload::Other(bytes) => (bytes, What::Other),
        };
        let sinc_header = bytes.first_chunk().copied().filter(|_| what == What::Sinc);
        let (bytes, options) = (bytes.to_vec(), Vec::new());
        Self { bytes, what, copy: None, options, dscp: 0, int_len: 0, sinc_header, ip_headers: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.what == What::Other && self.bytes.is_empty()
    }

    pub fn prepend(&mut self, header: Vec<u8>, what: What) -> Built {
        self.bytes.splice(..0, header);
        (self.what, self.int_len) = (what, 0);
        Ok(())
    }

    pub fn refusal(&self, outer: &str) -> String {
        match self.what {
            What::Sinc => format!("{outer} cannot carry SINC; add headers, or give a `payload`"),
            What::Other => format!("{outer} cannot carry a bare payload; add headers behind it"),
            _ => format!("{outer} cannot carry the header that follows it"),
        }
    }

    pub fn expect(&self, allowed: &[u16], outer: &str) -> Result<u16, String> {
        match self.what {
            What::EtherType(ether_type) if allowed.contains(&ether_type) => Ok(ether_type),
            _ => Err(self.refusal(outer)),
        }
    }

    /// For a link header or a tag. It gives a SINC message its length.
    pub fn ether_type(&mut self, profile: &Profile, outer: &str) -> Result<u16, String> {
        match self.what {
            What::EtherType(ether_type) => Ok(ether_type),
            What::Other => Ok(NO_ETHER_TYPE),
            What::Sinc => {
                let length = counted(prefix::LENGTH, self.bytes.len(), "bytes")?;
                let ether_type = profile.sinc.ether_type;
                self.prepend(header(prefix::LEN, &[length]), What::EtherType(ether_type))?;
                Ok(ether_type)
            }
            _ => Err(self.refusal(outer)),
        }
    }

    /// For GRE and Geneve.
    pub fn tunnelled_type(&self, outer: &str) -> Result<u16, String> {
        match self.what {
            What::EtherType(ether_type) => Ok(ether_type),
            What::Other => Ok(NO_ETHER_TYPE),
            What::Erspan(3) => Ok(erspan::THIRD),
            What::Erspan(_) => Ok(erspan::FIRST_OR_SECOND),
            _ => Err(self.refusal(outer)),
        }
    }

    pub fn protocol(&self, profile: &Profile, is_ipv6: bool, outer: &str) -> Result<u8, String> {
        match self.what {
            What::Protocol(protocol) => Ok(protocol),
            What::Extension(protocol) if is_ipv6 => Ok(protocol),
            What::Sinc => Ok(profile.sinc.ip_protocol),
            What::Other => Ok(NO_NEXT_HEADER),
            What::EtherType(ethernet::IPV4) => Ok(ip::IP_IN_IP),
            What::EtherType(ethernet::IPV6) => Ok(ip::IPV6_IN_IP),
            What::EtherType(ethernet::MPLS) => Ok(ip::MPLS),
            What::EtherType(ethernet::BRIDGED) => Ok(ip::ETHERNET),
            _ => Err(self.refusal(outer)),
        }
    }

    pub fn port(&self, profile: &Profile) -> Result<u16, String> {
        match self.what {
            What::Port(port) => Ok(port),
            What::Sinc => Ok(profile.sinc.udp_port),
            What::Other => Ok(OTHER_PORTS[usize::from(profile.sinc.udp_port == OTHER_PORTS[0])]),
            What::EtherType(ethernet::MPLS) => Ok(mpls::PORT),
            What::Cnp => Err(format!("a CNP needs a `bth` for port {}", roce::PORT)),
            _ => Err(self.refusal("UDP")),
        }
    }

    /// For VXLAN-GPE and NSH.
    pub fn next_protocol(&self, outer: &str) -> Result<u8, String> {
        let position =
            vxlan::PROTOCOLS.iter().position(|&known| self.what == What::EtherType(known));
        match self.what {
            What::Gpe(next) => Ok(next),
            _ => position.map(|index| index as u8 + 1).ok_or_else(|| self.refusal(outer)),
        }
    }
}
